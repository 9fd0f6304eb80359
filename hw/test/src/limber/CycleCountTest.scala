package limber

import limber.plain.CycleCount
import org.scalatest.funsuite.AnyFunSuite
import spinal.core._
import spinal.core.sim._

import scala.util.Random

/** The plain port's counter, with rings so short that the low one carries. */
class CycleCountTest extends AnyFunSuite {
  private val beats = 8

  private class Bench extends Component {
    val counts, clears = in(Bool())
    val beat: UInt = in(UInt(log2Up(beats) bits))
    val count = new CycleCount(beat, counts, clears)
    val low: Bool = out(CombInit(count.low.bit))
    val high: Bool = out(CombInit(count.high.bit))
  }

  test("both halves are whole in the second round that begins after the counting") {
    Simulation(new Bench).doSim(seed = 1) { bench =>
      var beat = 0
      def cycle(counts: Boolean, clears: Boolean = false): Int = {
        bench.counts #= counts
        bench.clears #= clears
        bench.beat #= beat
        bench.clockDomain.waitSampling()
        val bits = (bench.low.toBoolean.toInt + (bench.high.toBoolean.toInt << beats)) << beat
        beat = (beat + 1) % beats
        bits
      }
      bench.clockDomain.forkStimulus(Simulation.period)

      val random = new Random(1)
      for (cycles <- (250 to 262) ++ Seq(0, 1, 8, 511, 512, 4097)) {
        for (_ <- 0 until 2 * beats + random.nextInt(beats)) cycle(counts = false, clears = true)
        for (_ <- 0 until cycles) cycle(counts = true)
        do cycle(counts = false) while (beat != 0)
        val Seq(_, second) = Seq.fill(2)(Seq.fill(beats)(cycle(counts = false)).sum)
        assert(second == cycles)
      }
    }
  }
}
