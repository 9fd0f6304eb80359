package limber.datapath.units.hash

import limber.CoreParam
import spinal.core._

/** The most bits that divide both a byte and a digit. Counting in these keeps the shifters between the two small. */
case class Grain(p: CoreParam) {
  val bits: Int = BigInt(p.digitBits).gcd(8).toInt
  val perByte: Int = 8 / bits
  val perDigit: Int = p.digitBits / bits

  /** The furthest that a byte and a digit which overlap can reach. */
  val bufferBits: Int = p.digitBits + 8 - bits

  /** `width` bits of a buffer, from `offset` grains up. */
  def field(buffer: Bits, offset: UInt, width: Int): Bits =
    (buffer |>> (offset << log2Up(bits))).resize(width)
}
