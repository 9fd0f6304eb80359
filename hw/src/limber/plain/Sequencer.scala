package limber.plain

import limber.control.SizeAccess
import limber.datapath.{Register, Row, RowSummary}
import limber.family.Lean.Flag
import limber.family.{BlockRam, Lean}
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
  import opcode.{isRows, was}
  private def field(name: String): UInt = Isa.instruction(name).number(io.instruction)
  private def after(pulse: Bool, cycles: Int = 1): Bool = Delay(pulse, cycles, init = False)
  private val wide = field("wide")
  private val row = io.rows.row

  val running: Bool = RegInit(False).holds(from = io.run.start.valid, until = io.run.ending)
  val pc: UInt = Reg(UInt(p.pcBits bits))
  val b: UInt = Reg(UInt(Isa.smallBits bits))
  val bIsZero: Bool = b === 0
  val alu = new Alu(p)

  val advances: Bool = Bool()
  val decoding: Bool = after(advances, Isa.timing("first_fetch") + 1)
  val asksFirst: Bool = after(decoding && !isRows)
  val asksSecond: Bool = after(asksFirst)
  val hasFirst: Bool = after(asksSecond)
  val hasBoth: Bool = after(hasFirst)
  require(Isa.timing("plain_scalar") == 7 && Isa.timing("plain_stop_at") == 4, "the cycles above")

  /** `div` and `given` take longer before they execute. */
  val slow = new Area {
    private val (division, lookUp) = (Isa.timing("divide"), Isa.timing("plain_given"))
    require(division == Isa.smallBits && lookUp == 2 * division, "the count below")
    val isDue: Bool = was("div", "given")
    val isDivision: Bool = opcode.isRather("div")("given")
    val waiting: Bool = RegInit(False)
    val cycles: UInt = Reg(UInt(log2Up(lookUp) bits))
    cycles := (cycles + 1).andMask(waiting)
    val ends: Bool =
      after(waiting && cycles.resize(log2Up(division)) === division - 2 && (cycles.msb || isDivision))
  }

  // A jump or a check tests its first operand, which is then in b.
  private def tests(ifZero: String*)(ifNot: String*): Bool =
    Mux(bIsZero, opcode.after(hasFirst, ifZero: _*), opcode.after(hasFirst, ifNot: _*))
  val isIllegal: Bool = RegNext(!opcode.isLegal)
  val stops: Bool = isIllegal || tests("halt", "insist")("halt")
  val jumps: Bool = tests("jmp", "call", "ret", "jz")("jmp", "call", "ret", "jnz")
  val goesOn: Bool = (hasBoth && !slow.isDue && !stops) || slow.ends
  slow.waiting.holds(from = hasBoth && slow.isDue && !isIllegal, until = slow.ends)
  val executes: Bool = after(goesOn)
  private val writing =
    Isa.opcodes.diff(Seq("context", "index", "jmp", "jz", "jnz", "ret", "require", "insist", "halt"))
  val writes: Bool = after(executes && Mux(bIsZero, was(writing.filter(_ != "cmov"): _*), was(writing: _*)))

  advances := io.run.start.valid || goesOn || (io.rows.ends && row.has("end"))
  when(advances) {
    val isReturn = opcode.isRather("ret")("jmp", "jz", "jnz", "call")
    pc := Lean.choose(
      (jumps ## Mux(jumps, isReturn, running)).asUInt,
      Seq(io.run.start.payload, pc + 1, wide.resize(p.pcBits), b.resize(p.pcBits))
    )
  }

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
      ports
        .zip(step.drop(2))
        .map { case (port, now) => Isa.control(port)(io.controlWord).andMask(now) }
        .reduce(_ | _)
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
    val isAbsent: Bool = Delay(!source.msb && (source(2) || !source(1 downto 0).orR), 2)
    val operand: UInt = Lean.choose(
      source(1 downto 0).asUInt.andMask(!source.msb),
      Seq(source(2 downto 0).asUInt, field("d"), field("a"), field("b"))
    )

    val context: UInt = RegNextWhen(wide(7 downto 3), opcode.after(executes, "context"))
    val index: UInt = RegNextWhen(alu.io.a.value.resize(8), opcode.after(executes, "index"))
    when(io.wiping)(Seq(context, index).foreach(_ := 0))
    private val isSpecial = !operand(7 downto 3).orR
    private val isIndexed = operand(2 downto 0) === Isa.constant("indexed_register")
    val at: UInt = Lean.choose(
      ((running && isSpecial) ## (running && (isIndexed || !isSpecial))).asUInt,
      Seq(~io.sizes.slot, operand, context @@ operand(2 downto 0), index)
    )
    val read: Register =
      BlockRam(p, Isa.constant("registers"), at, writes || io.sizes.write.valid, at, alu.io.a)
  }

  /** b takes the first operand and then the second. An instruction that reads no register has its result as the first. */
  val operands = new Area {
    private val willBeImmediate = hasFirst && field("immediate").lsb
    private def choice(first: String*)(second: Bool): Bool =
      RegNext(Mux(running, (asksSecond && opcode.is(first: _*)) || second, True))
    private val willBeLength = hasFirst && was("widen")
    private val isCall = opcode.isRather("call")("take")

    val other: UInt = Lean.choose(
      ((running && !isCall) ## (running && (isCall || wide(0)))).asUInt,
      Seq(io.sizes.write.payload, pc, io.summary.low, io.summary.bitLength)
    )
    when(hasFirst || hasBoth || routine.has("e") || !running) {
      b := Lean.choose(
        (choice("li", "take", "call")(willBeImmediate && !willBeLength) ## choice("getlen", "take", "call")(
          willBeLength
        )).asUInt,
        Seq(file.read.value, file.read.length, wide, other)
      )
    }
    when(RegNext(willBeImmediate))(b(b.high downto field("b").getWidth) := 0)
    when(RegNext(willBeImmediate && willBeLength) || (routine.has("e") && file.isAbsent) || io.wiping)(b := 0)
  }

  alu.io.instruction := io.instruction
  alu.io.b := b
  alu.io.willTakeB := hasFirst || routine.has("e") || !running
  alu.io.willExecute := goesOn
  alu.io.clears := routine.has("b") && !row.has("skip")
  alu.io.counts := io.rows.readsB
  alu.io.divides := slow.waiting && slow.isDivision
  alu.io.length.valid := hasFirst || routine.has("e")
  alu.io.length.payload := file.read.length
  alu.io.clearsLength :=
    opcode.after(hasFirst, "li", "take", "given", "call", "div") || (routine.has(
      "e"
    ) && file.isAbsent) || !running
  alu.io.isGiven := io.run.isGiven
  alu.io.flag := io.summary.flag

  /** The length of a port's register, or that of e where the row repeats by it. */
  private def lengthOf(port: String, mayBeOfE: Boolean): UInt = {
    val takes =
      if (mayBeOfE) Mux(row.is("repeat", "e"), routine.has("e"), routine.has(port)) else routine.has(port)
    val length = RegNextWhen(file.read.length, takes)
    when((takes || (routine.has(port) && Bool(port != "d"))) && file.isAbsent)(length := 0)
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
