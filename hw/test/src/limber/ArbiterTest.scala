package limber

import limber.datapath.Row
import limber.datapath.units.{Arbiter, Borrower}
import org.scalatest.funsuite.AnyFunSuite
import spinal.core._
import spinal.core.sim._

import scala.collection.mutable.ArrayBuffer

/** The arbiter with more borrowers than any core has. */
class ArbiterTest extends AnyFunSuite {
  private val p = Simulation.core("fast")
  private val rowKinds = Seq("sha256", "sha512", "reverse")

  /** Reads and writes its `own` address once in each row. */
  private class Marker(own: Int) extends Borrower(p) {
    val begun: Bool = RegNext(io.wanted, False)
    val marks: Bool = io.wanted && !begun
    io.done := RegNext(marks, False)
    io.memory.read.valid := marks
    io.memory.read.payload := own
    io.memory.write.valid := marks
    io.memory.write.to.address := own
    io.memory.write.to.inModulusMemory := False
    io.memory.write.digit := io.memory.digit
  }

  private val kinds = rowKinds.zipWithIndex.map { case (value, own) =>
    new Borrower.Kind(value, "hash_unit") {
      def runs(row: Row): Bool = row.is("hash", value)
      def build(p: CoreParam): Borrower = new Marker(own)
    }
  }

  test("each row reaches only its own unit, and a borrower's waits for the others") {
    Simulation(new Arbiter(p, kinds)).doSim(seed = 1) { arbiter =>
      import arbiter.{clockDomain, io}
      val (hostAddress, digit) = (77, 123)
      Seq(io.rows.open, io.rows.whole, io.others.taken, io.host.read.valid, io.host.write.valid)
        .foreach(_ #= false)
      io.memory.digit #= digit
      clockDomain.forkStimulus(Simulation.period)
      clockDomain.waitSampling(4)

      val seen = ArrayBuffer[String]()
      clockDomain.onSamplings {
        val (read, write) = (io.memory.read, io.memory.write)
        if (io.others.open.toBoolean) seen += "offered"
        if (read.valid.toBoolean) seen += s"read ${read.payload.toInt}"
        if (write.valid.toBoolean) seen += s"wrote ${write.digit.toInt} at ${write.to.address.toInt}"
        if (io.rows.taken.toBoolean) seen += "taken"
      }
      def during(cycles: Int, signals: Bool*): Seq[String] = {
        seen.clear()
        signals.foreach(_ #= true)
        clockDomain.waitSampling(cycles)
        signals.foreach(_ #= false)
        clockDomain.waitSampling(4)
        seen.toSeq
      }
      def stage(value: String): Unit = {
        io.rows.row.word #= Isa.control("hash").put(Isa.control("hash").code(value))
        io.othersIdle #= false
        clockDomain.waitSampling(2)
      }

      for ((value, own) <- rowKinds.zipWithIndex) {
        stage(value)
        assert(during(5, io.rows.open, io.rows.whole).isEmpty)
        val events = during(2, io.rows.open, io.rows.whole, io.othersIdle)
        assert(events == Seq(s"read $own", s"wrote $digit at $own", "taken"))
      }

      stage("none")
      assert(during(1, io.rows.open, io.rows.whole, io.othersIdle) == Seq("offered"))
      assert(during(1, io.others.taken) == Seq("taken"))

      io.host.read.payload #= hostAddress
      assert(during(1, io.host.read.valid) == Seq(s"read $hostAddress"))
      assert(io.host.digit.toInt == digit)
    }
  }
}
