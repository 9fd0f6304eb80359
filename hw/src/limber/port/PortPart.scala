package limber.port

import limber.Isa
import spinal.core._
import spinal.lib._

/** Some of the host's registers. A part says what it needs of the shared ones, and never writes them itself. */
trait PortPart extends Area {

  /** The registers that the host can read, by name. */
  def readable: Seq[(String, Bits)] = Nil

  /** The registers that the host may write only while the core is at rest. */
  def guarded: Seq[String] = Nil

  /** Each error that it refuses an access with, and when. Where two hold, the first counts. */
  def refusals: Seq[(String, Bool)] = Nil

  /** The word of the directory that it wants next. */
  def lookUp: Option[Flow[UInt]] = None

  /** When the host's selection of an operand ends. */
  def deselects: Option[Bool] = None

  protected def laidOut(layout: String, fields: (String, Data)*): Bits =
    fields.map { case (name, value) => (value.asBits << Isa.field(layout, name).at).resize(32) }.reduce(_ | _)

  protected def directoryAt(address: UInt, valid: Bool): Option[Flow[UInt]] = {
    val wanted = Flow(UInt(log2Up(Isa.constant("control_words")) bits))
    wanted.valid := valid
    wanted.payload := address.resized
    Some(wanted)
  }
}
