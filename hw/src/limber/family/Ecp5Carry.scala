package limber.family

import spinal.core._

/** Two bits of the ECP5's carry chain, each of which adds (A and B) to (C and D). */
class Ecp5Carry extends Ecp5Cell("CCU2C") {
  private def table(inputs: Int): Boolean = ((inputs & 3) == 3) != (inputs >> 2 == 3)
  for (bit <- 0 to 1) {
    addGeneric(s"INIT$bit", B((0 until 16).filter(table).map(1 << _).sum, 16 bits))
    addGeneric(s"INJECT1_$bit", "NO")
  }

  val Seq(a, b, c, d) = Seq("A", "B", "C", "D").map(pins(_)(in(Bool()), 2))
  val sum: Seq[Bool] = pins("S")(out(Bool()), 2)
  val CIN: Bool = in(Bool())
  val COUT: Bool = out(Bool())
}

object Ecp5Carry {

  /** Adds two numbers, each only if its flag is set. yosys would spend two more LUTs a bit on the masks. */
  def maskedSum(left: UInt, withLeft: Bool, right: UInt, withRight: Bool): UInt = {
    val width = left.getWidth
    val cells = Seq.fill((width + 1) / 2)(new Ecp5Carry)
    Ecp5Cell.drive(cells.flatMap(_.a), left)
    Ecp5Cell.drive(cells.flatMap(_.c), right)
    cells.flatMap(_.b).foreach(_ := withLeft)
    cells.flatMap(_.d).foreach(_ := withRight)
    cells.zip(False +: cells.map(_.COUT)).foreach { case (cell, carry) => cell.CIN := carry }
    Cat(cells.flatMap(_.sum) :+ cells.last.COUT).asUInt.resize(width + 1)
  }
}
