package limber.bus

import limber.Isa
import spinal.core._

/** Every address of a window stands for one register, so that a burst or a block copy can stream to it. */
object Windows {
  private val windowBits = log2Up(Isa.constant("window_words"))

  def register(address: UInt): UInt =
    Seq("data_window" -> "data", "load_window" -> "load_data").foldLeft(address) {
      case (otherwise, (window, register)) =>
        val inside = address.dropLow(windowBits) === Isa.constant(window) >> windowBits
        Mux(inside, U(Isa.register(register), address.getWidth bits), otherwise)
    }
}
