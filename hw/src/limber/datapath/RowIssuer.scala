package limber.datapath

import limber.{CoreParam, Isa}
import spinal.core._
import spinal.lib._

/** What the issuer needs to know of products in flight. */
case class ProductStatus() extends Bundle {
  val allBegun, olderBegun, portFree, allDone = Bool()
}

/** Runs one row at a time, a slot each cycle. For a ring, an engine row repeats: a pass for each `stages` digits of X.
  *
  * It waits only on counts, never on an address or a digit, so secrets cannot change its timing.
  */
class RowIssuer(p: CoreParam) extends Component {
  val io = new Bundle {
    val next: Stream[Row] = slave(Stream(Row(p)))
    val products: ProductStatus = in(ProductStatus())

    /** The running row, which holds for at least `shortest_row` cycles. */
    val row: Row = out(Row(p))
    val tick: Tick = out(Tick())
    val firstPass, lastPass = out(Bool())
    val a, b, m = out(DigitRead(p))
    val turnOfB: Bool = out(Bool())
    val linearQuiet, idle = out(Bool())
  }

  private val shortest = Isa.timing("shortest_row")

  // Much of the issuer hangs on these, so each is worked out a cycle ahead.
  val free: Bool = RegInit(True)
  val ready, again = RegInit(False)
  val go: Bool = io.next.valid && ready
  val begin: Bool = go || again

  val row: Row = RegNextWhen(io.next.payload, free)
  val engine: Bool = RegNextWhen(io.next.is("unit", "engine"), free)

  val slots = new Area {
    val running: Bool = RegInit(False)
    val index, following = Reg(p.length)
    val first, extra = Reg(Bool())
    val turnOfB: Bool = if (p.singlePort) Reg(Bool()) else False
    val valid: Bool = running && !turnOfB

    if (p.singlePort) turnOfB := begin || (!turnOfB && !engine)
    when(!turnOfB) {
      index := following
      following := following + 1
      first := False
      extra := following === row.count
      when(extra)(running := False)
    }
    when(free || again) {
      running := begin
      index := 0
      following := 1
      first := True
      extra := free && io.next.count === 0
    }
  }

  val passes = new Area {
    val feedingX, first = Reg(Bool())

    /** Rows of the product from this pass on; e is minus the padding that makes them whole passes. */
    val rowsLeft: UInt = Reg(p.length)
    val last: Bool = if (p.ring) RegNext(rowsLeft <= p.stages) else True
    val more: Bool = RegNext(engine && !last)

    /** Counts a pass's cycles from `ahead`, so that it meets the count two cycles before the last. */
    private val ahead = p.readPorts
    val age: UInt = Reg(UInt(log2Up((p.ringCycles max 2 * p.longestRow) + 3) bits))
    age := age + 1
    private def after(cycles: Int): Bool = age === cycles - 1 + ahead

    private val slotCycles = if (p.singlePort) Mux(engine, row.count, row.count << 1) else row.count
    val slotsEnd: Bool = RegNext(age >= slotCycles)

    // The direct stages take turns on one multiplier, so even a last pass must clear the ring.
    private val lastCycles = if (p.direct && p.ring) p.ringCycles else p.stages max shortest
    val held: Bool = RegInit(False) setWhen
      Mux(engine, Mux(last, after(lastCycles - 2), after(p.ringCycles - 2)), after(shortest - 2))
    val endsNext: Bool = held && slotsEnd

    when(endsNext)(held := False)
    when(after(p.stages))(feedingX := False)
    when(again)(rowsLeft := rowsLeft - p.stages)
    when(free)(rowsLeft := io.next.count + p.extraDigits - io.next.e.value.resize(p.lengthBits))
    when(free || again) {
      age := ahead
      held := False
      feedingX := begin
      first := free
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

  /** An engine that holds whole operands takes one product at a time, and results must not overtake.
    * The count is staged last, so such a row waits a cycle more.
    */
  val engineFree: Bool =
    if (p.ring) io.products.olderBegun
    else {
      val lastCount = RegNextWhen(io.next.count, go && io.next.is("unit", "engine"))
      io.next.valid && io.products.allBegun && (io.products.allDone || io.next.count >= lastCount)
    }

  /** A control word is staged several cycles before it is valid, so its waits can be registered. */
  val cleared: Bool = {
    val next = io.next.payload
    val products = io.products
    val toEngine = next.is("unit", "engine")
    (!next.is("wait", "begun") || products.allBegun) &&
    (!next.is("wait", "done") || products.allDone) &&
    (!next.is("wait", "older") || products.olderBegun) &&
    (!toEngine || engineFree) &&
    (!next.has("write") || toEngine || products.portFree) &&
    (!(next.has("settle") || Bool(p.singlePort)) || drain.quiet)
  }

  val freeNext: Bool = (free && !go) || (passes.endsNext && !passes.more)
  free := freeNext
  ready := freeNext && cleared
  again := passes.endsNext && passes.more
  io.next.ready := ready

  val indexB: UInt = Reg(UInt(Isa.smallBits bits))
  val readingB: Bool =
    if (p.singlePort) slots.running && slots.turnOfB
    else if (p.ring) Mux(engine, passes.feedingX, slots.running)
    else slots.running
  when(readingB)(indexB := indexB + 1)
  when(free)(indexB := io.next.e.value.andMask(io.next.has("skip")))

  private def read(port: DigitRead, span: Span, index: UInt, reading: Bool): Unit = {
    port.address := span.pointer + index.resize(p.addressBits)
    port.inside := reading && index < span.length
  }
  read(io.a, row.a, slots.index, slots.valid)
  read(io.m, row.m, slots.index, slots.valid)
  read(io.b, row.b, indexB, readingB)

  io.turnOfB := slots.turnOfB && slots.running
  io.row := row
  io.tick.valid := slots.valid
  io.tick.first := slots.valid && slots.first
  io.tick.extra := slots.valid && slots.extra
  io.firstPass := passes.first
  io.lastPass := passes.last
  io.linearQuiet := drain.quiet
  io.idle := RegNext(free && !go, True) && drain.quiet && io.products.allDone
}
