package limber

import spinal.core._
import spinal.lib._

/** Walks a routine: fetches each control word, looks up its five registers, and offers it as a row. */
class RowStager(p: CoreParam) extends Component {
  val io = new Bundle {
    val instruction: Bits = in(Bits(32 bits))
    val dispatch: Bool = in(Bool())
    val finished: Bool = out(Bool())
    val controlAddress: UInt = out(UInt(log2Up(Isa.constant("control_words")) bits))
    val controlWord: Bits = in(Bits(Isa.controlBits bits))

    /** The registers that the instruction names, from the cycle after `dispatch`. */
    val d, a, b = in(UInt(8 bits))
    val context: UInt = in(UInt(5 bits))

    /** The register to read, which arrives two cycles later. */
    val operand: Flow[UInt] = master(Flow(UInt(8 bits)))
    val register: Register = in(Register(p))
    val rows: Stream[Row] = master(Stream(Row(p)))
  }

  private val ports = Seq("a", "b", "m", "d", "e")
  private val firstRead = 2
  private val lastStep = firstRead + ports.size + 1
  require(lastStep + 1 == Isa.timing("stage_row"), "a fetch, five reads and the register file's latency")

  val row: Row = Reg(Row(p))
  val valid: Bool = RegInit(False)
  val address: UInt = Reg(cloneOf(io.controlAddress))
  val waiting: Bool = RegInit(False)
  val step: Vec[Bool] = History(waiting && !valid, lastStep + 1, init = False)

  when(step(0))(waiting := False)
  when(step(1)) {
    row.word := io.controlWord
    address := address + 1
  }
  when(io.rows.ready)(valid := False)
  when(step(lastStep)) {
    valid := True
    waiting := !row.has("end")
  }
  when(io.dispatch) {
    address := Isa.instruction("routine").number(io.instruction) << log2Up(Isa.constant("routine_alignment"))
    waiting := True
  }

  private val sources = Isa.control("a")

  /** The ports' selectors, shifted down as each is read. */
  val selectors: Bits = Reg(Bits(ports.size * sources.width bits))
  selectors := Mux(step(1), Cat(ports.map(Isa.control(_)(io.controlWord))), selectors |>> sources.width)
  val selector: Bits = selectors.resize(sources.width)
  val named: Seq[(Bool, UInt)] = Seq("d" -> io.d, "a" -> io.a, "b" -> io.b).map { case (name, register) =>
    (selector === sources.code(name), register)
  }
  require(sources.code("reducer") == 8, "the selector's top bit marks a register of the context")
  io.operand.valid := RegNext(step.slice(firstRead - 1, firstRead - 1 + ports.size).orR, False)
  io.operand.payload := Mux(
    selector.msb,
    io.context @@ selector(2 downto 0).asUInt,
    named.map { case (chosen, operand) => operand.andMask(chosen) }.reduce(_ | _)
  )

  val present: Bool = Delay(selector.msb || named.map(_._1).orR, 2)
  val length: UInt = io.register.length.andMask(present)
  private def arrives(port: String): Bool = step(firstRead + 2 + ports.indexOf(port))

  for ((port, span) <- Seq("a" -> row.a, "b" -> row.b, "m" -> row.m)) when(arrives(port)) {
    span.pointer := io.register.value.resized
    span.length := length
  }
  val hasA: Bool = RegNextWhen(present, arrives("a"))
  val hasB: Bool = RegNextWhen(present, arrives("b"))
  when(arrives("d")) {
    row.d.address := io.register.value.resized
    row.d.modulusBank := io.register.value(log2Up(Isa.constant("modulus_bank")))
    row.count := Mux(row.is("repeat", "small"), U(p.smallDigits, p.lengthBits bits), length)
  }
  when(arrives("e")) {
    row.e.value := io.register.value.andMask(present)
    row.e.length := length
    when(row.is("repeat", "e")) {
      row.count := length
      row.a.length := length.andMask(hasA)
      row.b.length := length.andMask(hasB)
    }
  }

  io.finished := step(lastStep) && row.has("end")
  io.controlAddress := address
  io.rows.valid := valid
  io.rows.payload := row
}
