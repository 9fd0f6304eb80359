package limber.family

import spinal.core._
import spinal.lib._

/** Common circuits, in the forms that yosys maps to the fewest LUT6s. The plain control is built from them. */
object Lean {

  /** The option with the number `select`. A number past the last option gives any of them. */
  def choose(select: UInt, options: Seq[UInt]): UInt =
    if (options.size == 1) options.head
    else {
      val width = options.map(_.getWidth).max
      val ofFour = options.grouped(4).toSeq.map {
        case Seq(only) => only
        case group =>
          val choice = new Choice(width, group.size)
          choice.io.select := select.resized
          choice.io.options := Vec(group.map(_.resize(width)))
          choice.io.chosen
      }
      if (ofFour.size == 1) ofFour.head else choose(select.dropLow(2).asUInt, ofFour)
    }

  def bitOf(word: Data, at: UInt): Bool = choose(at, word.asBits.asBools.map(_.asUInt).toSeq).lsb

  /** `left + right + carry`, with the carry out on top.
    *
    * A carry chain takes one operand straight from its flip-flops, and the other through a LUT that has room for
    * logic. Only for a subtraction does yosys keep to which is which.
    */
  def add(left: UInt, right: UInt, carry: Bool): UInt = {
    val difference = (left @@ carry) -^ (~right @@ True)
    (!difference.msb).asUInt @@ difference(1, left.getWidth bits)
  }

  implicit class Flag(flag: Bool) {

    /** As `setWhen` and `clearWhen`, but in one LUT: those would take another for the flip-flop's enable. */
    def holds(from: Bool, until: Bool): Bool = {
      flag := from || (flag && !until)
      flag
    }
  }
}

/** One LUT6 for each bit. If it could see the logic around, yosys would take two smaller ones. */
class Choice(width: Int, count: Int) extends Component {
  definition.addAttribute("keep_hierarchy")
  val io = new Bundle {
    val select: UInt = in(UInt(log2Up(count) bits))
    val options: Vec[UInt] = in(Vec(UInt(width bits), count))
    val chosen: UInt = out(UInt(width bits))
  }
  io.chosen := io.options(io.select)
}
