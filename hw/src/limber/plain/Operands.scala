package limber.plain

import limber.datapath.DigitMemory
import limber.family.Lean
import limber.family.Lean.Flag
import limber.port.{PortPart, Request}
import limber.{CoreParam, Field, Isa}
import spinal.core._
import spinal.lib._

/** Moves one operand at a time, between the steps of the scan and the digits at the cursor.
  *
  * The slot's `description` and its `size` stay in their RAMs, whose outputs stand between runs.
  */
class Operands(p: CoreParam, request: Request, scan: Scan, description: Bits, size: UInt) extends PortPart {
  import request._
  private val slots = Isa.constant("operand_slots")
  private def field(name: String): Field = Isa.field("operand", name)

  /** What the port connects. */
  val hasImage, outputsStand, deselecting, wiping = Bool()
  val stored: UInt = p.digit

  /** `start` leaves its entry's number here too. */
  val slot: UInt = Reg(UInt(log2Up(slots) bits)) init 0
  val selected, opened = RegInit(False)
  val isInput: Bool = selected && field("kind").is(description, "input")
  val isReadable: Bool = selected && field("kind").is(description, "output") && outputsStand

  val moved: UInt = Reg(UInt(Isa.smallBits bits))
  val exhausted: Bool = moved === size
  val isFilling: Bool = opened && !exhausted

  val selecting: Bool = allowed && wasWritten("select")
  val sizing: Bool = allowed && wasWritten("size")
  val putting: Bool = allowed && wasWritten("data")
  val getting: Bool = allowed && wasRead("data")

  /** An input loses its old value, even if its new size turns out not to fit. */
  val replacing: Bool = sizing && isInput

  when(selecting || (allowed && wasWritten("start")))(slot := data.asUInt.resized)
  selected.holds(
    from = selecting && data.dropLow(slot.getWidth) === 0 && hasImage,
    until = selecting || deselecting
  )

  // What the access does during its scan.
  private def throughAccess(condition: Bool): Bool =
    RegInit(False).holds(from = condition, until = scan.finishing)
  val rewinds: Bool = throughAccess(selecting || replacing)
  val puts: Bool = throughAccess(putting && isFilling)
  val gets: Bool = throughAccess(getting && isReadable)

  val gearbox = new Area {
    val digitBit: UInt = Reg(UInt(log2Up(p.digitBits) bits))
    val digit: UInt = Reg(p.digit)
    val movesBit: Bool = scan.steps && (puts || gets) && !exhausted

    /** An input's last digit is filled up with zeros. */
    val pads: Bool = puts && exhausted && digitBit =/= 0
    val digitEnds: Bool = (movesBit || pads) && digitBit === p.digitBits - 1
    when(movesBit)(moved := moved + 1)
    when(movesBit || pads) {
      digit := (scan.written && !pads).asUInt @@ digit.dropLow(1).asUInt
      digitBit := digitBit + 1
    }
    when(rewinds)(moved := 0)
    when(rewinds || (digitEnds && Bool(!isPow2(p.digitBits))))(digitBit := 0)
    when(wiping)(digit := 0)

    /** The cursor steps a cycle after a digit ends, and then the next digit takes its time to come. */
    val sinceDigit: Seq[Bool] = History(digitEnds, DigitMemory.readCycles + 2, init = False).toSeq.tail
    val steps: Bool = sinceDigit.head
    scan.stalls := pads || sinceDigit.orR
  }

  // The highest bit in which a size differs from the capacity says which is larger.
  private val isSizing = rewinds && wasAddressed("size")
  val exceeds: Bool = Reg(Bool())
  when(scan.steps)(
    exceeds := MajorityVote(scan.written ## !scan.picked(field("capacity")(description)) ## exceeds)
  )
  when(acting)(exceeds := False)
  private val isTooLarge = isSizing && scan.closing && exceeds
  opened.holds(from = replacing, until = isTooLarge || selecting || deselecting)

  val spills: Bool = scan.steps && puts && exhausted && scan.written
  val overlong: Bool = Reg(Bool()).holds(from = spills, until = rewinds)

  /** Whether the slot now holds a whole value. The access finishes when the slot's valid bit comes by. */
  val verdict: Flow[Bool] = Flow(Bool())
  verdict.valid := scan.finishing && (puts || isSizing)
  verdict.payload := exhausted && !overlong && !isTooLarge
  scan.mayFinish := scan.beat === slot

  override val guarded: Seq[String] = Seq("select", "size", "data")
  override val refusals: Seq[(String, Bool)] = Seq(
    "bad-access" -> ((putting && !isFilling) || (getting && !isReadable) || (sizing && !isInput)),
    "too-long" -> (isTooLarge || spills)
  )
  override val readable: Seq[(String, Bits)] = Seq(
    "size" -> scan.streamed(isReadable && scan.picked(size)),
    "data" -> scan.streamed(gets && !exhausted && Lean.bitOf(stored, gearbox.digitBit))
  )
}
