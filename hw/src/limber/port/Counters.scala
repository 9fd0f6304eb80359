package limber.port

import limber.control.RunControl
import limber.datapath.ProductEvents
import spinal.core._

/** Measures the last run. */
class Counters(run: RunControl, products: ProductEvents) extends PortPart {
  val cycles = new CycleCounter
  cycles.io.clear := run.start.valid
  cycles.io.count := run.running

  val meter = new ProductMeter
  meter.io.clear := RegNext(run.start.valid, True)
  meter.io.events := products

  override val readable: Seq[(String, Bits)] = Seq(
    "cycles_low" -> cycles.io.cycles(0, 32 bits).asBits,
    "cycles_high" -> cycles.io.cycles(32, 32 bits).asBits,
    "products" -> meter.io.products.asBits,
    "product_cycles" -> meter.io.cycles.asBits
  )
}
