package limber.engine

import limber.CoreParam
import spinal.core._
import spinal.lib._

/** One step of a signed-digit product: shift right, and then add Y, subtract it, or do neither. */
case class CsdStep(p: CoreParam) extends Bundle {

  /** One-hot: bit i shifts by i + 1. */
  val shift: Bits = Bits(p.longestShift bits)
  val plus, minus, last = Bool()
}

/** Recodes X into canonical signed digits as it is fed, and then gives a step for each that is not zero.
  *
  * The signed digits are the bits of 3X less those of X. They stand one bit too high, so the first step has
  * a zero sum to shift, like any other. A run of zeros longer than `longestShift` takes further steps.
  */
class CsdRecoder(p: CoreParam) extends Component {
  val io = new Bundle {
    val start, active = in(Bool())
    val x: UInt = in(p.digit)

    /** From three cycles after the feed has ended. */
    val steps: Flow[CsdStep] = master(Flow(CsdStep(p)))
  }
  private val k = p.digitBits

  case class Recoded() extends Bundle {
    val plus, minus = Bits(k bits)

    /** The digit above X, whose bit 1 is the product's last bit. */
    val top: Bool = Bool()
  }

  val feeding: Bool = RegNext(io.active, False)
  val fed: Bool = feeding && !io.active
  val ram: Mem[Recoded] = Mem(Recoded(), p.residueDigits + 1)

  val recoding = new Area {
    val tripled: UInt = Reg(UInt(k + 2 bits))
    tripled := (io.x +^ (io.x << 1)) + tripled.dropLow(k).asUInt.andMask(!io.start)
    val x: Bits = RegNext(io.x.asBits)

    val digit: Recoded = Recoded()
    digit.plus := tripled.asBits.resize(k) & ~x
    digit.minus := ~tripled.asBits.resize(k) & x
    digit.top := fed

    val writeAt: UInt = Reg(ram.addressType)
    writeAt := (writeAt + 1).andMask(!io.start)
    ram.write(writeAt, digit, feeding)
  }

  val current, following = Reg(Recoded())
  val readAt: UInt = Reg(ram.addressType)
  val bitIndex: UInt = Reg(UInt(log2Up(k) bits))
  val priming: Bool = RegNext(fed, False)
  val scanning: Bool = RegInit(False) setWhen (priming)

  private def ahead(bits: Recoded => Bits): Bits =
    ((bits(following) ## bits(current)).dropLow(1) >> bitIndex).resize(p.longestShift)
  val plus: Bits = ahead(_.plus)
  val minus: Bits = ahead(_.minus)
  val end: Bits = ahead(digit => (digit.top ## False).resize(k))

  val step: CsdStep = CsdStep(p)
  step.shift := OHMasking.first(plus | minus | end | B(BigInt(1) << p.longestShift - 1, p.longestShift bits))
  step.plus := (plus & step.shift).orR
  step.minus := (minus & step.shift).orR
  step.last := (end & step.shift).orR

  private val shifts = 1 to p.longestShift
  val crosses: Bool = (Cat(shifts.map(bitIndex >= k - _)) & step.shift).orR
  when(scanning) {
    bitIndex := MuxOH.or(
      step.shift,
      shifts.map(by => Mux(bitIndex >= k - by, bitIndex - (k - by), bitIndex + by % k))
    )
    when(step.last)(scanning := False)
  }
  when(fed || priming || (scanning && crosses)) {
    current := following
    following := ram.readAsync(readAt)
    readAt := readAt + 1
  }
  when(io.start) {
    readAt := 0
    bitIndex := 0
  }

  io.steps.valid := RegNext(scanning, False)
  io.steps.payload := RegNext(step)
}
