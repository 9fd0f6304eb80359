package limber

import limber.ecp5.Ecp5Multiplier
import org.tomlj.TomlTable
import spinal.core._

import scala.jdk.CollectionConverters._

/** The control words after the directory, and the CRC-32 by which a driver knows them. */
case class Routines(words: Seq[BigInt], checksum: BigInt)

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
    ecp5: Boolean = false,
    engine: String = "serial",
    karatsuba: Boolean = false,
    share: Int = 1,
    longestShift: Int = 3,
    hardwired: Option[Routines] = None,
    vault: Boolean = false
) {
  def digits(bits: Int): Int = (bits + digitBits - 1) / digitBits

  val direct: Boolean = quotient == Isa.Direct
  val singlePort: Boolean = readPorts == 1

  /** Whether a product streams through the engine in passes. Other engines hold whole operands. */
  val ring: Boolean = engine == "serial"

  /** How often Karatsuba's method halves a digit, with a bit for the halves' sum, until it fits a DSP. */
  val halvings: Int =
    if (karatsuba)
      Iterator.iterate(digitBits)(bits => (bits + 1) / 2 + 1).indexWhere(_ <= Ecp5Multiplier.bits)
    else 0
  val stageCycles: Int = quotient.stageCycles + halvings * Isa.timing("halving")

  require(stages >= 1, s"stages = $stages: the engine needs at least one")
  require(readPorts == 2 || (ring && stages == 1), "one read port feeds only one stage")
  require(ring || (direct && stages == 1), s"the $engine engine has no stages, and a direct quotient")
  require(!karatsuba || quotient == Isa.Delay0, "only a quotient with no delay can wait for Karatsuba")

  val residueDigits: Int = digits(maxBits + 2) + quotient.extraDigits

  /** The longest row is an integer product of two full registers. */
  val longestRow: Int = 2 * digits(maxBits + 2) + 4

  /** A length also carries the remainder of `div`, which has eight bits. */
  val lengthBits: Int = log2Up(longestRow + stages + 1) max 8
  val addressBits: Int = log2Up(memoryDigits max modulusDigits)
  val pcBits: Int = log2Up(programWords)
  val smallDigits: Int = digits(Isa.smallBits)

  /** The least time from one pass of a product to its next. */
  val ringCycles: Int = (stages * stageCycles + Isa.timing("ring_turn")) max Isa.timing("shortest_row")

  /** For a register outside the memories that holds on to a number: a vault's wipe resets it. */
  def forgotten[T <: Data](register: T): T = if (vault) register.init(register.getZero) else register

  def digit: UInt = UInt(digitBits bits)
  def length: UInt = UInt(lengthBits bits)
  def address: UInt = UInt(addressBits bits)
}

object CoreParam {
  def fromToml(core: TomlTable): CoreParam = {
    def int(key: String): Int = core.getLong(key).toInt
    val quotient = if (core.getString("quotient") == "direct") "direct" else s"delay${int("delay")}"
    val hardwired = Option(core.getTable("routines")).map { routines =>
      val words = routines.getArray("words").toList.asScala.map(word => BigInt(word.toString))
      Routines(words.toSeq, BigInt(routines.getLong("checksum")))
    }
    CoreParam(
      int("digit_bits"),
      int("stages"),
      Isa.quotient(quotient),
      int("max_bits"),
      int("read_ports"),
      int("memory_digits"),
      int("modulus_digits"),
      int("program_words"),
      core.getString("primitives") == "ecp5",
      core.getString("engine"),
      core.getString("multiplier") == "karatsuba",
      int("share"),
      int("longest_shift"),
      hardwired,
      core.getBoolean("vault")
    )
  }
}
