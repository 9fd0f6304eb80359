package limber.datapath

import limber.{CoreParam, Isa}
import spinal.core._
import spinal.lib._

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

/** Lets the sequencer run ahead of rows on residues, and hands each in turn to the engine or the sum unit.
  *
  * The row at the head says how many of the newest products and sums it does not depend on. The assembler works
  * that out, so no address is compared here.
  */
class RowQueue(p: CoreParam) extends Component {
  val io = new Bundle {
    val staged: Stream[Row] = slave(Stream(Row(p)))
    val product: Offer[Row] = master(Offer(Row(p)))
    val short: Bool = out(Bool())
    val sums: SumPort = master(SumPort(p))
    val products: ProductStatus = in(ProductStatus(p))
    val linearQuiet, longProductBegins = in(Bool())

    /** It has a row; and it has none, and the sum unit has written all its digits. */
    val holding, drained = out(Bool())
  }
  private val depth = Isa.constant("queue_rows")
  require(isPow2(depth) && Isa.timing("queue") == 3, "a write, a read, and the unit's decision")

  val ram: Mem[QueuedRow] = Mem(QueuedRow(p), depth)
  val writeAt, readAt = Reg(ram.addressType) init 0
  val stored: UInt = Reg(UInt(log2Up(depth) + 1 bits)) init 0
  val head: QueuedRow = Reg(QueuedRow(p))
  val hasHead: Bool = RegInit(False)

  val entering: Bool = io.staged.fire
  val advancing: Bool = !hasHead && stored =/= 0
  val leaving: Bool = io.product.taken || io.sums.rows.taken
  io.staged.ready := !stored.msb
  ram.write(writeAt, QueuedRow.of(io.staged.payload), entering)
  when(entering)(writeAt := writeAt + 1)
  when(advancing)(readAt := readAt + 1)
  when(!hasHead)(head := ram.readAsync(readAt))
  stored := stored + entering.asUInt - advancing.asUInt
  hasHead := advancing || (hasHead && !leaving)

  val holding: Bool = RegNext(entering || stored =/= 0 || (hasHead && !leaving), False)
  io.holding := holding
  io.drained := !holding && io.sums.quiet

  /** A short product would overtake a long one. */
  val newestIsLong: Bool = RegInit(False) clearWhen (io.product.taken) setWhen (io.longProductBegins)

  val hasOperands: Bool =
    hasHead && io.products.waiting <= head.passesProducts && (head.passesSum || io.sums.begun)
  io.product.open := hasOperands && head.isProduct && (!head.short || !newestIsLong || io.products.allDone)
  io.product.whole := hasHead
  io.product.row := head.asProduct
  io.short := head.short

  // The linear unit does not leave the sum unit every other cycle of a bank, as the engine does.
  io.sums.rows.open := hasOperands && !head.isProduct && io.linearQuiet
  io.sums.rows.whole := hasHead
  io.sums.rows.row := head
}
