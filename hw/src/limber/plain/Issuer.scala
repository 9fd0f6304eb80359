package limber.plain

import limber.datapath.{DigitRead, Span, Tick}
import limber.CoreParam
import spinal.core._
import spinal.lib._

/** Steps through a row's digits: once for a linear row, and once in each pass of a product. */
class Issuer(p: CoreParam, rows: PlainRow) extends Area {
  private val row = rows.row
  val isProduct: Bool = row.is("unit", "engine")
  val beginsAgain: Bool = Bool()
  private val beginsPass = rows.begins || beginsAgain

  /** The first cycle of a pass. */
  val opening: Bool = RegNext(beginsPass, False)

  // A tick for each digit and one for the carry. With one read port, port B has a turn before each.
  val ticking: Bool = RegInit(False)
  val index: UInt = Reg(UInt(p.lengthBits max log2Up(p.ringCycles) bits))
  val first: Bool = Reg(Bool())
  val extra: Bool = index === row.count
  val turnOfB: Bool = if (p.singlePort) Reg(Bool()) else False

  if (p.singlePort) turnOfB := beginsPass || (!turnOfB && !isProduct)
  when(!turnOfB) {
    index := index + 1
    first := False
    when(extra)(ticking := False)
  }
  when(beginsPass) {
    ticking := True
    index := 0
    first := True
  }

  val tick: Tick = Tick()
  tick.valid := ticking && !turnOfB
  tick.first := tick.valid && first
  tick.extra := tick.valid && extra

  // Each pass takes a digit of X for each stage, so the index of B tells the last.
  val firstPass: Bool = RegNextWhen(rows.begins, beginsPass)
  private val afterPass = rows.indexOfB.resize(p.lengthBits) + Math.floorMod(p.stages - p.extraDigits, 1 << p.lengthBits)
  val lastPass: Bool = RegNextWhen(!isProduct || afterPass === row.count, opening, True)

  /** The next pass waits until the sum has come round the ring. */
  val isRound: Bool = RegInit(False) setWhen (index === p.ringCycles - 2 - p.singlePort.toInt) clearWhen (beginsPass)
  beginsAgain := !lastPass && isRound && (extra || !ticking)

  private def feedingX = RegInit(False) clearWhen (index === p.stages - 1) setWhen (beginsPass && isProduct)
  rows.readsB := (if (p.singlePort) ticking && turnOfB else feedingX || (ticking && !isProduct))

  private def read(span: Span, at: UInt, reading: Bool): DigitRead = {
    val port = DigitRead(p)
    port.address := span.pointer + at.resize(p.addressBits)
    port.inside := reading && at < span.length
    port
  }
  val a: DigitRead = read(row.a, index, tick.valid)
  val b: DigitRead = read(row.b, rows.indexOfB, rows.readsB)
  val m: DigitRead = read(row.m, index, tick.valid)
}
