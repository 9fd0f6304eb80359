package limber.plain

import limber.control.SizeAccess
import limber.datapath.{Register, Row, RowSummary}
import limber.family.BlockRam
import limber.{CoreParam, Isa}
import spinal.core._
import spinal.lib._

/** How the port starts and watches a run. */
case class PlainRun(p: CoreParam) extends Bundle with IMasterSlave {
  val start: Flow[UInt] = Flow(UInt(p.pcBits bits))

  /** A pulse in the run's last cycle. */
  val ending: Bool = Bool()

  /** The word at `pc` raises an error: its own, or that it is illegal. */
  val fails, isIllegal = Bool()
  val pc: UInt = UInt(p.pcBits bits)

  /** The word's 16-bit immediate. It is an error's code, or the slot that `isGiven` answers for in 32 cycles. */
  val wide: UInt = UInt(Isa.smallBits bits)
  val isGiven: Bool = Bool()

  override def asMaster(): Unit = {
    master(start)
    out(isGiven)
    in(ending, fails, isIllegal, pc, wide)
  }
}

/** A row that stands from the cycle after it `begins` until it `ends`. */
case class PlainRow(p: CoreParam) extends Bundle with IMasterSlave {
  val row: Row = Row(p)
  val begins, ends = Bool()

  /** The digit of port B that is next. It goes up after each cycle that `readsB`. */
  val indexOfB: UInt = UInt(Isa.smallBits bits)
  val readsB: Bool = Bool()

  override def asMaster(): Unit = {
    out(row, begins, indexOfB)
    in(ends, readsB)
  }
}

/** Runs one word at a time, and waits for each of its rows.
  *
  * The microcode memories' outputs are the only copies of the word and of the row's control word. They follow
  * their addresses by two cycles, so an address may move that long before its word is done with.
  * {{{
  * cycle      0         1          2          3        4        5        6
  * scalar     decoding  asksFirst  asksSecond hasFirst hasBoth  executes writes     `pc` has moved by cycle 5
  *
  * cycle      0  1  2  3  4  5  6  7  8  9
  * a row      .  .  .  e  a  b  m  d  .  .      asks for each port's register
  *            .  .  .  .  .  e  a  b  m  d      has it, and begins with the last
  * }}}
  */
class Sequencer(p: CoreParam) extends Component {
  val io = new Bundle {
    val run: PlainRun = slave(PlainRun(p))
    val instruction: Bits = in(Bits(32 bits))
    val controlAddress: UInt = out(UInt(log2Up(Isa.constant("control_words")) bits))
    val controlWord: Bits = in(Bits(p.controlBits bits))
    val rows: PlainRow = master(PlainRow(p))
    val summary: RowSummary = in(RowSummary())

    /** Between runs: what the control store reads, and a size, whose value must stand two cycles before its write. */
    val directoryAddress: UInt = in(cloneOf(controlAddress))
    val sizes: SizeAccess = slave(SizeAccess(p))
    val wiping: Bool = in(Bool())
    val running: Bool = out(Bool())
  }

  private val opcode = new Opcode(io.instruction)
  import opcode.was
  private def field(name: String): UInt = Isa.instruction(name).number(io.instruction)
  private def after(pulse: Bool, cycles: Int = 1): Bool = Delay(pulse, cycles, init = False)
  private val wide = field("wide")
  private val isRows = field("rows").lsb
  private val row = io.rows.row

  val running: Bool = RegInit(False) setWhen (io.run.start.valid) clearWhen (io.run.ending)
  val pc: UInt = Reg(UInt(p.pcBits bits))
  val b: UInt = p.clearedByWipe(Reg(UInt(Isa.smallBits bits)))
  val bIsZero: Bool = b === 0
  val alu = new Alu(p)

  val advances: Bool = Bool()
  val decoding: Bool = after(io.run.start.valid || advances, Isa.timing("first_fetch") + 1)
  val asksFirst: Bool = after(decoding && !isRows)
  val asksSecond: Bool = after(asksFirst)
  val hasFirst: Bool = after(asksSecond)
  val hasBoth: Bool = after(hasFirst)
  require(Isa.timing("plain_scalar") == 7 && Isa.timing("plain_stop_at") == 4, "the cycles above")

  /** `div` and `given` take longer before they execute. */
  val slow = new Area {
    private val (division, lookUp) = (Isa.timing("divide"), Isa.timing("plain_given"))
    val waiting: Bool = RegInit(False)
    val cycles: UInt = Reg(UInt(log2Up(lookUp) bits))
    cycles := (cycles + 1).andMask(waiting)
    val begins: Bool = hasBoth && was("div", "given")
    val ends: Bool = waiting && cycles.resize(log2Up(division)).andR && (cycles.msb || was("div"))
    require(division == Isa.smallBits && lookUp == 2 * division, "the count above")
    waiting.setWhen(begins).clearWhen(ends)
  }

  // A jump or a check tests its first operand, which is then in b.
  val isIllegal: Bool = !was(Isa.opcodes: _*)
  val stops: Bool = isIllegal || was("halt") || (was("insist") && bIsZero)
  val jumps: Bool = was("jmp", "call", "ret") || Mux(bIsZero, was("jz"), was("jnz"))
  val goesOn: Bool = (hasBoth && !slow.begins && !stops) || slow.ends
  val executes: Bool = after(goesOn)
  val writes: Bool = after(
    executes && !was("context", "index", "jmp", "jz", "jnz", "ret", "require", "insist") &&
      !(was("cmov") && bIsZero)
  )

  advances := goesOn || (io.rows.ends && row.has("end"))
  when(advances)(pc := Mux(jumps, Mux(was("ret"), b, wide).resize(p.pcBits), pc + 1))
  when(io.run.start.valid)(pc := io.run.start.payload)

  val routine = new Area {
    private val ports = Seq("e", "a", "b", "m", "d")
    val at: UInt = Reg(cloneOf(io.controlAddress))
    when(decoding || io.rows.ends || !running) {
      val start = field("routine") << log2Up(Isa.constant("routine_alignment"))
      at := Mux(running, Mux(decoding, start, at + 1), io.directoryAddress)
    }

    val fetching: Bool = after((decoding && isRows) || (io.rows.ends && !row.has("end")))
    val step: Vec[Bool] = History(fetching, Isa.timing("plain_stage_row"), init = False)
    def has(port: String): Bool = step(5 + ports.indexOf(port))
    val source: Bits =
      ports.zip(step.drop(2)).map { case (port, now) => Isa.control(port)(io.controlWord).andMask(now) }.reduce(_ | _)
  }

  /** The register file has one address. */
  val file = new Area {
    private val sources = Isa.control("a")
    require(Seq("d", "a", "b", "reducer").map(sources.code) == Seq(1, 2, 3, 8), "the decoding below")
    private def named(name: String, now: Bool): Bits = B(sources.code(name), sources.width bits).andMask(now)
    private val testsD = opcode.is("jz", "jnz", "ret", "require", "insist")

    val source: Bits = RegNext(
      routine.source | named("d", executes || (decoding && testsD)) | named("a", decoding && !testsD) |
        named("b", asksFirst)
    )
    val operand: UInt = Mux(source(1), Mux(source(0), field("b"), field("a")), field("d"))
    val isPresent: Bool = Delay(source.msb || (!source(2) && source(1 downto 0).orR), 2)

    val context: UInt = RegNextWhen(wide(7 downto 3), executes && was("context"))
    val index: UInt = p.clearedByWipe(RegNextWhen(alu.io.a.value.resize(8), after(executes && was("index"))))
    val direct: UInt = Mux(source.msb, source(2 downto 0).asUInt.resize(8), operand)
    val isInContext: Bool = !direct(7 downto 3).orR
    val located: UInt =
      Mux(direct === Isa.constant("indexed_register"), index, direct | (context << 3).andMask(isInContext))

    val at: UInt = Mux(running, located, ~io.sizes.slot)
    val read: Register = BlockRam(p, Isa.constant("registers"), at, writes || io.sizes.write.valid, at, alu.io.a)
  }

  /** b takes the first operand and then the second. An instruction that reads no register has its result as the first. */
  val operands = new Area {
    private val isImmediate = hasBoth && field("immediate").lsb
    val isLength: Bool = RegNext(was("getlen") || (hasFirst && was("widen")))
    val isWide: Bool = RegNext(was("li") || (hasFirst && field("immediate").lsb))
    val isOther: Bool = RegNext(was("take", "call")) || !running
    val other: UInt = Mux(
      running,
      Mux(was("call"), pc.resize(Isa.smallBits), Mux(wide(0), io.summary.bitLength, io.summary.low)),
      io.sizes.write.payload
    )
    when(hasFirst || hasBoth || routine.has("e") || !running) {
      b := Mux(isOther, other, Mux(isWide, wide, Mux(isLength, file.read.length.resized, file.read.value)))
    }
    when(isImmediate)(b(b.high downto field("b").getWidth) := 0)
    when((isImmediate && was("widen")) || (routine.has("e") && !file.isPresent) || io.wiping)(b := 0)
  }

  alu.io.instruction := io.instruction
  alu.io.b := b
  alu.io.takesB := hasBoth || routine.has("a") || !running
  alu.io.clears := routine.has("b") && !row.has("skip")
  alu.io.counts := io.rows.readsB
  alu.io.divides := slow.waiting && was("div")
  alu.io.executes := executes
  alu.io.length.valid := hasFirst || routine.has("e")
  alu.io.length.payload := file.read.length
  alu.io.clearsLength :=
    (hasBoth && was("li", "take", "given", "call", "div")) || (routine.has("e") && !file.isPresent) || !running
  alu.io.answer.valid := was("given") || (was("take") && wide(1))
  alu.io.answer.payload := Mux(was("given"), io.run.isGiven, io.summary.flag)

  /** The length of a port's register, or that of e where the row repeats by it. */
  private def lengthOf(port: String, mayBeOfE: Boolean): UInt = {
    val isOfE = if (mayBeOfE) row.is("repeat", "e") else False
    val length = RegNextWhen(file.read.length, Mux(isOfE, routine.has("e"), routine.has(port)))
    when((routine.has("e") || (routine.has(port) && !(isOfE && Bool(port == "d")))) && !file.isPresent)(length := 0)
    length
  }
  private def valueOf(port: String): UInt = RegNextWhen(file.read.value, routine.has(port))

  row.word := io.controlWord
  for ((port, span) <- Seq("a" -> row.a, "b" -> row.b, "m" -> row.m)) {
    span.pointer := valueOf(port).resized
    span.length := lengthOf(port, mayBeOfE = port != "m")
  }
  val destination: UInt = valueOf("d")
  row.d.address := destination.resized
  row.d.inModulusMemory := destination(log2Up(Isa.constant("modulus_bank")))
  val count: UInt = lengthOf("d", mayBeOfE = true)
  when(routine.has("d") && row.is("repeat", "small"))(count := p.smallDigits)
  row.count := count
  row.e.value := b
  row.e.length := alu.io.a.length
  io.rows.indexOfB := alu.io.a.value
  io.rows.begins := routine.has("d")

  io.running := running
  io.controlAddress := routine.at
  io.sizes.size := file.read.value
  io.run.ending := hasBoth && stops
  io.run.fails := hasBoth && (isIllegal || (was("require", "insist") && bIsZero))
  io.run.isIllegal := isIllegal
  io.run.pc := pc
  io.run.wide := wide
}
