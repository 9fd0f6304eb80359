package limber.plain

import limber.family.Lean.Flag
import limber.port.{PortPart, Request}
import limber.{CoreParam, Isa}
import spinal.core._
import spinal.lib._

/** The slots' valid bits. They go round a shift register, and each can be read or changed on its own beat.
  *
  * A loss of many bits is noted, and holds until the next access has seen them all go by.
  */
class Validity(
    p: CoreParam,
    request: Request,
    scan: Scan,
    verdict: Flow[Bool],
    dropsAll: Bool,
    runEnded: Bool
) extends PortPart {
  private val slots = Isa.constant("operand_slots")
  require(slots == 1 << scan.beat.getWidth && Isa.timing("plain_given") == slots, "a beat for each slot")

  val losesAll: Bool = RegInit(True).holds(from = dropsAll, until = scan.finishing)
  val losesInputs: Bool = RegInit(False).holds(from = runEnded, until = scan.finishing && request.atRest)

  /** The bit of the slot whose beat this is. */
  val isValid: Bool = Bool()
  private val isLost = losesAll || (losesInputs && scan.beat < Isa.constant("kept_slots_from"))
  private val isInRom = p.rom.fold(False)(rom => B(rom.constantSlots, slots bits)(scan.beat))
  isValid := (Delay(Mux(verdict.valid, verdict.payload, isValid), slots) && !isLost) || isInRom

  override val readable: Seq[(String, Bits)] = Seq("valid" -> scan.streamed(isValid))
}
