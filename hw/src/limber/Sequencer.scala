package limber

import spinal.core._
import spinal.lib._

/** How the host starts and watches a run. */
case class RunControl(p: CoreParam) extends Bundle with IMasterSlave {
  val start: Flow[UInt] = Flow(UInt(p.pcBits bits))
  val abort: Bool = Bool()
  val validSlots: Bits = Bits(Isa.constant("operand_slots") bits)
  val running, ending = Bool()
  val errorCode: UInt = UInt(Isa.field("error", "code").width bits)
  val errorAddress: UInt = UInt(p.pcBits bits)

  override def asMaster(): Unit = {
    master(start)
    out(abort, validSlots)
    in(running, ending, errorCode, errorAddress)
  }
}

/** The host's way to an operand's size register, for use between runs. `size` follows in two cycles. */
case class SizeAccess() extends Bundle with IMasterSlave {
  val slot: UInt = UInt(log2Up(Isa.constant("operand_slots")) bits)
  val write: Flow[UInt] = Flow(UInt(Isa.smallBits bits))
  val size: UInt = UInt(Isa.smallBits bits)

  override def asMaster(): Unit = {
    out(slot)
    master(write)
    in(size)
  }
}

/** Runs the program: a small 16-bit processor whose registers also point at the big numbers.
  *
  * It hands each row instruction to the stager and runs ahead, so its work hides behind the rows.
  */
class Sequencer(p: CoreParam) extends Component {
  val io = new Bundle {
    val run: RunControl = slave(RunControl(p))
    val sizes: SizeAccess = slave(SizeAccess())
    val pc: UInt = out(UInt(p.pcBits bits))
    val instruction: Bits = in(Bits(32 bits))
    val controlAddress: UInt = out(UInt(log2Up(Isa.constant("control_words")) bits))
    val controlWord: Bits = in(Bits(Isa.controlBits bits))
    val rows: Stream[Row] = master(Stream(Row(p)))
    val summary: RowSummary = in(RowSummary())
    val linearQuiet, datapathIdle = in(Bool())
  }

  val stager = new RowStager(p)
  val alu = new ScalarAlu(p)

  val running: Bool = RegInit(False)
  val pc, here = Reg(UInt(p.pcBits bits))
  val instruction: Bits = Reg(Bits(32 bits))
  private def field(name: String): UInt = Isa.instruction(name).number(instruction)
  private def decodes(names: String*): Bool = names.map(field("opcode") === Isa.opcode(_)).orR
  private def is(names: String*): Bool = RegNext(decodes(names: _*))
  private val isRows = Isa.instruction("rows").set(instruction)

  // The five cycles of a scalar instruction, and the wait for the datapath that ends a run.
  val readA, readB, branch, execute, writeBack, draining = RegInit(False)
  require(Isa.timing("scalar") == 5 && Isa.timing("scalar_wait_at") == 3, "the cycles above")

  val file = new Area {
    val ram: Mem[Register] = Mem(Register(p), Isa.constant("registers"))
    ram.addAttribute("ram_style", "block").addAttribute("no_rw_check")
    val context: UInt = Reg(UInt(5 bits))
    val index: UInt = Reg(UInt(8 bits))

    // A comparison would become a carry chain, which is slower.
    private def locate(operand: UInt): UInt = Mux(
      operand(7 downto 3).orR,
      operand,
      Mux(operand(2 downto 0) === Isa.constant("indexed_register"), index, context @@ operand(2 downto 0))
    )

    // Jumps and checks have an address or code in place of a, and test d.
    val testsD: Bool = decodes("jz", "jnz", "ret", "require", "insist")
    val sizeRegister: UInt = ~io.sizes.slot.resize(8)

    // Only the first read must be located in its own cycle; the later ones have a cycle to spare.
    val first: UInt = Mux(testsD, locate(field("d")), locate(field("a")))
    val d: UInt = RegNext(Mux(running, locate(field("d")), sizeRegister))
    val a: UInt = RegNext(locate(field("a")))
    val b: UInt = RegNext(locate(field("b")))
    val later: UInt = Mux(stager.io.operand.valid, stager.io.operand.payload, Mux(running, b, sizeRegister))
    val read: Register = RegNext(ram.readSync(Mux(readA, first, later)))
    io.sizes.size := read.value

    val size: Register = Register(p)
    size.value := io.sizes.write.payload
    size.length := 0
    ram.write(
      d,
      Mux(running, alu.io.result.payload, size),
      (writeBack && alu.io.result.valid) || io.sizes.write.valid
    )
  }

  val error = new Area {
    val code: UInt = Reg(cloneOf(io.run.errorCode)) init 0
    val address: UInt = Reg(UInt(p.pcBits bits)) init 0
    val failed: Bool = RegInit(False)
    def raise(raised: UInt): Unit = when(!failed) {
      failed := True
      code := raised.resized
      address := here
    }
  }

  val aborting: Bool = RegInit(False) setWhen (io.run.abort) clearWhen (!running)
  val a: Register = RegNextWhen(file.read, branch)
  val aIsZero: Bool = file.read.value === 0
  val failsCheck: Bool = RegNext(aIsZero && is("require", "insist"))
  val illegal: Bool = !is(Isa.opcodes: _*)

  val linearStaged: Bool = io.rows.valid && !io.rows.is("unit", "engine")
  val stalled: Bool = alu.io.dividing || (is("take") && (linearStaged || !io.linearQuiet))
  val stops: Bool = illegal || aborting || is("halt") || (is("insist") && failsCheck)

  require(Isa.timing("first_fetch") == 2 && Isa.timing("dispatch") == 1, "the hand-overs below")
  val fetched: Bool = Delay(io.run.start.valid, 2, init = False) || writeBack || stager.io.finished
  readA := fetched
  readB := readA && !isRows
  branch := readB
  execute := branch || (execute && stalled)
  writeBack := execute && !stalled && !stops
  when(execute && !stalled && stops)(draining := True)

  when(fetched) {
    instruction := io.instruction
    here := pc
    pc := pc + 1
  }

  val link: UInt = RegNextWhen(pc, readB)
  when(branch) {
    when(is("jmp", "call") || Mux(aIsZero, is("jz"), is("jnz")))(pc := field("wide").resized)
    when(is("ret"))(pc := file.read.value.resized)
  }

  when(execute) {
    when(failsCheck)(error.raise(field("wide")))
    when(illegal)(error.raise(Isa.error("illegal-instruction")))
    when(aborting)(error.raise(Isa.error("aborted")))
  }
  when(writeBack) {
    when(is("context"))(file.context := field("wide")(7 downto 3))
    when(is("index"))(file.index := alu.io.sum.resized)
  }

  io.run.ending := draining && !io.rows.valid && io.datapathIdle
  when(io.run.ending) {
    draining := False
    running := False
  }
  when(io.run.start.valid) {
    running := True
    pc := io.run.start.payload
    error.failed := False
    error.code := 0
    error.address := 0
  }

  alu.io.instruction := instruction
  alu.io.executing := execute
  alu.io.a := a
  alu.io.b := file.read
  when(Isa.instruction("immediate").set(instruction)) {
    alu.io.b.value := field("b").resized
    alu.io.b.length := 0
  }
  val slotIsValid: Bool = RegNext(io.run.validSlots(field("wide").resized))
  alu.io.other := field("wide")
  when(is("call"))(alu.io.other := link.resized)
  when(is("given"))(alu.io.other := slotIsValid.asUInt.resized)
  when(is("take")) {
    alu.io.other := Mux(field("wide")(0), io.summary.bitLength, io.summary.low)
    when(field("wide")(1))(alu.io.other := io.summary.flag.asUInt.resized)
  }

  stager.io.instruction := instruction
  stager.io.d := file.d
  stager.io.a := file.a
  stager.io.b := file.b
  stager.io.context := file.context
  stager.io.dispatch := readA && isRows
  stager.io.controlWord := io.controlWord
  stager.io.register := file.read
  io.controlAddress := stager.io.controlAddress
  io.rows << stager.io.rows

  io.pc := pc
  io.run.running := running
  io.run.errorCode := error.code
  io.run.errorAddress := error.address
}
