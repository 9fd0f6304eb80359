package limber.datapath.units.hash

import limber.CoreParam
import limber.datapath.DigitWrite
import spinal.core._
import spinal.lib._

/** Turns bytes into a number's digits, least significant first, and writes each as soon as it is whole. */
class ByteWriter(p: CoreParam) extends Component {
  val io = new Bundle {

    /** The next byte is the first of the number at `pointer`. */
    val rewind: Bool = in(Bool())
    val pointer: UInt = in(p.address)
    val byte: Flow[Bits] = slave(Flow(Bits(8 bits)))
    val write: Flow[DigitWrite] = master(Flow(DigitWrite(p)))
  }

  private val grain = Grain(p)
  val buffer: Bits = Reg(Bits(grain.bufferBits bits))

  /** Grains at the bottom of the buffer that are written already, or were never the number's. */
  val spent: UInt = Reg(UInt(log2Up(grain.perDigit + grain.perByte) bits))
  val spentNext: UInt = spent - grain.perByte
  val fills: Bool = spentNext < grain.perByte
  when(io.byte.valid) {
    buffer := (io.byte.payload ## buffer).takeHigh(grain.bufferBits)
    spent := Mux(fills, spentNext + grain.perDigit, spentNext)
  }

  val address: UInt = Reg(p.address)
  when(io.write.valid)(address := address + 1)
  when(io.rewind) {
    spent := grain.perDigit + grain.perByte - 1
    address := io.pointer
  }

  val offset: UInt = RegNext(spentNext.resize(log2Up(grain.perByte)))
  io.write.valid := Delay(io.byte.valid && fills, 2, init = False)
  io.write.to.address := address
  io.write.to.inModulusMemory := False
  io.write.digit := RegNext(grain.field(buffer, offset, p.digitBits)).asUInt
}
