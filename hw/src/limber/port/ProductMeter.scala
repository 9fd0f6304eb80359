package limber.port

import limber.datapath.ProductEvents
import spinal.core._
import spinal.lib._

/** Counts a program's own products, and the cycles from the first one's issue to the last one's first digit. */
class ProductMeter extends Component {
  val io = new Bundle {
    val clear: Bool = in(Bool())
    val events: ProductEvents = in(ProductEvents())
    val products, cycles = out(Reg(UInt(32 bits)))
  }

  val started: Bool = Reg(Bool()) setWhen (io.events.issued)
  val elapsed: UInt = Reg(UInt(32 bits))
  when(started)(elapsed := elapsed + 1)
  when(io.events.issued)(io.products := io.products + 1)

  // `elapsed` starts a cycle after its event.
  when(RegNext(io.events.begun))(io.cycles := elapsed)

  when(io.clear) {
    started := False
    Seq(elapsed, io.products, io.cycles).foreach(_ := 0)
  }
}
