package limber

import limber.engine.SerialEngine
import org.scalatest.funsuite.AnyFunSuite
import spinal.core.sim._

import scala.collection.mutable.ArrayBuffer
import scala.util.Random

/** Montgomery products on the engine alone, against BigInt. */
class SerialEngineTest extends AnyFunSuite {
  private class Bench(p: CoreParam, engine: SerialEngine) {
    private val k = p.digitBits
    private val feed = engine.feed
    private val scaling = p.quotient.extraDigits * k
    private val trace = ArrayBuffer[(Boolean, BigInt)]()

    private def power(bits: Int): BigInt = BigInt(1) << bits
    private def negatedInverse(odd: BigInt, bits: Int): BigInt = (-odd).modInverse(power(bits))
    private def digit(number: BigInt, i: Int): BigInt = if (i < 0) 0 else (number >> (i * k)) % power(k)

    private def tick(): Unit = {
      engine.clockDomain.waitSampling()
      trace += engine.result.soon.toBoolean -> engine.result.digit.toBigInt
    }

    /** Orup's multiple of the modulus, which ends in ones; with a direct quotient, the modulus itself. */
    def scaled(modulus: BigInt): BigInt =
      if (p.direct) modulus else modulus * negatedInverse(modulus, scaling)

    def rest(cycles: Int): Unit = {
      Seq(feed.startIsNext, feed.start, feed.active).foreach(_ #= false)
      Seq(feed.x, feed.y, feed.m).foreach(_ #= 0)
      for (_ <- 0 until cycles) tick()
    }

    def check(x: BigInt, y: BigInt, modulus: BigInt): Unit = {
      val count = p.digits(modulus.bitLength + 2) + p.quotient.extraDigits
      val m = if (p.direct) modulus else (scaled(modulus) + 1) >> scaling
      val rows = count + p.quotient.extraDigits
      val passes = (rows + p.stages - 1) / p.stages
      val padding = passes * p.stages - rows
      val passCycles = (count + 1) max p.ringCycles

      trace.clear()
      engine.quotientConstant #= negatedInverse(modulus, k)
      feed.startIsNext #= true
      tick()
      for (pass <- 0 until passes; cycle <- 0 until passCycles) {
        feed.startIsNext #= cycle == passCycles - 1 && pass < passes - 1
        feed.start #= cycle == 0
        feed.active #= cycle <= count
        feed.firstPass #= pass == 0
        feed.lastPass #= pass == passes - 1
        feed.x #= (if (cycle < p.stages) digit(x, pass * p.stages + cycle - padding) else BigInt(0))
        feed.y #= digit(y, cycle)
        feed.m #= digit(m, cycle)
        tick()
      }
      rest(p.ringCycles + count)

      assert(trace.count(_._1) == 1, "one product gives one notice")
      val digits = trace.drop(trace.indexWhere(_._1) + Isa.timing("result_notice")).take(count).map(_._2)
      val result = digits.foldRight(BigInt(0))((digit, higher) => (higher << k) + digit)
      val clue = s"for $x * $y modulo $modulus"
      assert(((result << (count * k)) - x * y) % modulus == 0, clue)
      assert(result < 2 * scaled(modulus), clue)
    }
  }

  for ((name, digitBits, stages) <- Seq(("direct", 16, 2), ("delay0", 7, 3), ("delay1", 18, 5)))
    test(s"$name: $stages stages of $digitBits bits give bounded Montgomery products") {
      val p = CoreParam(digitBits, stages, Isa.quotient(name), maxBits = 512)
      Simulation(new SerialEngine(p)).doSim(seed = 1) { engine =>
        val random = new Random(1)
        val bench = new Bench(p, engine)
        bench.rest(0)
        engine.clockDomain.forkStimulus(Simulation.period)
        bench.rest(4 * p.ringCycles)

        // These sizes give passes both shorter and longer than the ring, with every amount of padding.
        for (bits <- (2 to 6 * digitBits) ++ Seq(255, 256, 511, 512)) {
          val someModulus = BigInt(bits, random).setBit(bits - 1).setBit(0)
          for (modulus <- Seq(someModulus, (BigInt(1) << bits) - 1)) {
            val bound = 2 * bench.scaled(modulus)
            def residue(): BigInt = BigInt(bound.bitLength + 8, random) % bound
            bench.check(residue(), residue(), modulus)
            bench.check(bound - 1, bound - 1, modulus)
          }
        }
      }
    }
}
