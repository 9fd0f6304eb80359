package limber.host

import limber.Isa
import spinal.core._
import spinal.lib._

/** What a vault adds to the host's port: the lock, the abort that cannot be ignored, and when to wipe. */
class Vault(port: HostPort) extends Area {
  import port.{access, allowed, ended, gearbox, io, operand, wiper, writes}

  private def is(register: String): Bool = access.address === Isa.register(register)
  private def commands(name: String): Bool = Isa.field("vault", name).set(access.data)
  private val isKept = operand.slot >= Isa.constant("kept_slots_from")

  val locked: Bool = RegInit(False)
  port.frozen := locked && access.write &&
    (is("load_address") || is("load_data") || (is("size") && isKept) || (is("vault") && commands("wipe")))
  when(port.acting && port.atRest && port.frozen)(port.refuse("locked"))
  when(allowed && writes("vault") && commands("lock")) {
    locked := True
    operand.close()
  }

  // The wipe resets the sequencer, so how the run ended is kept here.
  val aborting: Bool = RegNext(io.run.abort, False)
  val aborted: Bool = RegNext(aborting, False)
  ended.removeAssignments() := (io.run.ending || aborting) && port.running && !ended
  val errorCode: UInt = RegNextWhen(Mux(aborted, U(Isa.error("aborted")), io.run.errorCode), ended, U(0))
  val errorAddress: UInt = RegNextWhen(io.run.errorAddress.andMask(!aborted), ended, U(0))

  // No new microcode may find what the old has worked on.
  val dirty: Bool = RegInit(False) setWhen (operand.opening)
  val loading: Bool = dirty && (writes("load_address") || writes("load_data"))
  val wipingAll: Bool = RegNext(allowed && (loading || (writes("vault") && commands("wipe"))), False)
  when(wipingAll) {
    dirty := False
    port.validSlots := 0
  }

  wiper.io.start.valid := wipingAll || (ended && (aborted || io.run.errorCode =/= 0))
  wiper.io.start.payload := wipingAll
  wiper.io.validSlots := port.validSlots
  wiper.io.kept.valid := gearbox.io.memory.write.valid && isKept
  wiper.io.kept.payload := gearbox.io.memory.write.to.address
  io.resetting := wiper.io.resetting
  when(wiper.io.busy) {
    operand.close()
    port.outputsStand := False
    io.digits.write := wiper.io.digit
    io.sizes.slot := wiper.io.register
    io.sizes.write.valid := wiper.io.clearRegister
    io.sizes.write.payload := 0
  }
}
