package limber.plain

import limber.family.Lean.Flag
import limber.port.{PortPart, Request}
import limber.{CoreParam, Isa}
import spinal.core._
import spinal.lib._

/** Erases when a vault would, and what it would, but has no lock.
  *
  * A wipe begins by `resetting` the sequencer and the datapath. That puts the cursor at the start of the modulus
  * memory, from where it runs on through the digit memory.
  */
class Wiper(p: CoreParam, request: Request, cursor: UInt) extends PortPart {
  import request._
  private def commands(name: String): Bool =
    allowed && wasWritten("vault") && Isa.field("vault", name).set(data)

  /** What the port connects: a run has failed, an input is being filled, and a key or a constant has a digit written. */
  val failure, filling, keeping = Bool()

  // No new microcode may find what the old has worked on.
  val dirty: Bool = RegInit(False)
  private val loads = wasWritten("load_address") || (wasWritten("load_data") && Bool(p.rom.isEmpty))
  val wipingAll: Bool = commands("wipe") || (dirty && allowed && loads)
  dirty.holds(from = filling, until = wipingAll)

  val resetting: Bool = RegNext(wipingAll || failure, True)
  val erasing: Bool = RegInit(False).holds(from = resetting, until = cursor === p.memoryDigits - 1)
  val busy: Bool = resetting || erasing

  /** The constants and the keys lie below all else. */
  val keptEnd: UInt = Reg(cloneOf(cursor)) init 0
  val isPastKept: Bool = cursor >= keptEnd
  when(RegNext(keeping, False) && isPastKept)(keptEnd := cursor)
  when(wipingAll)(keptEnd := 0)

  override val guarded: Seq[String] = Seq("vault")
  override val refusals: Seq[(String, Bool)] = Seq("bad-access" -> commands("lock"))
}
