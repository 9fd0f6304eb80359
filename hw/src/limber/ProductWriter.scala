package limber

import limber.engine.EngineResult
import spinal.core._
import spinal.lib._

case class ProductTag(p: CoreParam) extends Bundle {
  val to: Destination = Destination(p)
  val count: UInt = p.length
}

/** Remembers where the products in flight belong, at most two, and writes each as it leaves the engine. */
class ProductWriter(p: CoreParam) extends Component {
  val io = new Bundle {
    val issued: Flow[ProductTag] = slave(Flow(ProductTag(p)))
    val result: EngineResult = in(EngineResult(p))
    val write: Flow[DigitWrite] = master(Flow(DigitWrite(p)))
    val status: ProductStatus = out(ProductStatus())
  }
  require(Isa.timing("result_notice") == 2, "the writer takes two cycles to get ready")

  val tags: Vec[ProductTag] = Vec(Reg(ProductTag(p)), 2)
  val newest, oldest = RegInit(False)
  when(io.issued.valid) {
    tags(newest.asUInt) := io.issued.payload
    newest := !newest
  }

  val waiting: UInt = Reg(UInt(2 bits)) init 0
  waiting := waiting + io.issued.valid.asUInt - io.result.soon.asUInt

  val opening: Bool = RegNext(io.result.soon, False)
  val to: Destination = Reg(Destination(p))
  val left: UInt = Reg(p.length) init 0
  val writing: Bool = left =/= 0
  when(writing) {
    to.address := to.address + 1
    left := left - 1
  }
  when(opening) {
    to := tags(oldest.asUInt).to
    left := tags(oldest.asUInt).count
    oldest := !oldest
  }

  io.write.valid := writing
  io.write.to := to
  io.write.digit := io.result.digit

  val allOpen: Bool = waiting === 0 && !opening
  io.status.allBegun := waiting === 0
  io.status.olderBegun := !waiting.msb
  io.status.portFree := allOpen && left <= Isa.timing("write_overlap")
  io.status.allDone := allOpen && !writing
}
