package limber.host

import limber.control.{MicrocodeWrite, RunControl, SizeAccess}
import limber.datapath.{DigitAccess, ProductEvents}
import limber.{CoreParam, Field, Isa}
import spinal.core._
import spinal.lib._

/** One access to the register map, from whichever bus. */
case class Access() extends Bundle {
  val write: Bool = Bool()
  val address: UInt = UInt(Isa.constant("bus_address_bits") bits)
  val data: Bits = Bits(32 bits)
}

/** The register map. It takes one access at a time, and answers every one, even those that it refuses. */
class HostPort(p: CoreParam) extends Component {
  val io = new Bundle {
    val access: Flow[Access] = slave(Flow(Access()))
    val answer: Flow[Bits] = master(Flow(Bits(32 bits)))
    val interrupt: Bool = out(Bool())
    val run: RunControl = master(RunControl(p))
    val sizes: SizeAccess = master(SizeAccess(p))
    val digits: DigitAccess = master(DigitAccess(p))
    val load: Flow[MicrocodeWrite] = master(Flow(MicrocodeWrite(p)))

    /** The first control words describe the image's operands and entries. */
    val directoryAddress: UInt = out(UInt(log2Up(Isa.constant("control_words")) bits))
    val directoryWord: Bits = in(Bits(32 bits))
    val controlWord: Bits = p.hardwired.nonEmpty generate in(Bits(p.controlBits bits))
    val products: ProductEvents = in(ProductEvents())
    val resetting: Bool = p.vault generate out(Bool())
  }

  private val slots = Isa.constant("operand_slots")
  val vault: Option[Vault] = Option.when(p.vault)(new Vault(p))
  val ended: Bool = vault.fold(RegNext(io.run.ending, False))(_.io.ended)
  val running: Bool = RegInit(False) setWhen (io.run.start.valid) clearWhen (ended)
  private def unlessWiping(signal: Bool): Bool = vault.fold(signal)(signal && !_.io.wipe.busy)
  private val access = RegNextWhen(io.access.payload, io.access.valid)
  private val data = access.data

  // An access is decoded, and acts a cycle later. One that looks in the directory finishes at `lookedUp`.
  val taken: Bool = RegNext(io.access.valid, False)
  val acting: Bool = RegNext(taken, False)
  private def addressed(name: String): Bool = RegNext(access.address === Isa.register(name))
  val slow: Bool = access.write && Seq("start", "select", "size").map(addressed).orR
  val lookedUp: Bool = Delay(acting && slow, 6, init = False)
  private def writes(name: String): Bool = access.write && addressed(name)
  private def reads(name: String): Bool = !access.write && addressed(name)
  private def below(limit: Int): Bool = RegNext(data.asUInt < limit)

  val refused: UInt = Reg(UInt(4 bits)) init 0
  val refusal: UInt = U(0, 4 bits)
  private def refuse(error: String): Unit = refusal := Isa.error(error)
  when(refused === 0)(refused := RegNext(refusal) init 0)
  when(acting && writes("refused"))(refused := 0)

  /** Whether the core was at rest when the access came; only then may it change or read the memories. */
  val atRest: Bool = RegNextWhen(unlessWiping(!running), taken)

  val allowed: Bool = vault.fold(acting && atRest)(acting && atRest && !_.io.frozen)
  private val guarded =
    Seq("start", "select", "size", "data", "load_address", "load_data") ++ vault.map(_ => "vault") ++
      p.hardwired.map(_ => "routine_address")
  when(acting && !atRest && (guarded.map(writes) :+ reads("data")).orR)(refuse("busy"))

  val directoryAddress: UInt = Reg(cloneOf(io.directoryAddress))
  val directory: Bits = RegNext(io.directoryWord)
  io.directoryAddress := directoryAddress

  val imageLoaded: Bool = RegInit(False)
  val validSlots: Bits = Reg(Bits(slots bits)) init 0

  /** The last run ended without an error, and nothing has been written since. */
  val outputsStand: Bool = RegInit(False)

  val gearbox = new Gearbox(p)
  io.digits <> gearbox.io.memory

  val operand = new Area {
    private def field(name: String): Field = Isa.field("operand", name)
    val slot: UInt = Reg(UInt(log2Up(slots) bits))
    val selected, filling = RegInit(False)
    val isInput: Bool = selected && field("kind").is(directory, "input")
    val readable: Bool = selected && field("kind").is(directory, "output") && outputsStand
    val fits: Bool = RegNext(data.asUInt <= field("capacity").number(directory))

    when(allowed && writes("select")) {
      selected := below(slots) && imageLoaded
      filling := False
      slot := data.asUInt.resized
      directoryAddress := data.asUInt.resize(slot.getWidth).resized
    }

    val opening: Bool = allowed && writes("size") && isInput && fits
    when(allowed && writes("size")) {
      when(!fits)(refuse("too-long"))
      when(!isInput)(refuse("bad-access"))
      when(isInput)(outputsStand := False)
      filling := opening
    }
    io.sizes.slot := slot.resized
    io.sizes.write.valid := opening
    io.sizes.write.payload := data.asUInt.resized

    gearbox.io.open.valid := opening || (lookedUp && atRest && writes("select"))
    gearbox.io.open.pointer := field("pointer").number(directory).resized
    gearbox.io.open.size := Mux(addressed("size"), data.asUInt.resize(Isa.smallBits), io.sizes.size)

    gearbox.io.put.valid := allowed && writes("data") && filling
    gearbox.io.put.payload := data
    gearbox.io.get := allowed && reads("data") && readable
    when(allowed && ((writes("data") && !filling) || (reads("data") && !readable)))(refuse("bad-access"))

    val filled: Bool = filling && gearbox.io.exhausted && !gearbox.io.busy && !acting
    when(filled) {
      filling := False
      when(gearbox.io.overlong)(refuse("too-long"))
    }

    val marking: Bool = RegNext(filled || (allowed && writes("size") && isInput), False)
    val mark: Bool = RegNext(filled && !gearbox.io.overlong)
    when(marking)(validSlots(slot) := mark)

    def close(): Unit = {
      selected := False
      filling := False
    }
  }

  val loader = new Area {
    private def field(name: String): Field = Isa.field("load_address", name)
    val address: UInt = Reg(UInt(field("word").width bits)) init 0
    val control, highHalf = RegInit(False)
    val lowHalf: Bits = Reg(Bits(32 bits))
    val inside: Bool = RegNext(
      Mux(control, address < Isa.constant("control_words"), address < p.programWords)
    )

    io.load.valid := allowed && writes("load_data") && inside && (!control || highHalf)
    io.load.control := control
    io.load.address := address
    io.load.word := (data ## Mux(control, lowHalf, data)).resized

    when(allowed && writes("load_data")) {
      lowHalf := data
      highHalf := !highHalf
      when(!inside)(refuse("bad-access"))
    }
    when(io.load.valid) {
      address := address + 1
      when(control)(imageLoaded := True)
    }
    when(allowed && writes("load_address")) {
      address := field("word").number(data)
      control := field("control").set(data)
      highHalf := False
    }
    when(RegNext(allowed && (writes("load_address") || writes("load_data")), False)) {
      validSlots := 0
      outputsStand := False
      operand.close()
    }
  }

  val runs = new Area {
    private val entries = Isa.constant("entry_slots")
    val done, interruptEnabled = RegInit(False)
    when(allowed && writes("start")) {
      directoryAddress := data.asUInt.resize(log2Up(entries)).resize(directoryAddress.getWidth) | slots
      operand.close()
    }

    val asked: Bool = lookedUp && atRest && writes("start")
    val exists: Bool = RegNext(below(entries) && imageLoaded && Isa.field("entry", "used").set(directory))
    when(asked && !exists)(refuse("no-such-entry"))
    io.run.abort := acting && writes("abort")
    io.run.validSlots := validSlots

    when(acting && writes("interrupt")) {
      interruptEnabled := data.lsb
      done := False
    }
    val succeeded: Bool = io.run.error.code === 0 && vault.fold(True)(!_.io.aborted)
    when(ended) {
      done := True
      outputsStand := succeeded
      validSlots(0, Isa.constant("kept_slots_from") bits) := 0
    }
    io.interrupt := unlessWiping(done) && interruptEnabled

    // The run begins with the cycle that answers the write, so that the bus can count it too.
    val starting: Bool = RegNext(asked && exists, False)
    io.run.start.valid := RegNext(starting, False)
    io.run.start.payload := Isa.field("entry", "address").number(directory).resized
    when(io.run.start.valid) {
      done := False
      outputsStand := False
    }
  }

  /** The keys that an entry writes become valid together as its run ends, or are lost if it has failed. */
  val writtenKeys = p.writtenKeys generate new Area {
    val keeps: Bits = RegNextWhen(Isa.field("entry", "keeps")(directory), runs.starting)
    for ((isKept, slot) <- keeps.asBools.zip(Iterator.from(Isa.constant("kept_slots_from")))) {
      when(ended && isKept)(validSlots(slot) := runs.succeeded)
    }
  }

  /** Reads hardwired routines back. Between runs the control store gives the word at `directoryAddress`. */
  val readback: Option[Bits] = p.hardwired.map { _ =>
    val highHalf = RegInit(False)
    val inside = below(2 * Isa.constant("control_words"))
    when(allowed && writes("routine_address")) {
      directoryAddress := data.dropLow(1).asUInt.resize(directoryAddress.getWidth).andMask(inside)
      highHalf := data.lsb
      operand.close()
    }
    Mux(highHalf, io.controlWord.dropLow(32).resize(32), io.controlWord.resize(32)).andMask(atRest)
  }

  for (vault <- vault) {
    val port = vault.io.port
    port.access := access
    port.acting := acting
    port.atRest := atRest
    port.slot := operand.slot
    port.opening := operand.opening
    port.writing << gearbox.io.memory.write.map(_.to.address)
    port.validSlots := validSlots
    port.running := running
    port.ending := io.run.ending
    port.abort := io.run.abort
    port.error := io.run.error

    when(acting && atRest && vault.io.frozen)(refuse("locked"))
    when(vault.io.locking)(operand.close())
    when(vault.io.wipingAll)(validSlots := 0)

    val wipe = vault.io.wipe
    io.resetting := wipe.resetting
    when(wipe.busy) {
      operand.close()
      outputsStand := False
      io.digits.write := wipe.digit
      io.sizes.slot := wipe.register
      io.sizes.write.valid := wipe.clearRegister
      io.sizes.write.payload := 0
    }
  }

  val counter = new CycleCounter
  counter.io.clear := io.run.start.valid
  counter.io.count := io.run.running

  val meter = new ProductMeter
  meter.io.clear := RegNext(io.run.start.valid, True)
  meter.io.events := io.products

  private def laidOut(layout: String, fields: (String, Data)*): Bits =
    fields.map { case (name, value) => (value.asBits << Isa.field(layout, name).at).resize(32) }.reduce(_ | _)

  private val error = vault.fold(io.run.error)(_.io.error)
  private val readable: Seq[(String, Bits)] = Seq(
    "magic" -> B(Isa.constant("core_magic")),
    "version" -> B(Isa.constant("isa_version")),
    "shape" -> B(p.shape, 32 bits),
    "max_bits" -> B(p.maxBits),
    "memory" -> B(
      Isa.field("memory", "digits").put(p.memoryDigits) +
        Isa.field("memory", "modulus_digits").put(p.modulusDigits),
      32 bits
    ),
    "program_words" -> B(p.programWords),
    "routines" -> B(p.hardwired.fold(BigInt(0))(_.checksum), 32 bits),
    "status" -> laidOut(
      "status",
      "busy" -> vault.fold(running)(running || _.io.wipe.busy),
      "done" -> unlessWiping(runs.done)
    ),
    "error" -> laidOut("error", "code" -> error.code, "address" -> error.address).andMask(!running),
    "refused" -> refused.asBits,
    "cycles_low" -> counter.io.cycles(0, 32 bits).asBits,
    "cycles_high" -> counter.io.cycles(32, 32 bits).asBits,
    "interrupt" -> runs.interruptEnabled.asBits,
    "size" -> io.sizes.size.asBits.andMask(operand.readable),
    "data" -> gearbox.io.word.andMask(operand.readable && atRest && !access.write),
    "valid" -> validSlots,
    "products" -> meter.io.products.asBits,
    "product_cycles" -> meter.io.cycles.asBits
  ) ++
    vault.map(vault => "vault" -> laidOut("vault", "present" -> True, "lock" -> vault.io.locked)) ++
    readback.map("routine_data" -> _) ++
    // An address that is not listed reads as 0.
    Option.when(p.features != 0)("features" -> B(p.features, 32 bits))

  val reply = new Area {
    val pending: Bool = RegInit(False)
    val ready: Bool = pending && !gearbox.io.busy
    when(ready)(pending := False)
    when(RegNext(lookedUp, False) || (acting && !slow))(pending := True)
    io.answer.valid := RegNext(ready, False)
    io.answer.payload := RegNext(
      readable
        .map { case (name, value) => value.resize(32).andMask(addressed(name)) }
        .reduceBalancedTree(_ | _)
    )
  }
}
