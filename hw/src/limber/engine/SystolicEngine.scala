package limber.engine

import limber.family.BlockRam
import limber.{CoreParam, Isa}
import spinal.core._
import spinal.lib._

/** Perin's array: Y and M rest in the elements, a digit in each, and every iteration pumps x and q through them.
  *
  * Cycles are counted from an iteration's `start`. Its quotient is found by cycle 4, and the second element's digit,
  * from which the next quotient follows, stands at cycle 8. So iterations are six cycles apart.
  */
class SystolicEngine(p: CoreParam) extends Engine(p) {
  private val period = Isa.timing("systolic_row")
  require(period == 6 && p.share <= 4, "the loop through the quotient, in which the elements take turns")

  val blocks: Seq[SystolicBlock] = Seq.fill((p.residueDigits + p.share - 1) / p.share)(new SystolicBlock(p))

  val iterations = new Area {
    val start: Bool = Bool()
    val at: Vec[Bool] = History(start, period + 2, init = False)
    val first: Bool = RegNextWhen(feed.start, start)

    // X comes a digit each cycle, and is used a digit each iteration.
    val fed, next = Reg(p.length)
    val writeAt: UInt = fed.andMask(!feed.start)
    when(feed.active)(fed := writeAt + 1)
    when(start)(next := next.andMask(!feed.start) + 1)
    val x: UInt =
      Mux(feed.start, feed.x, BlockRam(p, p.residueDigits + 1, next, feed.active, writeAt, feed.x))

    // The feed has a tick more than the product has iterations.
    val last: Bool = RegNextWhen(!feed.active && next + 1 >= fed, at(2))
    start := feed.start || RegNext(at(period - 1) && !last, False)
  }

  val quotient = new Area {
    val lowestY: UInt = Mux(feed.start, feed.y, RegNextWhen(feed.y, feed.start))
    val constant: UInt = RegNextWhen(quotientConstant, feed.start)
    val s: UInt = blocks(1 / p.share).digit.andMask(!iterations.first)
    val q: UInt = DigitMultiplier.lowHalf(p, constant, DigitMultiplier.lowHalf(p, lowestY, iterations.x) + s)
  }

  val column: Column = Column(p)
  column.y := feed.y
  column.m := feed.m
  column.used := feed.active
  val bus: Column = Delay(column, 2)

  val entry: Wave = Wave(p)
  entry.start := iterations.at(3)
  entry.first := iterations.first
  entry.finishing := iterations.at(3) && iterations.last
  entry.loading := Delay(feed.start, 2, init = False)
  entry.x := Delay(iterations.x, 3)
  entry.q := quotient.q
  entry.carry := 0

  /** An element above the last column, which only gathers carries. */
  val top = new Area {
    private val from = blocks.last.to
    val first: Bool = RegNextWhen(from.first, from.start)
    val sum: UInt = Reg(UInt(p.digitBits + 2 bits))
    when(Delay(from.start, 3, init = False)) {
      sum := from.carry +^ sum.dropLow(p.digitBits).asUInt.andMask(!first)
    }
    val digit: UInt = sum.resize(p.digitBits)
    val result: UInt = digit.andMask(Delay(from.finishing, 4, init = False))
  }

  blocks.zip(entry +: blocks.map(_.to)).foreach { case (block, wave) => block.from := wave }
  blocks.zip(blocks.tail.map(_.digit) :+ top.digit).foreach { case (block, digit) =>
    block.digitAbove := digit
  }
  blocks.foreach(_.bus := bus)

  // The last iteration leaves the second element at cycle 8, and is gathered through one register.
  require(period + Isa.timing("systolic_exit") == 9, "the first digit's cycle")
  val gathered: Seq[UInt] =
    (blocks.map(_.result) :+ top.result).grouped(8).map(near => RegNext(near.reduceBalancedTree(_ | _))).toSeq
  result.digit := gathered.reduceBalancedTree(_ | _)
  result.soon := Delay(entry.finishing, 6 - Isa.timing("result_notice"), init = False)
}
