package limber.port

import limber.{Isa, Rom}
import spinal.core._
import spinal.lib._

/** Says which inputs and keys hold a value, and whether the outputs do. Nothing else writes those bits. */
class Validity(rom: Option[Rom]) extends PortPart {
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

  // A ROM's constants are always there, and a slot that its image does not use needs no flip-flop.
  private val always = rom.fold(BigInt(0))(_.constantSlots)
  private val (changing, fixed) = (0 until slots).partition(index => rom.forall(_.givenSlots.testBit(index)))
  val validSlots: Bits = Reg(Bits(slots bits)) init always
  for (index <- fixed) validSlots(index) := Bool(always.testBit(index))
  for (index <- changing) {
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
