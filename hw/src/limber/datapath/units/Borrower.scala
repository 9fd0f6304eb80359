package limber.datapath.units

import limber.CoreParam
import limber.datapath.{DigitAccess, DigitMemory, Row}
import spinal.core._
import spinal.lib._

/** A unit that runs each of its rows alone, and borrows the digit memory meanwhile.
  *
  * It may use the memory only from `wanted` until `done`. Its last write is at least a cycle before that.
  */
abstract class Borrower(p: CoreParam) extends Component {
  val io = new Bundle {

    /** The row, which stays until the pulse `done`. It is `wanted` once the other units are idle. */
    val row: Row = in(Row(p))
    val wanted: Bool = in(Bool())
    val done: Bool = out(Bool())
    val memory: DigitAccess = master(DigitAccess(p))
  }
}

object Borrower {

  /** From its read to the digit. The arbiter takes one cycle. */
  val readCycles: Int = DigitMemory.readCycles + 1

  /** A borrower's companion object: its `name` in the Verilog, and the `feature` of the cores that have it. */
  abstract class Kind(val name: String, val feature: String) {

    /** Whether the row is this unit's. Only its control word is there yet. */
    def runs(row: Row): Bool
    def build(p: CoreParam): Borrower
  }
}
