package limber.engine

import limber.{CoreParam, Isa}
import spinal.core._
import spinal.lib._

/** What travels up the array with an iteration. Cycles are counted from `start`, when x meets the block's first digit. */
case class Wave(p: CoreParam) extends Bundle {
  val start: Bool = Bool()

  /** With `start`: the product's first, and its last as long as the digits so far are part of it. */
  val first, finishing = Bool()

  /** A pulse for when the block's first digits of Y and M are on the bus. */
  val loading: Bool = Bool()

  /** At cycle 0, at cycle 1, and at cycle 3. */
  val x, q = p.digit
  val carry: UInt = UInt(p.digitBits + 1 bits)
}

/** One position of Y and M, and whether the product reaches that far. */
case class Column(p: CoreParam) extends Bundle {
  val y, m = p.digit
  val used: Bool = Bool()
}

/** `share` elements, each with its column. They take turns on two multipliers and one adder, a cycle each. */
class SystolicBlock(p: CoreParam) extends Component {
  val from: Wave = in(Wave(p))
  val to: Wave = out(Wave(p))
  val bus: Column = in(Column(p))

  /** Each element's digit of the sum, from cycle 4. It belongs to the element below in the next iteration. */
  val digit: UInt = out(p.digit)
  val digitAbove: UInt = in(p.digit)

  /** `digit` in the last iteration, and otherwise zero. */
  val result: UInt = out(p.digit)

  private val at = History(from.start, p.share + 5, init = False).toSeq
  private val loading = History(from.loading, p.share + 1, init = False).toSeq
  val columns: Seq[Column] = loading.init.map(load => p.clearedByWipe(RegNextWhen(bus, load)))
  val first: Bool = RegNextWhen(from.first, from.start)

  private def times(factor: UInt, column: Column => UInt, cycle: Int): UInt =
    if (p.share == 1) DigitMultiplier(p, True, factor, column(columns.head))
    else
      DigitMultiplier(
        p,
        at(cycle),
        factor,
        MuxOH.or(Cat(at.slice(cycle, cycle + p.share)), columns.map(column))
      )

  // The digit from above is there at cycle 5, and is due at cycle 2 of the next iteration.
  val above: UInt = if (p.share == 1) digitAbove else Mux(at(p.share + 4), digitAbove, digit)
  val s: UInt = RegNext(Delay(above, Isa.timing("systolic_row") - 4).andMask(!first))
  val partial: UInt = RegNext(times(from.x, _.y, 0) + s)

  val sum: UInt = Reg(UInt(2 * p.digitBits + 1 bits))
  val carry: UInt = if (p.share == 1) from.carry else Mux(at(3), from.carry, to.carry)
  sum := (partial +^ times(from.q, _.m, 1)) + carry
  digit := sum.resized

  val finishing: Seq[Bool] =
    columns.scanLeft(from.finishing)((before, column) => RegNext(before && column.used, False)).tail
  result := digit.andMask(Delay(finishing.orR, 3, init = False))

  to.start := at(p.share)
  to.first := first
  to.finishing := finishing.last
  to.loading := loading.last
  to.x := RegNextWhen(from.x, at(0))
  to.q := RegNextWhen(from.q, at(1))
  to.carry := sum.dropLow(p.digitBits).asUInt
}
