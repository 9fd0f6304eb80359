package limber.plain

import limber.CoreParam
import limber.datapath.{DigitRead, Span, Tick}
import limber.family.Lean.Flag
import spinal.core._
import spinal.lib._

/** Steps through a row's digits: once for a linear row, and once in each pass of a product. Between runs, port A is `borrowed`. */
class Issuer(p: CoreParam, rows: PlainRow, borrowed: Flow[UInt]) extends Area {
  private val row = rows.row
  val isProduct: Bool = row.is("unit", "engine")
  val beginsAgain: Bool = Bool()
  private val beginsPass = rows.begins || beginsAgain

  /** The first cycle of a pass. */
  val opening: Bool = RegNext(beginsPass, False)

  // A tick for each digit and one for the carry. With one read port, port B has a turn before each.
  val ticking: Bool = RegInit(False)
  val index: UInt = Reg(p.length)
  val first: Bool = Reg(Bool())
  val extra: Bool = index === row.count
  val turnOfB: Bool = if (p.singlePort) Reg(Bool()) else False

  if (p.singlePort) turnOfB := beginsPass || (!turnOfB && !isProduct)
  when(!turnOfB)(index := index + 1)
  when(beginsPass || borrowed.valid)(index := 0)
  ticking.holds(from = beginsPass, until = extra && !turnOfB)
  first.holds(from = beginsPass, until = !turnOfB)

  val tick: Tick = Tick()
  tick.valid := ticking && !turnOfB
  tick.first := tick.valid && first
  tick.extra := tick.valid && extra

  // Each pass takes a digit of X for each stage, so the index of B tells the last.
  val firstPass: Bool = RegNextWhen(rows.begins, beginsPass)
  private val afterPass =
    rows.indexOfB.resize(p.lengthBits) + Math.floorMod(p.stages - p.extraDigits, 1 << p.lengthBits)
  val lastPass: Bool = RegNextWhen(!isProduct || afterPass === row.count, opening, True)

  /** The next pass waits until the sum has come round the ring. */
  val isRound: Bool = Reg(Bool())
  isRound := !beginsPass && (isRound || Delay(opening && isProduct, p.ringCycles - 2, init = False))
  beginsAgain := !lastPass && isRound && (extra || !ticking)

  private def feedingX = RegInit(False).holds(from = beginsPass && isProduct, until = index === p.stages - 1)
  val readsOnlyB: Bool = ticking && turnOfB
  rows.readsB := (if (p.singlePort) readsOnlyB else feedingX || (ticking && !isProduct))

  private def address(pointer: UInt, at: UInt): UInt = pointer + at.resize(p.addressBits)
  private def read(span: Span, at: UInt, reading: Bool, address: UInt): DigitRead = {
    val port = DigitRead(p)
    port.address := address
    port.inside := reading && at < span.length
    port
  }

  // With one read port, A and B share an adder too.
  private val pointerOfA =
    Mux(borrowed.valid, borrowed.payload, Mux(readsOnlyB, row.b.pointer, row.a.pointer))
  private val addressOfA =
    address(pointerOfA, Mux(readsOnlyB, rows.indexOfB, index.resize(rows.indexOfB.getWidth)))
  val a: DigitRead = read(row.a, index, tick.valid, addressOfA)
  val b: DigitRead =
    read(
      row.b,
      rows.indexOfB,
      rows.readsB,
      if (p.singlePort) addressOfA else address(row.b.pointer, rows.indexOfB)
    )
  val m: DigitRead = read(row.m, index, tick.valid, address(row.m.pointer, index))
  when(borrowed.valid)(a.inside := True)
}
