package limber.plain

import limber.port.{PortPart, Request}
import limber.{CoreParam, Field, Isa}
import spinal.core._
import spinal.lib._

/** Starts an entry, aborts it, counts its cycles, and tells the host how it has ended.
  *
  * `entry` is its word of the directory, which comes during the scan.
  */
class Runs(p: CoreParam, request: Request, scan: Scan, run: PlainRun, entry: Bits, hasImage: Bool, wiping: Bool)
    extends PortPart {
  import request._
  private def field(name: String): Field = Isa.field("entry", name)

  val choosing: Bool = allowed && wasWritten("start")
  val asked: Bool = scan.finishing && atRest && wasWritten("start")
  val exists: Bool = !data.dropLow(log2Up(Isa.constant("entry_slots"))).orR && hasImage && field("used").set(entry)

  // The run begins with the cycle that answers the write, so that the bus can count it too.
  val starting: Bool = asked && exists
  run.start.valid := starting
  run.start.payload := field("address").number(entry).resized

  val running: Bool = RegInit(False)
  val aborting: Bool = acting && wasWritten("abort")
  val ending: Bool = running && (run.ending || aborting)
  val ended: Bool = RegNext(ending, False)
  running.setWhen(starting).clearWhen(ending)
  val busy: Bool = running || ended || wiping

  val error = new Area {
    val failed: Bool = RegInit(False)
    val code: UInt = Reg(UInt(Isa.field("error", "code").width bits))
    val address: UInt = Reg(UInt(p.pcBits bits))
    when(running && !failed) {
      failed := run.fails || aborting
      code := Mux(aborting, U(Isa.error("aborted")), Mux(run.isIllegal, U(Isa.error("illegal-instruction")), run.wide))
      address := run.pc
    }
    when(starting)(failed := False)
  }

  val done, interruptEnabled = RegInit(False)
  when(acting && wasWritten("interrupt")) {
    interruptEnabled := data.lsb
    done := False
  }
  when(ended)(done := True)
  when(starting)(done := False)
  val showsDone: Bool = done && !wiping
  val interrupt: Bool = showsDone && interruptEnabled

  val cycles: UInt = Reg(UInt(64 bits)) init 0
  when(running)(cycles := cycles + 1)
  when(starting)(cycles := 0)

  // A run goes on during the scan, so these are read as they were when the access came.
  private def atAccess[T <: Data](value: T): T = RegNextWhen(value, decoding)
  private val counted = atAccess(cycles).asBits
  private val errorBit = laidOut("error", "code" -> error.code, "address" -> error.address)(scan.bit)

  override val guarded: Seq[String] = Seq("start")
  override val refusals: Seq[(String, Bool)] = Seq("no-such-entry" -> (asked && !exists))
  override val readable: Seq[(String, Bits)] = Seq(
    "status" -> laidOut("status", "busy" -> !atRest, "done" -> atAccess(showsDone)),
    "error" -> scan.streamed(atAccess(error.failed && !running) && errorBit),
    "interrupt" -> interruptEnabled.asBits,
    "cycles_low" -> counted(0, 32 bits),
    "cycles_high" -> counted(32, 32 bits)
  )
}
