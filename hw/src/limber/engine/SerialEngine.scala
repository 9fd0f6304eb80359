package limber.engine

import limber.family.BlockRam
import limber.{CoreParam, Isa, Quotient}
import spinal.core._
import spinal.lib._

/** A ring of stages, each one iteration behind the one before. Between passes the sum waits in a RAM. */
class SerialEngine(p: CoreParam) extends Engine(p) {
  private val delayed = p.quotient == Quotient.Delay1

  /** The cycle of a pass in which a stage takes the sum's first digit. */
  private val sumAt = if (p.quotient == Quotient.Delay0) 0 else 2
  require(Isa.timing("ring_turn") == 4, "the way back is a write, a read of two cycles, and a mask")

  val stages: Seq[Stage] = Seq.fill(p.stages)(if (p.direct) new DirectStage(p) else new PipelinedStage(p))
  stages.zip(stages.tail).foreach { case (before, after) => after.from := before.to }

  val sharedQuotient = p.direct generate new Area {
    private val direct = stages.collect { case stage: DirectStage => stage }
    val q: UInt =
      DigitMultiplier.lowHalf(p, quotientConstant, direct.map(_.lowDigit).reduce(_ | _))
    direct.foreach(_.q := q)
  }

  val exit = new Area {
    val link: Link = stages.last.to

    val s: UInt = RegNext(link.s)
    val sumIsNext: Bool = Delay(link.start, sumAt, init = False)
    val q: UInt = RegNextWhen(link.q, link.start)

    // A delayed quotient's last digit is never used: it is the product's lowest.
    result.digit := (if (delayed) Mux(sumIsNext, q, s) else s)
    val finishing: Bool =
      Delay(
        stages.last.from.finishing,
        p.stageCycles + p.exitCycles - Isa.timing("result_notice") - 1,
        init = False
      )
    val flushed: Bool = if (p.direct) True else Timeout(p.stages * p.stageCycles).state
    result.soon := RegNext(finishing && flushed, False)
  }

  val ring = new Area {
    private val words = 1 << log2Up(p.longestRow + 1)

    val following, readAt = Reg(UInt(log2Up(words) bits))
    val writeAt: UInt = following.andMask(!exit.sumIsNext)
    following := writeAt + 1
    readAt := (readAt + 1).andMask(!Delay(feed.startAhead, sumAt, init = False))

    val stored: UInt = BlockRam(p, words, readAt, True, writeAt, exit.link.s)
    val s: UInt = RegNext(stored.andMask(Delay(feed.resumingAhead, EngineFeed.notice + sumAt - 1)))
  }

  val entry: Link = Link(p)
  entry.start := feed.start
  entry.finishing := feed.start && feed.lastPass
  entry.x := feed.x
  entry.y := feed.y
  entry.m := feed.m
  entry.s := ring.s
  entry.q := exit.q.andMask(!feed.firstPass)
  stages.head.from := entry
}
