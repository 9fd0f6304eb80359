package limber.datapath

import limber.Isa
import spinal.core._

/** Says when an adder has written all its digits: `linear_drain` cycles after it was last `busy`. */
class Drain(busy: Bool) extends Area {
  private val cycles = Isa.timing("linear_drain")
  val timer: UInt = Reg(UInt(log2Up(cycles) bits)) init 0
  val quiet: Bool = RegInit(True)
  when(!quiet)(timer := timer - 1)
  when(timer === 1)(quiet := True)
  when(busy) {
    timer := cycles - 1
    quiet := False
  }
}
