package limber.port

import limber.Isa
import spinal.core._
import spinal.lib._

/** Says which inputs and keys hold a value, and whether the outputs do. Nothing else writes those bits. */
class Validity extends PortPart {
  private val (slots, keptFrom) = (Isa.constant("operand_slots"), Isa.constant("kept_slots_from"))

  /** What changes them, which the port connects. */
  val causes = new Bundle {
    val wiping, wipingAll, imageChanges, starting = Bool()

    /** A run has `ended`, and its entry `keeps` these keys. */
    val ended, succeeded = Bool()
    val keeps: Bits = Bits(Isa.field("entry", "keeps").width bits)

    /** The host is `replacing` the input in this `slot`, and the `verdict` says whether that now is whole. */
    val replacing: Bool = Bool()
    val slot: UInt = UInt(log2Up(slots) bits)
    val verdict: Flow[Bool] = Flow(Bool())
  }
  import causes._

  val validSlots: Bits = Reg(Bits(slots bits)) init 0
  for (index <- 0 until slots) {
    // A run uses up its inputs. The keys that it writes become valid together, or are lost if it has failed.
    val isInput = index < keptFrom
    val isSettledByRun = if (isInput) True else keeps.resize(slots - keptFrom)(index - keptFrom)

    when(wipingAll)(validSlots(index) := False)
      .elsewhen(ended && isSettledByRun)(validSlots(index) := (if (isInput) False else succeeded))
      .elsewhen(imageChanges)(validSlots(index) := False)
      .elsewhen(verdict.valid && slot === index)(validSlots(index) := verdict.payload)
  }

  /** The last run ended without an error, and nothing has been written since. */
  val outputsStand: Bool = RegInit(False)
  when(wiping || starting)(outputsStand := False)
    .elsewhen(ended)(outputsStand := succeeded)
    .elsewhen(imageChanges || replacing)(outputsStand := False)

  override val readable: Seq[(String, Bits)] = Seq("valid" -> validSlots)
}
