package limber.port

import limber.datapath.DigitAccess
import limber.{CoreParam, Isa}
import spinal.core._
import spinal.lib._

/** Where an operand lies and how many bits of it are to move. */
case class Transfer(p: CoreParam) extends Bundle {
  val pointer: UInt = p.address
  val size: UInt = UInt(Isa.smallBits bits)
}

/** Turns the host's 32-bit words into digits and back, a bit each cycle, so that any digit width works. */
class Gearbox(p: CoreParam) extends Component {
  val io = new Bundle {
    val open: Flow[Transfer] = slave(Flow(Transfer(p)))
    val put: Flow[Bits] = slave(Flow(Bits(32 bits)))
    val get: Bool = in(Bool())
    val word: Bits = out(Bits(32 bits))
    val busy: Bool = out(Bool())

    /** Every bit of the size has moved. */
    val exhausted: Bool = out(Bool())

    /** The host gave a set bit beyond the size. */
    val overlong: Bool = out(Bool())
    val memory: DigitAccess = master(DigitAccess(p))
  }

  val word: Bits = Reg(Bits(32 bits))
  val digit: Bits = Reg(Bits(p.digitBits bits))
  val address: UInt = Reg(p.address)
  val bitsLeft: UInt = Reg(UInt(Isa.smallBits bits))
  val exhausted, overlong = Reg(Bool())
  val wordBit: UInt = Reg(UInt(5 bits)) init 0
  val digitBit: UInt = Reg(UInt(log2Up(p.digitBits) bits))
  val packing, padding, unpacking, fetch, fetching, loaded, full = RegInit(False)
  val open: Flow[Transfer] = io.open.stage()

  /** What `digitBit` says, kept in flags so that no enable waits for a comparison. */
  val midDigit, lastBit = Reg(Bool())

  fetch := unpacking && !loaded && !exhausted && !fetching && !fetch
  val stepping: Bool = packing || (unpacking && (loaded || exhausted))

  /** An input's last digit is filled up with zeros. */
  val pads: Bool = padding && exhausted && midDigit
  val digitMoves: Bool = (stepping && !exhausted) || pads
  when(!pads)(padding := False)
  val digitEnds: Bool = digitMoves && lastBit

  when(stepping) {
    word := (digit.lsb && !exhausted) ## word.dropLow(1)
    wordBit := wordBit + 1
    when(!exhausted) {
      bitsLeft := bitsLeft - 1
      exhausted := bitsLeft === 1
    }
    when(packing && exhausted && word.lsb)(overlong := True)
    when(wordBit.andR) {
      padding := packing
      packing := False
      unpacking := False
    }
  }
  when(digitMoves) {
    digit := (word.lsb && packing) ## digit.dropLow(1)
    digitBit := (digitBit + 1).andMask(!lastBit)
    midDigit := !lastBit
    lastBit := digitBit === p.digitBits - 2
    when(lastBit)(loaded := False)
  }

  full := digitEnds && !unpacking
  when(full || fetch)(address := address + 1)
  when(fetch)(fetching := True)
  when(Delay(fetch, DigitAccess.readCycles(p), init = False)) {
    digit := io.memory.digit.asBits
    fetching := False
    loaded := True
  }

  when(io.put.valid) {
    word := io.put.payload
    packing := True
  }
  when(io.get)(unpacking := True)
  when(open.valid) {
    address := open.pointer
    bitsLeft := open.size
    exhausted := open.size === 0
    digitBit := 0
    Seq(midDigit, lastBit, loaded, overlong).foreach(_ := False)
  }

  io.memory.write.valid := full
  io.memory.write.to.address := address
  io.memory.write.to.inModulusMemory := False
  io.memory.write.digit := digit.asUInt
  io.memory.read.valid := fetch
  io.memory.read.payload := address
  io.word := word
  io.busy := open.valid || packing || padding || unpacking || full
  io.exhausted := exhausted
  io.overlong := overlong
}
