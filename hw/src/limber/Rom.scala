package limber

import org.tomlj.TomlTable
import spinal.core._

import scala.jdk.CollectionConverters._

/** Words that a memory holds from power-up and for good, from the address `from` on. */
case class Fixed(from: Int, words: Seq[BigInt]) {
  val end: Int = from + words.size

  /** Those among the `size` addresses from `base`, counted from there. */
  def within(base: Int, size: Int): Fixed =
    Fixed((from - base) max 0, words.slice(base - from, base + size - from))

  /** Those at even addresses or at odd ones, counted in their bank. */
  def inBank(odd: Boolean): Fixed = {
    val first = if (from % 2 == odd.toInt) from else from + 1
    Fixed(first / 2, (first until end by 2).map(address => words(address - from)))
  }

  /** A whole memory with zeros around them, if there are any. */
  def contents(size: Int): Option[Seq[BigInt]] =
    Option.when(words.nonEmpty)((Seq.fill(from)(BigInt(0)) ++ words).padTo(size, 0))

  def covers(address: UInt): Bool = Fixed.isBelow(address, end) && !Fixed.isBelow(address, from)
}

object Fixed {
  val none: Fixed = Fixed(0, Nil)

  /** As gates. A comparison would become a carry chain, which is slower, and larger for a constant. */
  private def isBelow(address: UInt, limit: Int): Bool =
    if (limit >> address.getWidth != 0) True
    else
      address.asBools.zipWithIndex.foldLeft(False) { case (lowerBitsAreBelow, (bit, at)) =>
        if (BigInt(limit).testBit(at)) !bit || lowerBitsAreBelow else !bit && lowerBitsAreBelow
      }
}

/** The image that a ROM core holds, as `limber` has taken it apart. */
class Rom(settings: TomlTable) {
  private def number(name: String): BigInt = BigInt(settings.getLong(name))
  private def numbers(name: String): Seq[BigInt] =
    settings.getArray(name).toList.asScala.map(word => BigInt(word.toString)).toIndexedSeq

  val program: Seq[BigInt] = numbers("program")
  val control: Seq[BigInt] = numbers("control")
  val constants: Fixed = Fixed(number("constants_address").toInt, numbers("constants"))

  /** The value of the register `rom`. */
  val fingerprint: BigInt = number("fingerprint")
  val forbidsLock: Boolean = settings.getBoolean("forbids_lock")

  /** A bit for each slot that holds constants, and so is always valid, and for each that can become valid. */
  val constantSlots: BigInt = number("constant_slots")
  val givenSlots: BigInt = number("given_slots")
}
