package limber.control

import limber.datapath.Register
import limber.{CoreParam, Isa}
import spinal.core._
import spinal.lib._

/** The sequencer's arithmetic. Operands come in one cycle, and the result is chosen in the next. */
class ScalarAlu(p: CoreParam) extends Component {
  val io = new Bundle {
    val instruction: Bits = in(Bits(32 bits))
    val a, b = in(Register(p))

    /** High while the operands stand; `div` needs `divide` more cycles of it. */
    val executing: Bool = in(Bool())

    /** The result of every instruction that reads no register. */
    val other: UInt = in(UInt(Isa.smallBits bits))
    val dividing: Bool = out(Bool())
    val sum: UInt = out(UInt(Isa.smallBits bits))
    val result: Flow[Register] = master(Flow(Register(p)))
  }

  private val opcode = Isa.instruction("opcode")(io.instruction)
  private def is(names: String*): Bool = RegNext(names.map(opcode === Isa.opcode(_)).orR)
  private val a = io.a.value
  private val b = io.b.value

  val divider = new Area {
    require(Isa.timing("divide") == Isa.smallBits, "one quotient bit a cycle")
    val step: UInt = Reg(UInt(log2Up(Isa.smallBits + 1) bits))
    val quotient: UInt = Reg(UInt(Isa.smallBits bits))
    val remainder, divisor = Reg(UInt(8 bits))
    val running: Bool = RegNext(io.executing)
    val shifted: UInt = remainder @@ quotient.msb
    val trial: UInt = shifted -^ divisor.resize(9)

    step := (step + 1).andMask(io.executing)
    quotient := Mux(running, quotient.resize(Isa.smallBits - 1) @@ !trial.msb, a)
    remainder := Mux(trial.msb, shifted.resize(8), trial.resize(8)).andMask(running)
    when(!running)(divisor := b.resized)
    io.dividing := is("div") && !step.msb
  }

  val minus: Bool = is("sub", "lt", "min")
  val sum: UInt = RegNext((a +^ Mux(minus, ~b, b)) + minus.asUInt)
  io.sum := sum.resized
  val less: Bool = !sum.msb
  val lastB: Register = RegNext(io.b)
  val equal: Bool = (a ^ b).subdivideIn(4 bits).map(part => RegNext(part === 0)).andR
  val bIsZero: Bool = RegNext(b === 0)
  val takeLengthOfB: Bool = RegNext(is("widen") && io.a.length < io.b.length)
  val fromOther: Bool = is("li", "take", "given", "call")

  private def oneOf(choices: (Bool, UInt)*): UInt =
    choices
      .map { case (chosen, value) => value.resize(Isa.smallBits).andMask(chosen) }
      .reduceBalancedTree(_ | _)

  val simple: UInt = RegNext(
    oneOf(
      is("and") -> (a & b),
      is("or") -> (a | b),
      is("xor") -> (a ^ b),
      is("halve") -> a.dropLow(1).asUInt,
      is("cmov", "setlen", "widen") -> a,
      is("getlen") -> io.a.length,
      fromOther -> io.other
    )
  )

  io.result.value := simple | oneOf(
    is("add", "sub") -> sum,
    is("lt") -> less.asUInt,
    is("eq") -> equal.asUInt,
    is("min") -> Mux(less, a, lastB.value),
    is("div") -> divider.quotient
  )

  io.result.length := io.a.length
  when(is("setlen"))(io.result.length := lastB.value.resized)
  when(is("div"))(io.result.length := divider.remainder.resized)
  when(takeLengthOfB)(io.result.length := lastB.length)
  when(fromOther)(io.result.length := 0)

  io.result.valid := fromOther || (is("cmov") && !bIsZero) ||
    is("add", "sub", "and", "or", "xor", "lt", "eq", "min", "halve", "div", "getlen", "setlen", "widen")
}
