package limber

import spinal.core._
import spinal.lib._

/** A RAM whose data is registered two cycles after its address.
  *
  * A block RAM is slow from clock to output, so each 1024-digit bank is registered before the bank is
  * chosen. Cores with one read port have no clock to gain by that, and save the flip-flops.
  */
class BankedRam(p: CoreParam, digits: Int) extends Component {
  val io = new Bundle {
    val address: UInt = in(p.address)
    val digit: UInt = out(p.digit)
    val write: Flow[DigitWrite] = slave(Flow(DigitWrite(p)))
  }

  private val bankDigits = if (p.singlePort) digits else 1024
  private val bankBits = log2Up(bankDigits) min p.addressBits

  val banks: Seq[UInt] = (0 until digits by bankDigits).zipWithIndex.map { case (base, bank) =>
    val ram = Mem(p.digit, bankDigits min (digits - base))
    val chosen = io.write.to.address.dropLow(bankBits).resize(p.addressBits) === bank
    ram.write(io.write.to.address.resized, io.write.digit, io.write.valid && chosen)
    ram.addAttribute("no_rw_check")
    RegNext(ram.readSync(io.address.resized))
  }

  io.digit := (
    if (banks.size == 1) banks.head
    else Vec(banks)(Delay(io.address.dropLow(bankBits).asUInt.resize(log2Up(banks.size)), 2))
  )
}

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
    val ram = new BankedRam(p, digits)
    ram.io.address := RegNext(address)
    ram.io.write << write.takeWhen(write.to.modulusBank === Bool(modulusBank))
    ram.io.digit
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
