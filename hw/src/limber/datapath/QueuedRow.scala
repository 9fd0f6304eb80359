package limber.datapath

import limber.{CoreParam, Isa}
import spinal.core._

/** A row on residues, which all have `count` digits, so it needs fewer bits than a `Row`. */
case class QueuedRow(p: CoreParam) extends Bundle {
  val a, b, m, d = p.address
  val count, modulusLength = p.length
  val isProduct: Bool = Bool()
  val passesProducts: UInt = UInt(Isa.control("passes_products").width bits)
  val passesSum: Bool = Bool()

  /** Of a product: the zero iterations that it begins with, negated, and whether it takes the short exit. */
  val skip: SInt = SInt(p.lengthBits + 1 bits)
  val counted, short = Bool()

  /** Of a sum. */
  val hasA, hasB, subtractsB, subtractsM, halves = Bool()
  val mWhen: Bits = Bits(Isa.control("m_when").width bits)

  def usesM(when: String): Bool = mWhen === Isa.control("m_when").code(when)

  def asProduct: Row = {
    val row = Row(p).getZero.allowOverride
    val (unit, skips) = (Isa.control("unit"), Isa.control("skip"))
    row.word := unit.put(unit.code("engine")) | skips.put(1)
    Isa.control("counted").set(row.word) := counted
    for ((span, pointer, length) <- Seq((row.a, a, count), (row.b, b, count), (row.m, m, modulusLength))) {
      span.pointer := pointer
      span.length := length
    }
    row.d.address := d
    row.e.value := skip.resize(Isa.smallBits).asUInt
    row.count := count
    row
  }
}

object QueuedRow {
  def of(row: Row): QueuedRow = {
    val p = row.p
    val queued = QueuedRow(p)
    queued.a := row.a.pointer
    queued.b := row.b.pointer
    queued.m := row.m.pointer
    queued.d := row.d.address
    queued.count := row.count
    queued.modulusLength := row.m.length
    queued.isProduct := row.is("unit", "engine")
    queued.passesProducts := Isa.control("passes_products").number(row.word)
    queued.passesSum := row.has("passes_sum")

    // Programs pad a product to the whole ring, so one that leaves early drops some of its padding.
    queued.short := p.shortStages.fold(False)(stages => row.count <= (stages - p.extraDigits max 0))
    val toShortExit = p.shortStages.fold(0)(p.stages - _)
    queued.skip := row.e.value.asSInt.resize(p.lengthBits + 1) +
      Mux(queued.short, S(toShortExit, p.lengthBits + 1 bits), S(0, p.lengthBits + 1 bits))
    queued.counted := row.has("counted")

    queued.hasA := !row.is("a", "none")
    queued.hasB := !row.is("b", "none")
    queued.subtractsB := row.is("b_sign", "minus")
    queued.subtractsM := row.is("m_sign", "minus")
    queued.halves := row.is("shift", "one")
    queued.mWhen := Isa.control("m_when")(row.word)
    queued
  }
}
