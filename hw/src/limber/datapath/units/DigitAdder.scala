package limber.datapath.units

import spinal.core._

/** Adds or subtracts two streams of digits, least significant first, and gives each `digit` a cycle later.
  *
  * `entering` is high in the cycle before a row's first digits, and `subtracts` is taken then. `flipsCarry` turns
  * the first carry or borrow on.
  */
class DigitAdder(
    left: UInt,
    right: UInt,
    subtracts: Bool,
    entering: Bool,
    valid: Bool,
    flipsCarry: Bool = False
) extends Area {
  val minus: Bool = RegNextWhen(subtracts, entering)
  val carry: Bool = Reg(Bool())
  val total: UInt = (left +^ Mux(minus, ~right, right)) + (carry ^ flipsCarry).asUInt
  val digit: UInt = RegNext(total.resize(left.getWidth))
  val overflows: Bool = total.msb ^ minus
  when(valid)(carry := total.msb)
  when(entering)(carry := subtracts)
}
