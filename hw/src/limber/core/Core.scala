package limber.core

import limber.CoreParam
import limber.control.{Microcode, Sequencer}
import limber.datapath.Datapath
import limber.port.{Access, HostPort}
import spinal.core._
import spinal.lib._

/** The whole core, behind a bus-free port. */
class Core(p: CoreParam) extends Component {
  val io = new Bundle {
    val access: Flow[Access] = slave(Flow(Access()))
    val answer: Flow[Bits] = master(Flow(Bits(32 bits)))
    val interrupt: Bool = out(Bool())
  }

  val port = new HostPort(p)
  val microcode = new Microcode(p)

  // The wiper holds these two in reset as it starts, which stops any program at once.
  private val working =
    if (p.vault) ClockDomain.current.copy(reset = port.io.resetting) else ClockDomain.current
  val sequencer: Sequencer = working(new Sequencer(p))
  val datapath: Datapath = working(new Datapath(p))

  port.io.access << io.access
  io.answer << port.io.answer
  io.interrupt := port.io.interrupt
  port.io.run <> sequencer.io.run
  port.io.sizes <> sequencer.io.sizes
  port.io.digits <> datapath.io.host
  port.io.directoryWord := microcode.io.directoryWord
  if (p.hardwired.nonEmpty) port.io.controlWord := microcode.io.controlWord
  port.io.products := datapath.io.products

  microcode.io.write << port.io.load
  microcode.io.pc := sequencer.io.pc
  microcode.io.controlAddress := sequencer.io.controlAddress
  sequencer.io.directoryAddress := port.io.directoryAddress
  sequencer.io.instruction := microcode.io.instruction
  sequencer.io.controlWord := microcode.io.controlWord

  datapath.io.rows <> sequencer.io.rows
  sequencer.io.summary := datapath.io.summary
  sequencer.io.linearQuiet := datapath.io.linearQuiet
  sequencer.io.datapathIdle := datapath.io.idle
}
