package limber.engine

import limber.{CoreParam, Isa, Quotient}
import spinal.core._
import spinal.lib._

/** What one stage hands the next. Cycles are counted from `start`, when y and m have their first digits. */
case class Link(p: CoreParam) extends Bundle {
  val start: Bool = Bool()

  /** A pulse that travels with a product's last pass. */
  val finishing: Bool = Bool()
  val x, y, m = p.digit

  /** The running sum: from cycle 2, or from cycle 0 where Orup's quotient has no delay. */
  val s: UInt = p.digit

  /** The quotient digit of the stage before, at cycle 0. */
  val q: UInt = p.digit
}

/** Streams one iteration of a product, for the digit of X that it sees at `start`. */
abstract class Stage(p: CoreParam) extends Component {
  val from: Link = in(Link(p))
  val to: Link = out(Link(p))

  private val cycles = p.stageCycles

  // A reset that had to reach every stage of a long ring would limit the clock, so stray pulses run out
  // instead. Direct stages cannot allow that, as they share a multiplier.
  private def cleared: Bool = if (p.direct) False else null
  val startAt: Vec[Bool] = History(from.start, (cycles max 8) + 1, init = cleared)
  to.start := startAt(cycles)
  to.finishing := Delay(from.finishing, cycles, init = cleared)
  to.y := Delay(from.y, cycles)

  // X gains a cycle on the iteration at each stage, so that the next stage finds the next digit at its start.
  to.x := Delay(from.x, cycles - 1)

  /** Turns a stream of wide terms, the first at cycle `firstAt`, into the digits of their sum a cycle later. */
  protected def accumulate(terms: UInt, firstAt: Int): UInt = {
    val sum = Reg(UInt(terms.getWidth bits))
    sum := terms + sum.dropLow(p.digitBits).asUInt
    // The last iteration leaves no carry, but what stands here at power-up must not count either.
    when(startAt(firstAt - 1))(sum(sum.high downto p.digitBits) := 0)
    sum.resize(p.digitBits)
  }
}

/** A stage's `start`, x and y, four cycles before it has them, from the stages before it. */
case class Lookahead(p: CoreParam) extends Bundle {
  val start: Bool = Bool()
  val x, y = p.digit
}

object Lookahead {
  val cycles: Int = LogicMultiplier.cycles - 2

  /** Y takes two cycles through a stage with a delayed quotient, and X one. */
  val yStages: Int = cycles / 2
  val xStages: Int = cycles
}

/** Orup's iteration: S ← S / 2^k + x·Y + q·M, where q is the low digit of this iteration's S or the last one's.
  *
  * x·Y does not wait for a quotient, so `inLogic` it can start early, on a slow multiplier.
  */
class PipelinedStage(p: CoreParam, inLogic: Boolean) extends Stage(p) {
  val ahead: Lookahead = inLogic generate in(Lookahead(p))

  private val delayed = p.quotient == Quotient.Delay1
  private val multiplying = DigitMultiplier.cycles(p)
  val q: UInt = if (delayed) from.q else from.s
  val s: UInt = (if (delayed) from.s else Delay(from.s, multiplying)).andMask(!startAt(multiplying))

  // Two stages with one DSP each share a slice, which has only one load signal. So they hold q outside it.
  val products: UInt = RegNext(
    if (inLogic)
      LogicMultiplier(p, ahead.start, ahead.x, ahead.y) +^
        DigitMultiplier(p, True, Mux(from.start, q, RegNextWhen(q, from.start)), from.m)
    else DigitMultiplier(p, from.start, from.x, from.y) +^ DigitMultiplier(p, from.start, q, from.m)
  )
  private val extra = if (p.deepStages) Isa.timing("deep_sum") else 0
  to.s := accumulate(Delay(products + s, extra), multiplying + 1 + extra)
  to.q := from.s
  to.m := Delay(from.m, p.stageCycles)
}

/** Orup's iteration with no delay, in fewer LUTs and for a lower clock.
  *
  * A product of two digits has room for the sum's digit or for the carry, so each DSP block adds one of them.
  */
class LeanStage(p: CoreParam) extends Stage(p) {
  val sum: UInt = Reg(UInt(2 * p.digitBits + 1 bits))
  val s: UInt = RegNext(from.s.andMask(!from.start))
  val carry: UInt = sum(sum.high downto p.digitBits)
  sum := (DigitMultiplier(p, from.start, from.x, from.y) + s) +^
    (DigitMultiplier(p, from.start, from.s, from.m) + carry)
  when(startAt(1))(sum(sum.high downto p.digitBits) := 0)

  to.s := RegNext(sum.resize(p.digitBits))
  to.q := from.s
  to.m := Delay(from.m, p.stageCycles)
}

/** The textbook iteration: S ← (S + x·Y + q·M) / 2^k. It asks for q at cycle 3, and has it at cycle 5. */
class DirectStage(p: CoreParam) extends Stage(p) {
  val lowDigit: UInt = out(p.digit)
  val q: UInt = in(p.digit)

  val partial: UInt = accumulate(DigitMultiplier(p, from.start, from.x, from.y) + from.s, 2)
  lowDigit := partial.andMask(startAt(3))

  val m: UInt = Delay(from.m, 5)
  val sum: UInt = accumulate(DigitMultiplier(p, startAt(5), q, m) + Delay(partial, 4), 7)

  // The dropped digit is zero in a Montgomery product, but not in an integer product, where M is zero.
  to.s := sum.andMask(!startAt(8))
  to.q := 0
  to.m := Delay(m, p.stageCycles - 5)
}
