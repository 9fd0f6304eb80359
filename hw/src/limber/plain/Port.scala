package limber.plain

import limber.control.{MicrocodeWrite, SizeAccess}
import limber.family.Lean.Flag
import limber.port.{Access, FixedImage, Identity, ImagePart, Loader, PortPart, Refusals, Request}
import limber.{CoreParam, Isa}
import spinal.core._
import spinal.lib._

/** The usual register map in little logic. It only joins the parts, of which the simpler ones are the usual port's. */
class Port(p: CoreParam) extends Component {
  val io = new Bundle {
    val access: Flow[Access] = slave(Flow(Access()))
    val answer: Flow[Bits] = master(Flow(Bits(32 bits)))
    val interrupt: Bool = out(Bool())
    val run: PlainRun = master(PlainRun(p))
    val sizes: SizeAccess = master(SizeAccess(p))
    val cursor: Cursor = master(Cursor(p))
    val load: Flow[MicrocodeWrite] = master(Flow(MicrocodeWrite(p)))

    /** The first control words describe the image's operands and entries. */
    val directoryAddress: UInt = out(UInt(log2Up(Isa.constant("control_words")) bits))
    val directoryWord: Bits = in(Bits(32 bits))
    val resetting, wiping = out(Bool())
  }

  val isResting: Bool = Bool()
  val request = new Request(io.access, isResting, isFrozen = False)
  val scan = new Scan(request)
  val loader: ImagePart =
    p.rom.fold[ImagePart](new Loader(p, request, io.load))(new FixedImage(_, request, io.load))
  val wiper = new Wiper(p, request, io.cursor.at)
  val runs = new Runs(p, request, scan, io.run, io.directoryWord, loader.hasImage, wiper.busy)
  val operands = new Operands(p, request, scan, io.directoryWord, io.sizes.size)
  val validity =
    new Validity(p, request, scan, operands.verdict, loader.imageChanges || wiper.wipingAll, runs.ended)

  private val parts: Seq[PortPart] = Seq(wiper, runs, loader, operands, validity, new Identity(p))
  val refusals = new Refusals(request, parts)
  scan.reply(parts :+ refusals, io.answer)

  isResting := !runs.busy
  io.interrupt := runs.interrupt
  io.resetting := wiper.resetting
  io.wiping := wiper.busy
  io.run.isGiven := RegNextWhen(validity.isValid, scan.beat === io.run.wide.resize(scan.beat.getWidth))
  io.directoryAddress := (request.wasWritten("start").asUInt @@ operands.slot).resized

  /** The last run ended without an error, and nothing has been written since. */
  val outputsStand: Bool =
    RegInit(False).holds(from = runs.ended, until = wiper.busy || loader.imageChanges || operands.replacing)

  operands.hasImage := loader.hasImage
  operands.outputsStand := outputsStand
  operands.deselecting := runs.choosing || loader.imageChanges || wiper.busy
  operands.wiping := wiper.busy
  operands.stored := io.cursor.digit

  private val writesInput = operands.gearbox.steps && operands.puts
  wiper.failure := runs.ended && runs.error.failed
  wiper.filling := operands.puts
  wiper.keeping := writesInput && operands.slot >= Isa.constant("kept_slots_from")

  io.cursor.seek.valid := operands.rewinds
  io.cursor.seek.payload := Isa.field("operand", "pointer").number(io.directoryWord).resized
  io.cursor.steps := operands.gearbox.steps || wiper.erasing
  io.cursor.writes := writesInput || (wiper.erasing && wiper.isPastKept)
  io.cursor.written := operands.gearbox.digit

  // A wipe passes every register, and spares the size of each key. The constants have the last beat.
  val lap: UInt = Reg(UInt(io.sizes.slot.getWidth - scan.beat.getWidth bits))
  when(scan.isLastBeat)(lap := lap + 1)
  when(!wiper.erasing)(lap := 0)
  private val isKeptSize = validity.isValid && lap === 0 && !scan.isLastBeat
  io.sizes.slot := lap @@ Mux(wiper.erasing, scan.beat, operands.slot)
  io.sizes.write.valid := RegNext(operands.replacing, False) || (wiper.erasing && !isKeptSize)
  io.sizes.write.payload := request.data.asUInt.resized
}
