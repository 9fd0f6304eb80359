package limber.engine

import limber.CoreParam
import spinal.core._

/** A digit product with registered inputs and output, the shape of a DSP block: it takes two cycles. */
class DigitMultiplier(p: CoreParam, productBits: Int) extends Component {
  val io = new Bundle {

    /** `held` is taken only with `load`, and then serves the whole row. */
    val load: Bool = in(Bool())
    val held, streamed = in(p.digit)
    val product: UInt = out(UInt(productBits bits))
  }

  // yosys leaves inferred registers outside the ECP5's DSP blocks, with long wires in between.
  if (p.ecp5) io.product := Ecp5Multiplier(io.load, io.held, io.streamed).resized
  else {
    val product = RegNext((RegNextWhen(io.held, io.load) * RegNext(io.streamed)).resize(productBits))
    io.product := product

    // The quotient's register feeds another multiplier. Unless it is kept, yosys packs the two into
    // iCE40 DSPs in a way that loses this one.
    if (productBits == p.digitBits) product.setName("product").addAttribute("keep")
  }
}

object DigitMultiplier {
  def apply(p: CoreParam, load: Bool, held: UInt, streamed: UInt, productBits: Int): UInt = {
    val multiplier = new DigitMultiplier(p, productBits)
    multiplier.io.load := load
    multiplier.io.held := held
    multiplier.io.streamed := streamed
    multiplier.io.product
  }

  def apply(p: CoreParam, load: Bool, held: UInt, streamed: UInt): UInt =
    apply(p, load, held, streamed, 2 * p.digitBits)
}
