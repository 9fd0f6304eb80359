package limber.control

import limber.datapath.Register
import limber.family.BlockRam
import limber.{CoreParam, Isa}
import spinal.core._
import spinal.lib._

/** The sequencer's registers, and which of them an operand names.
  *
  * They have one read port. An instruction reads its first operand while it is `decoding`, straight from the word that
  * was `fetched`, and its second a cycle later. In other cycles the port is the stager's, and between runs the host's.
  */
class RegisterFile(
    p: CoreParam,
    running: Bool,
    decoding: Bool,
    fetched: Fetched,
    instruction: Bits,
    stagerReads: UInt,
    sizes: SizeAccess
) extends Area {
  private def early(name: String): UInt = Isa.instruction(name).number(fetched.word)
  private def field(name: String): UInt = Isa.instruction(name).number(instruction)

  /** The sequencer drives these three. The `result` goes to register `d`. */
  val context: UInt = Reg(UInt(5 bits))
  val index: UInt = p.clearedByWipe(Reg(UInt(8 bits)))
  val result: Flow[Register] = Flow(Register(p))

  private def locate(operand: UInt, addressing: Addressing): UInt =
    Mux(addressing.indexed, index, operand | (context << 3).andMask(addressing.inContext))
  private def locate(operand: UInt): UInt = locate(operand, Addressing.of(operand))

  val sizeRegister: UInt = ~sizes.slot.resize(8)
  val d: UInt = RegNext(Mux(running, locate(field("d")), sizeRegister))
  val a: UInt = RegNext(locate(field("a")))
  val b: UInt = RegNext(locate(field("b")))

  // Only the first read must be located in its own cycle; the later ones have a cycle to spare.
  val first: UInt = locate(Mux(fetched.testsD, early("d"), early("a")), fetched.firstAddressing)
  val later: UInt = RegNext(Mux(decoding, locate(early("b")), Mux(running, stagerReads, sizeRegister)))

  val size: Register = Register(p)
  size.value := sizes.write.payload
  size.length := 0
  val write: Bool = result.valid || sizes.write.valid
  val written: Register = Mux(running, result.payload, size)
  val read: Register = BlockRam(p, Isa.constant("registers"), Mux(decoding, first, later), write, d, written)
  sizes.size := read.value
}
