package limber.datapath.units.hash

import limber.CoreParam
import limber.datapath.units.Borrower
import spinal.core._
import spinal.lib._

/** Turns a number's digits into bytes, least significant first, at up to a byte each cycle.
  *
  * It never waits: where each byte lies is worked out as it is asked for, and travels beside the read.
  */
class ByteReader(p: CoreParam) extends Component {
  val io = new Bundle {

    /** The next byte is the first of a number, whose `pointer` follows in the next cycle. */
    val rewind: Bool = in(Bool())
    val pointer: UInt = in(p.address)

    /** Asks for a byte, which follows `ByteReader.cycles` later. */
    val step: Bool = in(Bool())
    val byte: Bits = out(Bits(8 bits))
    val read: Flow[UInt] = master(Flow(p.address))
    val digit: UInt = in(p.digit)
  }

  private val grain = Grain(p)
  private val bufferAt = Borrower.readCycles + 2
  require(bufferAt + 1 == ByteReader.cycles, "a request, the read, the buffer and the byte")

  /** Where the next byte begins in the buffer, in grains. From `perDigit` on, it needs the next digit. */
  val position: UInt = Reg(UInt(log2Up(grain.perDigit + grain.perByte) bits))
  val runsOut: Bool = position >= grain.perDigit
  val offset: UInt = Mux(runsOut, position - grain.perDigit, position)
  when(io.step)(position := offset + grain.perByte)
  when(io.rewind)(position := grain.perDigit + grain.perByte - 1)

  val address: UInt = Reg(p.address)
  io.read.valid := RegNext(io.step && runsOut, False)
  io.read.payload := address
  when(io.read.valid)(address := address + 1)
  when(RegNext(io.rewind))(address := io.pointer)

  /** The newest digit, above as much of the one before as a byte can still need. */
  val buffer: Bits = Reg(Bits(grain.bufferBits bits))
  when(Delay(io.read.valid, Borrower.readCycles, init = False)) {
    buffer := (io.digit ## buffer).takeHigh(grain.bufferBits)
  }
  io.byte := RegNext(grain.field(buffer, Delay(offset.resize(log2Up(grain.perDigit)), bufferAt), 8))
}

object ByteReader {
  val cycles: Int = 8
}
