package limber.plain

import limber.datapath.Register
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
    val takesB, clears, counts, divides, executes = in(Bool())
    val length: Flow[UInt] = slave(Flow(p.length))
    val clearsLength: Bool = in(Bool())

    /** The result of `given` and of `take`, where that is one bit. */
    val answer: Flow[Bool] = slave(Flow(Bool()))
  }

  private val opcode = new Opcode(io.instruction)
  private def executes(names: String*): Bool = io.executes && opcode.was(names: _*)
  private val b = io.b
  val a: UInt = p.clearedByWipe(Reg(UInt(Isa.smallBits bits)))
  val length: UInt = p.clearedByWipe(Reg(p.length))

  val adder = new Area {

    /** What an instruction adds to a, for a bit of a and of b. The others add nothing. */
    private val addends: Seq[(Seq[String], (Boolean, Boolean) => Boolean)] = Seq(
      Seq("add", "index") -> ((_, b) => b),
      Seq("sub", "lt", "eq", "min") -> ((_, b) => !b),
      Seq("or") -> ((a, b) => b && !a),
      Seq("and") -> ((a, b) => b || !a), // With the carry, this subtracts the bits that only a has.
      Seq("div") -> ((a, _) => a)
    )
    val table: Vec[Bool] = Vec(for (a <- Seq(false, true); b <- Seq(false, true)) yield {
      opcode.was(addends.filter(_._2(a, b)).flatMap(_._1): _*)
    })
    val addend: UInt = Cat(a.asBools.zip(b.asBools).map { case (a, b) => table((a ## b).asUInt) }).asUInt
    val carry: Bool = !opcode.was("add", "index", "or", "div")
    val total: UInt = (a +^ addend) + carry.asUInt
    val sum: UInt = total.resize(Isa.smallBits)
    val less: Bool = !total.msb
  }

  /** The length holds the remainder, and the quotient's bits enter `a` as the dividend's leave it. */
  val divider = new Area {
    val shifted: UInt = length.resize(8) @@ a.msb
    val trial: UInt = shifted - b.resize(8)
    val fits: Bool = !trial.msb
  }

  private val adds = io.counts || io.divides || executes("add", "sub", "and", "or", "index", "call")
  private val moves = io.takesB || (executes("min") && !adder.less)
  when(adds || moves || executes("xor", "halve")) {
    a := Mux(
      io.takesB || opcode.was("min", "xor"),
      Mux(executes("xor"), a ^ b, b),
      Mux(opcode.was("halve"), a |>> 1, adder.sum)
    )
  }
  when(io.divides)(a.lsb := divider.fits)
  when(io.clears)(a := 0)
  when(executes("lt", "eq") || (io.executes && io.answer.valid)) {
    a := 0
    a.lsb := Mux(io.answer.valid, io.answer.payload, Mux(opcode.was("lt"), adder.less, adder.sum === 0))
  }

  private val asLength = b.resize(p.lengthBits)
  when(io.divides || io.length.valid || executes("setlen") || (executes("widen") && length < asLength)) {
    length := Mux(
      io.divides,
      Mux(divider.fits, divider.trial, divider.shifted).resize(8).resize(p.lengthBits),
      Mux(io.executes, asLength, io.length.payload)
    )
  }
  when(io.clearsLength)(length := 0)

  io.a.value := a
  io.a.length := length
}

/** Decodes a program word that stands for several cycles. Each test holds from the second of them. */
class Opcode(instruction: Bits) {
  def is(names: String*): Bool =
    !Isa.instruction("rows").set(instruction) &&
      names.map(Isa.instruction("opcode")(instruction) === Isa.opcode(_)).orR
  def was(names: String*): Bool = RegNext(is(names: _*))
}
