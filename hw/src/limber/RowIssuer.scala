package limber

import spinal.core._
import spinal.lib._

/** What the issuer needs to know of products in flight. */
case class ProductStatus() extends Bundle {
  val allBegun, olderBegun, portFree, allDone = Bool()
}

/** Runs one row at a time, a slot each cycle. An engine row repeats, a pass for each `stages` digits of X.
  *
  * It waits only on counts, never on an address or a digit, so secrets cannot change its timing.
  */
class RowIssuer(p: CoreParam) extends Component {
  val io = new Bundle {
    val next: Stream[Row] = slave(Stream(Row(p)))
    val products: ProductStatus = in(ProductStatus())

    /** The running row, which holds for at least `shortest_row` cycles. */
    val row: Row = out(Row(p))
    val slot: Slot = out(Slot())
    val firstPass, lastPass = out(Bool())
    val a, b, m = out(DigitRead(p))
    val turnOfB: Bool = out(Bool())
    val linearQuiet, idle = out(Bool())
  }

  private val shortest = Isa.timing("shortest_row")

  val row: Row = Reg(Row(p))
  val busy: Bool = RegInit(False)
  val engine: Bool = Reg(Bool())
  val go, begin = Bool()

  val slots = new Area {
    val running: Bool = RegInit(False)
    val index: UInt = Reg(p.length)
    val first, extra = Reg(Bool())
    val turnOfB: Bool = if (p.singlePort) Reg(Bool()) else False
    val valid: Bool = running && !turnOfB
    val ending: Bool = !running || (extra && !turnOfB)

    if (p.singlePort) turnOfB := begin || (!turnOfB && !engine)
    when(valid) {
      index := index + 1
      first := False
      extra := index + 1 === row.count
      running := !extra
    }
    when(begin) {
      running := True
      index := 0
      first := True
      extra := go && io.next.count === 0
    }
  }

  val passes = new Area {
    val age: UInt = Reg(UInt(log2Up(p.ringCycles + 1) bits))
    val held, feedingX, first = Reg(Bool())

    /** Rows of the product from this pass on; e is minus the padding that makes them whole passes. */
    val rowsLeft: UInt = Reg(p.length)
    val last: Bool = RegNext(rowsLeft <= p.stages)
    val more: Bool = RegNext(engine && !last)

    val rows: UInt = io.next.count + p.quotient.extraDigits

    // The direct stages take turns on one multiplier, so even a last pass must clear the ring.
    private val lastCycles = if (p.direct) p.ringCycles else p.stages max shortest
    when(!held)(age := age + 1)
    when(Mux(engine, Mux(last, age === lastCycles - 2, age === p.ringCycles - 2), age === shortest - 2)) {
      held := True
    }
    when(age === p.stages - 1)(feedingX := False)
    when(begin) {
      age := 0
      held := False
      feedingX := True
      first := go
      rowsLeft := Mux(go, rows - io.next.e.value.resized, rowsLeft - p.stages)
    }
  }

  val drain = new Area {
    val timer: UInt = Reg(UInt(log2Up(Isa.timing("linear_drain")) bits)) init 0
    val quiet: Bool = RegInit(True)
    when(!quiet)(timer := timer - 1)
    when(timer === 1)(quiet := True)
    when((slots.running && !engine) || (go && !io.next.is("unit", "engine"))) {
      timer := Isa.timing("linear_drain") - 1
      quiet := False
    }
  }

  /** A control word is staged several cycles before it is valid, so its waits can be registered. */
  val cleared: Bool = RegNext {
    val next = io.next.payload
    val products = io.products
    val toEngine = next.is("unit", "engine")
    (!next.is("wait", "begun") || products.allBegun) &&
    (!next.is("wait", "done") || products.allDone) &&
    (!(next.is("wait", "older") || toEngine) || products.olderBegun) &&
    (!next.has("write") || toEngine || products.portFree) &&
    (!(next.has("settle") || Bool(p.singlePort)) || drain.quiet)
  }

  val passEnds: Bool = busy && slots.ending && passes.held
  io.next.ready := cleared && (!busy || (passEnds && !passes.more))
  go := io.next.fire
  begin := go || (passEnds && passes.more)
  when(passEnds)(busy := passes.more)

  val indexB: UInt = Reg(UInt(Isa.smallBits bits))
  val readingB: Bool =
    if (p.singlePort) slots.running && slots.turnOfB else Mux(engine, passes.feedingX, slots.running)
  when(readingB)(indexB := indexB + 1)

  when(go) {
    busy := True
    row := io.next.payload
    engine := io.next.is("unit", "engine")
    indexB := io.next.e.value.andMask(io.next.has("skip"))
  }

  private def read(port: DigitRead, span: Span, index: UInt, reading: Bool): Unit = {
    port.address := span.pointer + index.resize(p.addressBits)
    port.inside := reading && index < span.length
  }
  read(io.a, row.a, slots.index, slots.valid)
  read(io.m, row.m, slots.index, slots.valid)
  read(io.b, row.b, indexB, readingB)

  io.turnOfB := slots.turnOfB && slots.running
  io.row := row
  io.slot.valid := slots.valid
  io.slot.first := slots.valid && slots.first
  io.slot.extra := slots.valid && slots.extra
  io.firstPass := passes.first
  io.lastPass := passes.last
  io.linearQuiet := drain.quiet
  io.idle := !busy && drain.quiet && io.products.allDone
}
