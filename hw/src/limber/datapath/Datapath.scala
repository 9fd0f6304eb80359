package limber.datapath

import limber.datapath.hash.HashUnit
import limber.engine.Engine
import limber.CoreParam
import spinal.core._
import spinal.lib._

/** Everything that handles digits: it takes rows, and knows nothing of programs. */
class Datapath(p: CoreParam) extends Component {
  val io = new Bundle {
    val rows: Offer[Row] = slave(Offer(Row(p)))
    val summary: RowSummary = out(RowSummary())
    val linearQuiet, idle = out(Bool())
    val products: ProductEvents = out(ProductEvents())
    val host: DigitAccess = slave(DigitAccess(p))
  }

  val issuer = new RowIssuer(p)
  val memory = new DigitMemory(p)
  val linear = new LinearUnit(p)
  val engine: Engine = Engine(p)
  val writer = new ProductWriter(p)
  private val row = issuer.io.row
  private val digits = memory.io.digits

  val hash: Option[HashUnit] = Option.when(p.hashUnit)(new HashUnit(p))
  val isHash: Bool = if (p.hashUnit) RegNext(!io.rows.row.is("hash", "none")) else False
  for (unit <- hash) {
    unit.io.row := io.rows.row
    unit.io.wanted := io.rows.whole && isHash && issuer.io.idle
    unit.io.memory.digit := digits.a
  }

  issuer.io.staged.row := io.rows.row
  issuer.io.staged.open := io.rows.open && !isHash
  issuer.io.staged.whole := io.rows.whole
  io.rows.taken := issuer.io.staged.taken || hash.fold(False)(_.io.done)
  issuer.io.products := writer.io.status
  io.linearQuiet := issuer.io.linearQuiet
  io.idle := issuer.io.idle

  // The host and the hash unit reach the memory only while the other units are idle.
  private def hostOrHash[T <: Data](flow: DigitAccess => Flow[T]): Flow[T] =
    hash.map(unit => flow(unit.io.memory)).fold(flow(io.host)) { own =>
      val either = cloneOf(own).setAsDirectionLess()
      either.valid := own.valid || flow(io.host).valid
      either.payload := Mux(own.valid, own.payload, flow(io.host).payload)
      either
    }
  val idleRead: Flow[UInt] = if (p.hashUnit) hostOrHash(_.read).stage() else io.host.read
  // The way to shared banks is longer, and there is a cycle to spare.
  val idleWrite: Flow[DigitWrite] =
    if (p.sumUnit || p.hashUnit) hostOrHash(_.write).stage() else io.host.write

  memory.io.a.address := Mux(idleRead.valid, idleRead.payload, issuer.io.a.address)
  memory.io.a.inside := idleRead.valid || issuer.io.a.inside
  if (p.sumUnit) memory.io.a.claimed := issuer.io.a.claimed
  memory.io.b := issuer.io.b
  memory.io.m := issuer.io.m
  memory.io.turnOfB := issuer.io.turnOfB
  memory.io.literal := linear.io.literal
  io.host.digit := digits.a

  // The issuer keeps the two units' writes apart. The linear unit's `valid` comes too late to steer a digit.
  memory.io.write.valid := writer.io.write.valid || idleWrite.valid || linear.io.write.valid
  memory.io.write.payload := Mux(
    writer.io.write.valid,
    writer.io.write.payload,
    Mux(idleWrite.valid, idleWrite.payload, linear.io.write.payload)
  )

  linear.io.row := row
  linear.io.tick := issuer.io.tick
  linear.io.digits := digits
  io.summary := linear.io.summary

  val sums: Option[SumUnit] = Option.when(p.sumUnit)(new SumUnit(p))
  for (unit <- sums) {
    unit.io.queue <> issuer.io.sums
    unit.io.memory <> memory.io.second
    memory.io.productWrite := writer.io.write
  }

  val feed =
    new Feeder(engine, row, issuer.io.tick, digits, issuer.io.firstPass, issuer.io.lastPass, issuer.io.short)

  // No two rows start within `shortest_row`, so the tag can follow a cycle late, from registers.
  writer.io.issued.valid := issuer.io.productIssued
  writer.io.issued.to := row.d
  writer.io.issued.count := row.count
  writer.io.issued.counted := row.has("counted")
  writer.io.result := engine.result
  io.products := writer.io.events
}
