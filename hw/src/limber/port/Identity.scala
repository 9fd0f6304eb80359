package limber.port

import limber.{CoreParam, Isa}
import spinal.core._

/** The constants by which a host knows what core this is. */
class Identity(p: CoreParam) extends PortPart {
  private val memory =
    Isa.field("memory", "digits").put(p.memoryDigits) +
      Isa.field("memory", "modulus_digits").put(p.modulusDigits)

  override def readable: Seq[(String, Bits)] = Seq(
    "magic" -> B(Isa.constant("core_magic")),
    "version" -> B(Isa.constant("isa_version")),
    "shape" -> B(p.shape, 32 bits),
    "max_bits" -> B(p.maxBits),
    "memory" -> B(memory, 32 bits),
    "program_words" -> B(p.programWords),
    "routines" -> B(p.hardwired.fold(BigInt(0))(_.checksum), 32 bits)
  ) ++ Option.when(p.features != 0)("features" -> B(p.features, 32 bits))
}
