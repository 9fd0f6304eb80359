package limber.datapath

import limber.engine.EngineResult
import limber.{CoreParam, Isa}
import spinal.core._
import spinal.lib._

case class ProductTag(p: CoreParam) extends Bundle {
  val to: Destination = Destination(p)
  val count: UInt = p.length
  val counted: Bool = Bool()
}

/** Pulses for the products whose control word is `counted`, each two cycles after the event. */
case class ProductEvents() extends Bundle {
  val issued, begun = Bool()
}

/** What the issuer needs to know of products in flight. */
case class ProductStatus(p: CoreParam) extends Bundle {

  /** Those that have yet to announce their first digit. */
  val waiting: UInt = UInt(log2Up(p.productsInFlight + 1) bits)
  val allBegun, olderBegun, portFree, allDone = Bool()
}

/** Remembers where the products in flight belong, and writes each as it leaves the engine. Here one has three digits:
  * {{{
  * cycle         0  1  2  3  4  5
  * result.soon   #  .  .  .  .  .
  * opening       .  #  .  .  .  .    the oldest tag is read
  * writing       .  .  #  #  #  .
  * left                3  2  1  0
  * }}}
  */
class ProductWriter(p: CoreParam) extends Component {
  val io = new Bundle {
    val issued: Flow[ProductTag] = slave(Flow(ProductTag(p)))
    val result: EngineResult = in(EngineResult(p))
    val write: Flow[DigitWrite] = master(Flow(DigitWrite(p)))
    val status: ProductStatus = out(ProductStatus(p))
    val events: ProductEvents = out(ProductEvents())
  }
  require(Isa.timing("result_notice") == 2, "the writer takes two cycles to get ready")

  val tags: Vec[ProductTag] = Vec(Reg(ProductTag(p)), p.productsInFlight)
  val newest, oldest = Reg(UInt(log2Up(p.productsInFlight) bits)) init 0
  when(io.issued.valid) {
    tags(newest) := io.issued.payload
    newest := newest + 1
  }

  val waiting: UInt = Reg(cloneOf(io.status.waiting)) init 0
  waiting := waiting + io.issued.valid.asUInt - io.result.soon.asUInt

  val opening: Bool = RegNext(io.result.soon, False)
  val to: Destination = Reg(Destination(p))
  val left: UInt = Reg(p.length) init 0
  val writing: Bool = RegInit(False)
  when(writing) {
    to.address := to.address + 1
    left := left - 1
    writing := left =/= 1
  }
  when(opening) {
    to := tags(oldest).to
    left := tags(oldest).count
    writing := tags(oldest).count =/= 0
    oldest := oldest + 1
  }

  io.write.valid := writing
  io.write.to := to
  io.write.digit := io.result.digit

  val allOpen: Bool = waiting === 0 && !opening
  io.status.allBegun := waiting === 0
  io.status.olderBegun := !waiting.dropLow(1).orR
  io.status.waiting := waiting
  io.status.portFree := allOpen && left <= Isa.timing("write_overlap")
  io.status.allDone := allOpen && !writing

  io.events.issued := RegNext(io.issued.valid && io.issued.counted, False)
  io.events.begun := Delay(opening && tags(oldest).counted, 3, init = False)
}
