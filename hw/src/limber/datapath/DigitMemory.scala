package limber.datapath

import limber.CoreParam
import limber.family.BlockRam
import spinal.core._
import spinal.lib._

/** A port's request; where it is not `inside` its number, the digit is zero. */
case class DigitRead(p: CoreParam) extends Bundle {
  val address: UInt = p.address
  val inside: Bool = Bool()
}

/** The digit memory behind ports A and B, and the modulus memory behind port M.
  *
  * Digits appear four cycles after their request. A write is visible to a request made a cycle later.
  */
class DigitMemory(p: CoreParam) extends Component {
  val io = new Bundle {
    val a, b, m = in(DigitRead(p))

    /** With one read port, this cycle is port B's, and its digit is held for the next. */
    val turnOfB: Bool = in(Bool())

    /** Joins port A's digit, three cycles after the request. */
    val literal: UInt = in(p.digit)
    val digits: Digits = out(Digits(p))
    val write: Flow[DigitWrite] = slave(Flow(DigitWrite(p)))
  }

  val write: Flow[DigitWrite] = io.write.stage()

  private def read(address: UInt, digits: Int, modulusBank: Boolean): UInt = {
    val writing = write.valid && write.to.modulusBank === Bool(modulusBank)
    BlockRam(p, digits, RegNext(address), writing, write.to.address, write.digit)
  }

  private def masked(digit: UInt, port: DigitRead): UInt = digit.andMask(Delay(port.inside, 3))

  val addressA: UInt = if (p.singlePort) Mux(io.turnOfB, io.b.address, io.a.address) else io.a.address
  val rawA: UInt = read(addressA, p.memoryDigits, modulusBank = false)
  io.digits.a := RegNext(masked(rawA, io.a) | io.literal)
  io.digits.m := RegNext(masked(read(io.m.address, p.modulusDigits, modulusBank = true), io.m))
  io.digits.b := (
    if (p.singlePort) RegNextWhen(masked(rawA, io.b), Delay(io.turnOfB, 3))
    else RegNext(masked(read(io.b.address, p.memoryDigits, modulusBank = false), io.b))
  )
}

object DigitMemory {
  val readCycles: Int = 4
}
