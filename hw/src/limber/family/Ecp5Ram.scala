package limber.family

import limber.family.Ecp5Cell.drive
import spinal.core._

/** The ECP5's block RAM with its output register on, which yosys never infers. Port A writes, and B reads. */
class Ecp5Ram(width: Int) extends Ecp5Cell("DP16KD") {
  for (port <- Seq("A", "B")) {
    addGeneric(s"DATA_WIDTH_$port", width)
    addGeneric(s"REGMODE_$port", "OUTREG")
  }

  val writeAt: Seq[Bool] = pins("ADA")(in(Bool()), Ecp5Ram.addressPins)
  val readAt: Seq[Bool] = pins("ADB")(in(Bool()), Ecp5Ram.addressPins)
  val selects: Seq[Bool] = Seq("CSA", "CSB").flatMap(pins(_)(in(Bool()), 3))

  // A 36-bit word takes the data pins of both ports.
  val written: Seq[Bool] = Seq("DIA", "DIB").flatMap(pins(_)(in(Bool()), 18))
  val word: Seq[Bool] = Seq("DOA", "DOB").flatMap(pins(_)(out(Bool()), 18))
  val CLKA, CLKB, CEA, CEB, OCEA, OCEB, WEA, WEB, RSTA, RSTB = in(Bool())
}

object Ecp5Ram {
  val addressPins: Int = 14
  val mostWords: Int = 8192

  /** Up to `mostWords`, in as many blocks side by side as their width needs. */
  def apply(readAt: UInt, write: Bool, writeAt: UInt, written: Bits): Bits = {
    val addressBits = readAt.getWidth max (if (written.getWidth > 18) 9 else 10)
    val width = if (addressBits <= 11) 9 << (11 - addressBits) else 1 << (addressPins - addressBits)
    val spare = addressPins - addressBits
    val byteEnables = if (width > 9) (1 << width / 9) - 1 else 0

    val slices = written.subdivideIn(width bits, strict = false).map { slice =>
      val block = new Ecp5Ram(width)
      drive(block.readAt, readAt << spare)
      drive(block.writeAt, writeAt ## B(byteEnables, spare bits))
      drive(block.written, slice)
      block.CEA := write
      Seq(block.CLKA, block.CLKB).foreach(_ := ClockDomain.current.readClockWire)
      Seq(block.CEB, block.OCEA, block.OCEB, block.WEA).foreach(_ := True)
      (block.selects ++ Seq(block.WEB, block.RSTA, block.RSTB)).foreach(_ := False)
      Cat(if (width == 36) block.word else block.word.slice(18, 18 + width))
    }
    Cat(slices).resize(written.getWidth)
  }
}
