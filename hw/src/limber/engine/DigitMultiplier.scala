package limber.engine

import limber.family.Family
import limber.{CoreParam, Isa}
import spinal.core._
import spinal.lib._

/** A product with registered inputs and output, the shape of a DSP block: it takes two cycles. */
class DigitMultiplier(p: CoreParam, inputBits: Int, productBits: Int) extends Component {
  val io = new Bundle {

    /** `held` is taken only with `load`, and then serves the whole iteration. */
    val load: Bool = in(Bool())
    val held, streamed = in(UInt(inputBits bits))
    val product: UInt = out(UInt(productBits bits))
  }

  io.product := Family(p).multiplier(io.load, io.held, io.streamed).getOrElse(inferred).resized

  private def inferred: UInt = {
    val product = RegNext((RegNextWhen(io.held, io.load) * RegNext(io.streamed)).resize(productBits))

    // The quotient's register feeds another multiplier. Unless it is kept, yosys packs the two into
    // iCE40 DSPs in a way that loses this one.
    if (productBits == inputBits) product.setName("product").addAttribute("keep")

    // A pipelined stage adds two products. If yosys can pack that sum into an iCE40's DSP, it loses one of them.
    val isSummed = !p.direct && !p.leanStages && p.halvings == 0
    if (isSummed && inputBits <= 16) definition.addAttribute("keep_hierarchy")
    product
  }
}

object DigitMultiplier {
  require(Isa.timing("halving") == 1 && Isa.timing("deep_halving") == 4, "the registers of a halving")
  def cycles(p: CoreParam): Int = 2 + p.halvings * Isa.timing(if (p.deepStages) "deep_halving" else "halving")

  def apply(p: CoreParam, load: Bool, held: UInt, streamed: UInt): UInt =
    karatsuba(p, load, held, streamed, p.halvings)

  /** The product modulo the radix. */
  def lowHalf(p: CoreParam, a: UInt, b: UInt): UInt = plain(p, True, a, b, p.digitBits)

  private def plain(p: CoreParam, load: Bool, held: UInt, streamed: UInt, productBits: Int): UInt = {
    val multiplier = new DigitMultiplier(p, held.getWidth, productBits)
    multiplier.io.load := load
    multiplier.io.held := held
    multiplier.io.streamed := streamed
    multiplier.io.product
  }

  /** Three products of half the size: of the low halves, of the high halves, and of the halves' sums. */
  private def karatsuba(p: CoreParam, load: Bool, held: UInt, streamed: UInt, halvings: Int): UInt =
    if (halvings == 0) plain(p, load, held, streamed, 2 * held.getWidth)
    else {
      val half = (held.getWidth + 1) / 2
      def deepened[T <: Data](signal: T): T = if (p.deepStages) RegNext(signal) else signal
      def parts(number: UInt): Seq[UInt] = {
        val (low, high) = (number.resize(half), number.dropLow(half).asUInt)
        Seq(low, high, low +^ high).map(deepened)
      }
      val partsLoad = deepened(load)
      val Seq(lows, highs, sums) =
        parts(held).zip(parts(streamed)).map { case (a, b) => karatsuba(p, partsLoad, a, b, halvings - 1) }
      val crossed =
        if (p.deepStages) RegNext(RegNext(sums) - RegNext(lows +^ highs)) else sums - lows - highs
      val outer = deepened(deepened(highs @@ lows))
      RegNext((outer.dropLow(half).asUInt + crossed.resize(2 * half + 1)) @@ outer.resize(half))
    }
}
