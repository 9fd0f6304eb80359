package limber.plain

import limber.datapath.Register
import limber.family.Lean
import limber.{CoreParam, Isa}
import spinal.core._
import spinal.lib._

/** The accumulator `a` and its one adder. Every operand comes through `b`, and every result is left in `a`.
  *
  * During a row it is lent out: `a` counts the digits of port B.
  */
class Alu(p: CoreParam) extends Component {
  val io = new Bundle {
    val instruction: Bits = in(Bits(32 bits))
    val b: UInt = in(UInt(Isa.smallBits bits))
    val a: Register = out(Register(p))

    /** Each of these changes `a` at the end of its cycle. A division takes a cycle of `divides` for each bit. */
    val clears, counts, divides, clearsLength = in(Bool())
    val length: Flow[UInt] = slave(Flow(p.length))

    /** These do so a cycle later. */
    val willTakeB, willExecute = in(Bool())

    /** The results of `given`, and of a `take` that asks for the flag. */
    val isGiven, flag = in(Bool())
  }

  private val opcode = new Opcode(io.instruction)
  private def executes(names: String*): Bool = opcode.after(io.willExecute, names: _*)
  private val b = io.b
  val a: UInt = Reg(UInt(Isa.smallBits bits))
  val length: UInt = Reg(p.length)

  val adder = new Area {

    /** What an instruction adds to a, for a bit of a and of b. The others add only the carry, as a row does. */
    private val addends: Seq[(Seq[String], (Boolean, Boolean) => Boolean)] = Seq(
      Seq("add", "index") -> ((_, b) => b),
      Seq("sub", "lt", "eq", "min") -> ((_, b) => !b),
      Seq("or") -> ((a, b) => b && !a),
      Seq("and") -> ((a, b) => b || !a), // With the carry, this subtracts the bits that only a has.
      Seq("div") -> ((a, _) => a)
    )
    val table: Vec[Bool] = Vec(for (a <- Seq(false, true); b <- Seq(false, true)) yield {
      opcode.after(!opcode.isRows, addends.filter(_._2(a, b)).flatMap(_._1): _*)
    })
    val addend: UInt = Cat(a.asBools.zip(b.asBools).map { case (a, b) => table((a ## b).asUInt) }).asUInt
    val total: UInt = Lean.add(a, addend, !opcode.after(!opcode.isRows, "add", "index", "or", "div"))
    val sum: UInt = total.resize(Isa.smallBits)
    val less: Bool = !total.msb
  }

  /** The length holds the remainder, and the quotient's bits enter `a` as the dividend's leave it. */
  val divider = new Area {
    val shifted: UInt = length.resize(8) @@ a.msb
    val trial: UInt = shifted - b.resize(8)
    val fits: Bool = !trial.msb
  }

  private def choice(names: String*): Bool = RegNext(
    Mux(io.willTakeB, True, opcode.is(names: _*) && !opcode.isRows)
  )
  private val next =
    Vec(adder.sum, a |>> 1, a ^ b, b)((choice("xor", "min") ## choice("halve", "min")).asUInt)
  private val changes = RegNext(
    Mux(
      io.willTakeB,
      True,
      io.willExecute && opcode.is("add", "sub", "and", "or", "xor", "halve", "index", "call")
    )
  )

  /** A result of one bit. */
  val answer = new Area {
    private val asksForFlag = Isa.instruction("wide")(io.instruction)(1)
    val due: Bool = RegNext(
      Mux(io.willExecute, opcode.is("lt", "eq", "given") || (opcode.is("take") && asksForFlag), False)
    )
    val bit: Bool = Mux(
      opcode.isRather("lt", "eq")("take", "given"),
      Mux(opcode.isRather("lt")("eq"), adder.less, adder.sum === 0),
      Mux(opcode.isRather("take")("given"), io.flag, io.isGiven)
    )
  }

  when(changes || io.counts || io.divides || (executes("min") && !adder.less))(a := next)
  when(io.divides)(a.lsb := divider.fits)
  when(io.clears || answer.due)(a := 0)
  when(answer.due)(a.lsb := answer.bit)

  private val asLength = b.resize(p.lengthBits)
  when(io.divides || io.length.valid || executes("setlen") || (executes("widen") && length < asLength)) {
    val remainders = Seq(divider.shifted, divider.trial).map(_.resize(8))
    length := Lean.choose(
      (io.divides ## Mux(io.divides, divider.fits, io.length.valid)).asUInt,
      Seq(asLength, io.length.payload) ++ remainders
    )
  }
  when(io.clearsLength)(length := 0)

  io.a.value := a
  io.a.length := length
}
