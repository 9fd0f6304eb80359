package limber.engine

import limber.CoreParam
import limber.family.Family
import spinal.core._
import spinal.lib._

/** A digit multiplier made of LUTs: a row for each two bits of `held`, and a tree of adders with a register after each. */
class LogicMultiplier(p: CoreParam) extends Component {
  val io = new Bundle {
    val load: Bool = in(Bool())
    val held, streamed = in(p.digit)
    val product: UInt = out(UInt(2 * p.digitBits bits))
  }

  val held: UInt = RegNextWhen(io.held, io.load)
  val streamed: UInt = RegNext(io.streamed)

  /** The streamed digit times a field of `bits` bits of the held one. */
  private case class Partial(product: UInt, bits: Int) {

    /** The low bits of this one pass the adder by. */
    def below(higher: Partial): Partial = {
      val upper = higher.product + product.dropLow(bits).asUInt
      Partial(upper @@ product.resize(bits), bits + higher.bits)
    }
    def registered: Partial = copy(product = RegNext(product))
  }

  private def row(field: UInt): Partial = {
    val (low, high) = (field.lsb, if (field.getWidth > 1) field.msb else False)
    val shifted = streamed |>> 1
    val upper = Family(p).maskedSum(shifted, low, streamed, high)
    val bits = field.getWidth
    Partial((upper @@ (streamed.lsb && low).asUInt).resize(p.digitBits + bits), bits)
  }

  private val rows = held.subdivideIn(2 bits, strict = false).map(row(_).registered).toSeq
  private val Seq(whole) = (2 until LogicMultiplier.cycles).foldLeft(rows) { (partials, _) =>
    partials.grouped(2).map(_.reduce(_ below _).registered).toSeq
  }
  io.product := whole.product
}

object LogicMultiplier {

  /** The inputs, the rows, and the four levels that add up nine rows. */
  val cycles: Int = 6

  def apply(p: CoreParam, load: Bool, held: UInt, streamed: UInt): UInt = {
    val multiplier = new LogicMultiplier(p)
    multiplier.io.load := load
    multiplier.io.held := held
    multiplier.io.streamed := streamed
    multiplier.io.product
  }
}
