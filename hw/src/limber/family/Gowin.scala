package limber.family

import spinal.core._

/** Gowin's GW2A. nextpnr has no delays for its multipliers, so no path may run through one. */
object Gowin extends Family {
  override val hasSpareRamBits: Boolean = true

  override def multiplier(load: Bool, held: UInt, streamed: UInt): Option[UInt] =
    Option.when(held.getWidth <= GowinMultiplier.bits) {
      val block = new GowinMultiplier().setName("dsp")
      // The cell's registers share one enable, so the held digit waits outside it.
      block.a := Mux(load, held, RegNextWhen(held, load)).resized
      block.b := streamed.resized
      block.CE := True
      Seq(block.SIA, block.SIB).foreach(_ := 0)
      Seq(block.ASIGN, block.BSIGN, block.ASEL, block.BSEL, block.RESET).foreach(_ := False)
      block.DOUT
    }
}

/** The DSP multiplier, with its input and output registers on. */
class GowinMultiplier extends BlackBox {
  setDefinitionName("MULT18X18")
  for (register <- Seq("AREG", "BREG", "OUT_REG")) addGeneric(register, B(1, 1 bits))

  val Seq(a, b) = Seq("A", "B").map(name => in(UInt(GowinMultiplier.bits bits)).setName(name))
  val SIA, SIB = in(UInt(GowinMultiplier.bits bits))
  val ASIGN, BSIGN, ASEL, BSEL, CE, CLK, RESET = in(Bool())
  val DOUT: UInt = out(UInt(2 * GowinMultiplier.bits bits))
  mapCurrentClockDomain(CLK)
}

object GowinMultiplier {
  val bits: Int = 18
}
