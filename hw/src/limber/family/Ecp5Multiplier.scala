package limber.family

import limber.family.Ecp5Cell.drive
import spinal.core._

/** The ECP5's DSP multiplier, unsigned, with its input and output registers on. Only A's has an enable. */
class Ecp5Multiplier extends Ecp5Cell("MULT18X18D") {
  for (register <- Seq("INPUTA", "INPUTB", "OUTPUT")) addGeneric(s"REG_${register}_CLK", "CLK0")
  addGeneric("REG_INPUTA_CE", "CE1")

  val a: Seq[Bool] = pins("A")(in(Bool()), Ecp5Multiplier.bits)
  val b: Seq[Bool] = pins("B")(in(Bool()), Ecp5Multiplier.bits)
  val c: Seq[Bool] = pins("C")(in(Bool()), Ecp5Multiplier.bits)
  val product: Seq[Bool] = pins("P")(out(Bool()), 2 * Ecp5Multiplier.bits)
  val CLK0, CE0, CE1, RST0, SIGNEDA, SIGNEDB, SOURCEA, SOURCEB = in(Bool())
  mapCurrentClockDomain(CLK0)
}

object Ecp5Multiplier {
  val bits: Int = 18

  def apply(load: Bool, held: UInt, streamed: UInt): UInt = {
    val block = new Ecp5Multiplier().setName("dsp")
    drive(block.a, held)
    drive(block.b, streamed)
    block.CE0 := True
    block.CE1 := load
    (block.c ++ Seq(block.RST0, block.SIGNEDA, block.SIGNEDB, block.SOURCEA, block.SOURCEB))
      .foreach(_ := False)
    Cat(block.product).asUInt
  }
}
