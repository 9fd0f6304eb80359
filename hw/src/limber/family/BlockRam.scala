package limber.family

import limber.CoreParam
import spinal.core._
import spinal.lib._

/** A RAM whose data follows two cycles after its address. A word is undefined in the cycle that writes it.
  *
  * A block RAM is slow from clock to output, so each bank is registered before the bank is chosen. An `unbanked` RAM
  * has no bank to choose, where the family can arrange that.
  */
class BlockRam(p: CoreParam, width: Int, words: Int, unbanked: Boolean) extends Component {
  val io = new Bundle {
    val readAt, writeAt = in(UInt(log2Up(words) bits))
    val write: Bool = in(Bool())
    val written: Bits = in(Bits(width bits))
    val word: Bits = out(Bits(width bits))
  }

  private val bankWords = Family(p).bankWords(words, unbanked, p.singlePort)
  private val bankBits = log2Up(bankWords min words)
  private def bankOf(address: UInt): UInt = address.dropLow(bankBits).asUInt

  val banks: Seq[Bits] = (0 until words by bankWords).zipWithIndex.map { case (base, bank) =>
    val size = bankWords min (words - base)
    val write = if (bankWords >= words) io.write else io.write && bankOf(io.writeAt) === bank
    val Seq(readAt, writeAt) = Seq(io.readAt, io.writeAt).map(_.resize(log2Up(size)))
    Family(p).ram(size, readAt, write, writeAt, io.written)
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
