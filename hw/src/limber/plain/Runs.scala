package limber.plain

import limber.family.Lean.Flag
import limber.port.{PortPart, Request}
import limber.{CoreParam, Field, Isa}
import spinal.core._
import spinal.lib._

/** Starts an entry, aborts it, counts its cycles, and tells the host how it has ended.
  *
  * `entry` is its word of the directory, which comes during the scan.
  */
class Runs(
    p: CoreParam,
    request: Request,
    scan: Scan,
    run: PlainRun,
    entry: Bits,
    hasImage: Bool,
    wiping: Bool
) extends PortPart {
  import request._
  private def field(name: String): Field = Isa.field("entry", name)

  val choosing: Bool = allowed && wasWritten("start")
  private val wasStart = atRest && wasWritten("start")
  val asked: Bool = scan.finishing && wasStart
  val exists: Bool =
    !data.dropLow(log2Up(Isa.constant("entry_slots"))).orR && hasImage && field("used").set(entry)

  // The run begins with the cycle that answers the write, so that the bus can count it too.
  val starting: Bool = asked && exists
  run.start.valid := starting
  run.start.payload := field("address").number(entry).resized

  val running: Bool = RegInit(False)
  val aborting: Bool = acting && wasWritten("abort")
  val ending: Bool = running && (run.ending || aborting)
  val ended: Bool = RegNext(ending, False)
  running.holds(from = starting, until = ending)
  val busy: Bool = running || ended || wiping

  val error = new Area {
    val failed: Bool = RegInit(False)
    val code: UInt = Reg(UInt(Isa.field("error", "code").width bits))
    val address: UInt = Reg(UInt(p.pcBits bits))
    failed.holds(from = running && (run.fails || aborting), until = starting)

    // Both follow the run until it fails.
    when(!failed) {
      code := run.wide
      address := run.pc
      when(aborting || run.isIllegal) {
        code := Mux(aborting, U(Isa.error("aborted")), U(Isa.error("illegal-instruction"))).resized
      }
    }
  }

  private val enabling = acting && wasWritten("interrupt")
  val interruptEnabled: Bool = RegNextWhen(data.lsb, enabling, False)
  val done: Bool = RegInit(False).holds(from = ended, until = enabling || starting)
  val showsDone: Bool = done && !wiping
  val interrupt: Bool = showsDone && interruptEnabled

  // A reset clears the count, and so does the scan of a start that will succeed.
  val clearing: Bool =
    RegInit(True).holds(from = scan.ready && scan.isLastBeat && wasStart && exists, until = scan.finishing)
  val cycles = new CycleCount(scan.beat, running, clearing)

  // A run goes on during the scan, so these are read as they were when the access came.
  private def atAccess[T <: Data](value: T): T = RegNextWhen(value, decoding)
  private val errorBit = scan.picked(
    laidOut("error", "code" -> error.code, "address" -> error.address)
      .resize(Isa.field("error", "address").at + p.pcBits)
  )

  override val guarded: Seq[String] = Seq("start")
  override val refusals: Seq[(String, Bool)] = Seq("no-such-entry" -> (asked && !exists))
  override val readable: Seq[(String, Bits)] = Seq(
    "status" -> laidOut("status", "busy" -> !atRest, "done" -> atAccess(showsDone)),
    "error" -> scan.streamed(atAccess(error.failed && !running) && errorBit),
    "interrupt" -> interruptEnabled.asBits,
    "cycles_low" -> scan.streamed(cycles.low.bit),
    "cycles_high" -> scan.streamed(cycles.high.bit)
  )
}
