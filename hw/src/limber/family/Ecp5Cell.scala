package limber.family

import spinal.core._

/** One of Lattice's cells, whose buses are single numbered pins. */
abstract class Ecp5Cell(name: String) extends BlackBox {
  setDefinitionName(name)

  protected def pins(name: String)(pin: => Bool, count: Int): Seq[Bool] =
    Seq.tabulate(count)(i => pin.setName(s"$name$i"))
}

object Ecp5Cell {

  /** Pins past the value's width get zeros. */
  def drive(pins: Seq[Bool], value: Data): Unit =
    pins.zip(value.asBits.resize(pins.size).asBools).foreach { case (pin, bit) => pin := bit }
}
