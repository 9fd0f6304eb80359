package limber.family

import limber.CoreParam
import spinal.core._
import spinal.lib._

/** A RAM whose data follows two cycles after its address. A word is undefined in the cycle that writes it.
  *
  * A block RAM is slow from clock to output, so each bank is registered before the bank is chosen. Cores with
  * one read port have no clock to gain by that, and save the flip-flops. An `unbanked` RAM on the ECP5 has no bank to
  * choose: its blocks are deep and narrow instead, which takes an eighth more of them.
  */
class BlockRam(p: CoreParam, width: Int, words: Int, unbanked: Boolean) extends Component {
  val io = new Bundle {
    val readAt, writeAt = in(UInt(log2Up(words) bits))
    val write: Bool = in(Bool())
    val written: Bits = in(Bits(width bits))
    val word: Bits = out(Bits(width bits))
  }

  private val bankWords =
    if (p.singlePort && !p.ecp5) words
    else if (unbanked && p.ecp5 && isPow2(words)) words min Ecp5Ram.mostWords
    else if (words % (if (p.ecp5) 1024 else 2048) == 0) 2048
    else 1024
  private val bankBits = log2Up(bankWords min words)
  private def bankOf(address: UInt): UInt = address.dropLow(bankBits).asUInt

  val banks: Seq[Bits] = (0 until words by bankWords).zipWithIndex.map { case (base, bank) =>
    val size = bankWords min (words - base)
    val write = if (bankWords >= words) io.write else io.write && bankOf(io.writeAt) === bank
    val Seq(readAt, writeAt) = Seq(io.readAt, io.writeAt).map(_.resize(log2Up(size)))
    if (p.ecp5) Ecp5Ram(readAt, write, writeAt, io.written)
    else {
      val ram = Mem(Bits(width bits), size)
      ram.addAttribute("ram_style", "block").addAttribute("no_rw_check")
      ram.write(writeAt, io.written, write)
      RegNext(ram.readSync(readAt))
    }
  }
  io.word := (if (banks.size == 1) banks.head else Vec(banks)(Delay(bankOf(io.readAt), 2)))
}

object BlockRam {
  def apply[T <: Data](
      p: CoreParam,
      words: Int,
      readAt: UInt,
      write: Bool,
      writeAt: UInt,
      written: T,
      unbanked: Boolean = false
  ): T = {
    val ram = new BlockRam(p, written.getBitsWidth, words, unbanked)
    ram.io.readAt := readAt.resized
    ram.io.write := write
    ram.io.writeAt := writeAt.resized
    ram.io.written := written.asBits
    ram.io.word.as(cloneOf(written))
  }
}
