package limber.plain

import spinal.core._
import spinal.lib._

/** Counts cycles in two rings of 32 bits, which go round in time with the scan, and so need no multiplexer.
  *
  * The cycles of one round are tallied, and added to the low ring in the next. Its carry reaches the high ring a round
  * later. So both are whole by the time that an access has waited for its scan.
  */
class CycleCount(beat: UInt, counts: Bool, clears: Bool) extends Area {
  private val beats = 1 << beat.getWidth
  private val isLastBeat = beat.andR
  val tally: UInt = Reg(UInt(log2Up(beats + 1) bits)) init 0
  when(counts)(tally := tally + 1)
  when(isLastBeat)(tally := counts.asUInt.resized)
  val tallied: UInt = RegNextWhen(tally, isLastBeat)

  /** Adds a stream of bits and a first carry to a ring. */
  class Ring(added: Bool, firstCarry: Bool) extends Area {
    val bit: Bool = Bool()
    val carry: Bool = Reg(Bool())
    val old: Bool = Delay(bit, beats)
    bit := (old ^ added ^ carry) && !clears
    val carries: Bool = MajorityVote(old ## added ## carry) && !clears
    carry := Mux(isLastBeat, firstCarry, carries)
  }
  val low = new Ring(tallied.resize(beats)(beat), False)
  val high = new Ring(False, low.carries)
}
