package limber.bus

import limber.Isa
import limber.port.Access
import spinal.core._
import spinal.lib._
import spinal.lib.bus.amba4.axi.{Axi4, Axi4Config}

object BeatState extends SpinalEnum(binaryOneHot) {
  val idle, beginning, serving, responding = newElement()
}

/** Turns AXI4 bursts into accesses, one burst and one beat at a time. Reads and writes take turns.
  *
  * A beat that is not one whole, aligned word of a fixed or incrementing burst does nothing, and gets SLVERR.
  * Only a write with no strobes at all is no mistake, as AXI allows it.
  * {{{
  * idle ── an address ──▶ beginning ── a write's data ──▶ serving ── the answer ──▶ responding ── last beat ──▶ idle
  *                            ▲───────────────────────── another beat ──────────────────┘
  * }}}
  */
class AxiBridge extends Component {
  val io = new Bundle {
    val axi: Axi4 = slave(Axi4(AxiBridge.config))
    val access: Flow[Access] = master(Flow(Access()))
    val answer: Flow[Bits] = slave(Flow(Bits(32 bits)))
  }
  private val axi = io.axi

  val state: BeatState.C = RegInit(BeatState.idle)
  val idle: Bool = state === BeatState.idle
  val beginning: Bool = state === BeatState.beginning
  val serving: Bool = state === BeatState.serving
  val responding: Bool = state === BeatState.responding

  val writing: Bool = RegInit(False)
  val id: UInt = Reg(cloneOf(axi.aw.id))
  val address: UInt = Reg(cloneOf(io.access.address))
  val beatsAfter: UInt = Reg(cloneOf(axi.aw.len))
  val increments, supported, failed = Reg(Bool())
  val data: Bits = Reg(Bits(32 bits))

  // While idle it offers itself to each channel in turn, so no output depends on an input.
  when(idle)(writing := !writing)
  axi.aw.ready := idle && writing
  axi.ar.ready := idle && !writing
  for ((channel, writes) <- Seq(axi.aw -> True, axi.ar -> False)) when(channel.fire) {
    state := BeatState.beginning
    writing := writes
    id := channel.id
    address := channel.addr.dropLow(2).asUInt
    beatsAfter := channel.len
    increments := channel.isINCR()
    val isAligned = channel.addr(1 downto 0) === 0
    supported := (channel.isINCR() || channel.isFIXED()) && channel.size === 2 && isAligned
    failed := False
  }

  axi.w.ready := beginning && writing
  val begins: Bool = beginning && (!writing || axi.w.valid)
  val whole: Bool = supported && (!writing || axi.w.strb.andR)
  val empty: Bool = supported && writing && !axi.w.strb.orR
  val skipped: Bool = RegNext(begins && !whole, False)
  when(begins) {
    state := BeatState.serving
    when(!whole && !empty)(failed := True)
  }

  io.access.valid := RegNext(begins && whole, False)
  io.access.write := writing
  io.access.data := RegNext(axi.w.data)
  io.access.address := Windows.register(address)

  val last: Bool = beatsAfter === 0
  when(serving && (io.answer.valid || skipped)) {
    state := BeatState.responding
    data := io.answer.payload.andMask(!skipped)
  }

  axi.b.valid := responding && writing && last
  axi.r.valid := responding && !writing
  axi.b.id := id
  axi.r.id := id
  axi.r.data := data
  axi.r.last := last
  Seq(axi.b.resp, axi.r.resp).foreach(_ := Mux(failed, Axi4.resp.SLVERR, Axi4.resp.OKAY))
  when(responding && Mux(writing, !last || axi.b.ready, axi.r.ready)) {
    state := Mux(last, BeatState.idle, BeatState.beginning)
    beatsAfter := beatsAfter - 1
    address := address + increments.asUInt
  }
}

object AxiBridge {
  val config: Axi4Config = Axi4Config(
    addressWidth = Isa.constant("bus_address_bits") + 2,
    dataWidth = 32,
    idWidth = 8,
    useRegion = false,
    useLock = false,
    useCache = false,
    useQos = false,
    useProt = false
  )
}
