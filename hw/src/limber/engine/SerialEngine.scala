package limber.engine

import limber.{CoreParam, Isa}
import spinal.core._
import spinal.lib._

/** A ring of stages, each one row behind the one before. Between passes the sum waits in a RAM. */
class SerialEngine(p: CoreParam) extends Engine(p) {
  private val delayed = p.quotient == Isa.Delay1

  /** With no delay, a stage needs the sum as it starts, so the rest of the feed waits for the RAM. */
  private val lag = if (p.quotient == Isa.Delay0) 2 else 0
  require(Isa.timing("ring_turn") == 4, "the way back has an exit register, a RAM and its output register")

  val stages: Seq[Stage] = Seq.fill(p.stages)(if (p.direct) new DirectStage(p) else new PipelinedStage(p))
  stages.zip(stages.tail).foreach { case (before, after) => after.from := before.to }

  val sharedQuotient = p.direct generate new Area {
    private val direct = stages.collect { case stage: DirectStage => stage }
    val q: UInt =
      DigitMultiplier(p, True, quotientConstant, direct.map(_.lowDigit).reduce(_ | _), p.digitBits)
    direct.foreach(_.q := q)
  }

  val exit = new Area {
    private val link = stages.last.to

    val s: UInt = RegNext(link.s)
    val sumIsNext: Bool = Delay(link.start, 2 - lag, init = False)
    val q: UInt = RegNextWhen(link.q, link.start)

    // A delayed quotient's last digit is never used: it is the product's lowest.
    result.digit := (if (delayed) Mux(sumIsNext, q, s) else s)
    result.soon := Delay(link.finishing, p.quotient.exitCycles - Isa.timing("result_notice"), init = False)
  }

  val ring = new Area {
    val ram: Mem[UInt] = Mem(p.digit, 1 << log2Up(p.longestRow + 1))
    ram.addAttribute("no_rw_check")

    val writeAt: UInt = Reg(ram.addressType)
    writeAt := (writeAt + 1).andMask(!exit.sumIsNext)
    ram.write(writeAt, exit.s)

    val readAt: UInt = Reg(ram.addressType)
    readAt := (readAt + 1).andMask(!feed.startIsNext)
    val s: UInt = RegNext(ram.readSync(readAt).andMask(RegNext(feed.active && !feed.firstPass)))
  }

  val entry: Link = Link(p)
  entry.start := Delay(feed.start, lag, init = False)
  entry.finishing := feed.start && feed.lastPass
  entry.x := Delay(feed.x, lag)
  entry.y := Delay(feed.y, lag)
  entry.m := Delay(feed.m, lag)
  entry.s := ring.s
  entry.q := exit.q.andMask(!feed.firstPass)
  stages.head.from := entry
}
