package limber.port

import limber.control.RunError
import limber.{CoreParam, Isa}
import spinal.core._
import spinal.lib._

/** What a vault sees of the host's port. */
case class PortState(p: CoreParam) extends Bundle {

  /** The last access. It is `acting` for one cycle, and `atRest` if it found the core idle. */
  val access: Access = Access()
  val acting, atRest = Bool()

  /** The selected operand, a pulse when it is opened as an input, and where its digits are written. */
  val slot: UInt = UInt(log2Up(Isa.constant("operand_slots")) bits)
  val opening: Bool = Bool()
  val writing: Flow[UInt] = Flow(p.address)
  val validSlots: Bits = Bits(Isa.constant("operand_slots") bits)

  /** The run, as the sequencer reports it, and the host's request to stop it. */
  val running, ending, abort = Bool()
  val error: RunError = RunError(p)
}

/** The lock, the abort that cannot be ignored, and when to wipe. */
class Vault(p: CoreParam) extends Component {
  val io = new Bundle {
    val port: PortState = in(PortState(p))

    /** The access would change what the lock protects, so the port must refuse it. */
    val frozen: Bool = out(Bool())

    /** `locking` is a pulse, and `locked` follows until reset. */
    val locking, locked = out(Bool())

    /** A pulse in place of `locking`, where the lock would not guard the secrets of the image in ROM. */
    val refusesLock: Bool = p.rom.exists(_.forbidsLock) generate out(Bool())

    /** A pulse when a run has ended, by itself or by an abort. A wipe resets the sequencer, so `error` keeps how. */
    val ended: Bool = out(Bool())
    val error: RunError = out(RunError(p))

    /** With `ended`, whether it was by an abort. */
    val aborted: Bool = out(Bool())

    /** A pulse when a wipe begins that takes the key and the constants too. */
    val wipingAll: Bool = out(Bool())
    val wipe: Wipe = out(Wipe(p))
  }

  private val port = io.port
  private def is(register: String): Bool = port.access.address === Isa.register(register)

  /** This test is a register, and so holds once the access is `acting`. */
  private def wasWritten(register: String): Bool = port.access.write && RegNext(is(register))
  private def commands(name: String): Bool = Isa.field("vault", name).set(port.access.data)
  val isKept: Bool = port.slot >= Isa.constant("kept_slots_from")

  val locked: Bool = RegInit(False) setWhen (io.locking)
  val frozen: Bool = RegNext(
    locked && port.access.write &&
      (is("load_address") || is("load_data") || (is("size") && isKept) || (is("vault") && commands("wipe")))
  )
  val allowed: Bool = port.acting && port.atRest && !frozen
  private val asksForLock = allowed && wasWritten("vault") && commands("lock")
  private val forbidsLock = p.rom.exists(_.forbidsLock)
  io.locking := (if (forbidsLock) False else asksForLock)
  if (forbidsLock) io.refusesLock := asksForLock
  io.locked := locked
  io.frozen := frozen

  val aborting: Bool = RegNext(port.abort, False)
  val aborted: Bool = RegNext(aborting, False)
  val ended: Bool = Reg(Bool())
  ended := (port.ending || aborting) && port.running && !ended
  io.ended := ended
  io.aborted := aborted
  io.error.code := RegNextWhen(Mux(aborted, U(Isa.error("aborted")), port.error.code), ended, U(0))
  io.error.address := RegNextWhen(port.error.address.andMask(!aborted), ended, U(0))

  // No new microcode may find what the old has worked on.
  val dirty: Bool = RegInit(False) setWhen (port.opening)
  val loading: Bool =
    dirty && ("load_address" +: Option.when(p.rom.isEmpty)("load_data").toSeq).map(wasWritten).orR
  val wipingAll: Bool = RegNext(allowed && (loading || (wasWritten("vault") && commands("wipe"))), False)
  when(wipingAll)(dirty := False)
  io.wipingAll := wipingAll

  val wiper = new Wiper(p)
  wiper.io.start.valid := wipingAll || (ended && (aborted || RegNext(port.error.code =/= 0)))
  wiper.io.start.payload := wipingAll
  wiper.io.validSlots := p.rom.fold(port.validSlots)(rom =>
    port.validSlots & B(rom.givenSlots, port.validSlots.getWidth bits)
  )
  wiper.io.kept << port.writing.takeWhen(isKept)
  io.wipe := wiper.io.wipe
}
