package limber

import limber.engine.Ecp5Multiplier
import org.tomlj.TomlTable
import spinal.core._

/** A core's shape, and the widths and latencies that follow from it. */
case class CoreParam(
    digitBits: Int,
    stages: Int,
    quotient: Quotient,
    maxBits: Int,
    readPorts: Int = 2,
    memoryDigits: Int = 1024,
    modulusDigits: Int = 256,
    programWords: Int = 512,
    ecp5: Boolean = false
) {
  require(stages >= 1, s"stages = $stages: the engine needs at least one")
  require(readPorts == 2 || stages == 1, s"one read port cannot feed $stages stages")
  require(!ecp5 || digitBits <= Ecp5Multiplier.bits, s"an ECP5 multiplier cannot take $digitBits-bit digits")

  def digits(bits: Int): Int = (bits + digitBits - 1) / digitBits

  val direct: Boolean = quotient == Isa.Direct
  val singlePort: Boolean = readPorts == 1

  /** The longest row is an integer product of two full registers. */
  val longestRow: Int = 2 * digits(maxBits + 2) + 4

  /** A length also carries the remainder of `div`, which has eight bits. */
  val lengthBits: Int = log2Up(longestRow + stages + 1) max 8
  val addressBits: Int = log2Up(memoryDigits max modulusDigits)
  val pcBits: Int = log2Up(programWords)
  val smallDigits: Int = digits(Isa.smallBits)

  /** The least time from one pass of a product to its next. */
  val ringCycles: Int =
    (stages * quotient.stageCycles + Isa.timing("ring_turn")) max Isa.timing("shortest_row")

  def digit: UInt = UInt(digitBits bits)
  def length: UInt = UInt(lengthBits bits)
  def address: UInt = UInt(addressBits bits)
}

object CoreParam {
  def fromToml(core: TomlTable): CoreParam = {
    def int(key: String): Int = core.getLong(key).toInt
    val quotient = if (core.getString("quotient") == "direct") "direct" else s"delay${int("delay")}"
    CoreParam(
      int("digit_bits"),
      int("stages"),
      Isa.quotient(quotient),
      int("max_bits"),
      int("read_ports"),
      int("memory_digits"),
      int("modulus_digits"),
      int("program_words"),
      core.getString("primitives") == "ecp5"
    )
  }
}
