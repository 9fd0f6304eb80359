package limber.engine

import limber.{CoreParam, Isa}
import spinal.core._
import spinal.lib._

/** Rezai's multiplier, with no DSP: each cycle S ← (S + q·M) / 2^j ± Y, on whole numbers in carry-save form.
  *
  * A step ends at the next signed digit of X that is not zero, so the time depends on X.
  */
class CsdEngine(p: CoreParam) extends Engine(p) {
  private val (k, longest) = (p.digitBits, p.longestShift)
  private val width = p.residueDigits * k + longest
  require(longest <= k, "a step may cross only one digit's edge")

  val recoder = new CsdRecoder(p)
  recoder.io.start := feed.start
  recoder.io.active := feed.active
  recoder.io.x := feed.x
  private val steps = recoder.io.steps

  val loading: Bits = Reg(Bits(p.residueDigits bits))
  loading := Mux(feed.start, B(1, p.residueDigits bits), loading |<< 1)
  private def gathered(fed: UInt): Bits = {
    val bus = RegNext(fed.asBits)
    Cat(loading.asBools.map { load =>
      val digit = p.clearedByWipe(RegNextWhen(bus, load))
      when(feed.start)(digit := 0)
      digit
    })
  }
  val y: Bits = gathered(feed.y)
  val m: Bits = gathered(feed.m)
  val constant: UInt = RegNextWhen(quotientConstant.resize(longest), feed.start)

  /** The number sum + carries + carry + top·2^width. A negative one has a negative `top`. */
  case class Redundant() extends Bundle {
    val sum, carries = Bits(width bits)
    val carry: Bool = Bool()
    val top: SInt = SInt(log2Up(longest + 4) + 1 bits)

    /** Takes in `carry`, and leaves room for the next. */
    def plus(addend: Bits): Redundant = {
      val total = Redundant()
      val majority = (sum & carries) | (addend & (sum | carries))
      total.sum := sum ^ carries ^ addend
      total.carries := majority.dropHigh(1) ## carry
      total.carry := False
      total.top := top + majority.msb.asUInt.intoSInt
      total
    }

    def lowSum(bits: Int): UInt = sum.resize(bits).asUInt +^ carries.resize(bits).asUInt

    /** Rounds down, once `carry` has been taken in. */
    def shifted(bits: Int): Redundant = {
      val quotient = Redundant()
      val signed = (top ## sum).asSInt |>> bits
      quotient.sum := signed.asBits.resized
      quotient.top := signed.dropLow(width).asSInt
      quotient.carries := carries |>> bits
      quotient.carry := lowSum(bits).msb
      quotient
    }
  }

  // Between products the sum leaves a digit each cycle, through the same shifter.
  val total: Redundant = p.clearedByWipe(Reg(Redundant()))
  val q: UInt = Reg(UInt(longest bits))
  val stepping: Bool = RegNext(steps.valid, False)
  val plus: Bool = RegNext(steps.valid && steps.plus)
  val minus: Bool = RegNext(steps.valid && steps.minus)
  val shift: UInt = RegNext(Mux(steps.valid, OHToUInt(steps.shift ## False), U(0)))

  val reduced: Redundant =
    (0 until longest).foldLeft(total)((sum, bit) => sum.plus((m << bit).resize(width).andMask(q(bit))))
  val shifted: Redundant = Vec((k +: (1 to longest)).map(reduced.shifted))(shift)

  // -Y is its complement, plus one, less 2^width. The one waits in `carry`.
  val addend: Bits = y.resize(width).andMask(plus) | (~y.resize(width)).andMask(minus)
  val added: Redundant = shifted.plus(addend)
  total := added
  total.carry.allowOverride := minus
  total.top.allowOverride := added.top - minus.asUInt.intoSInt

  // Spelt out in shifts, so that synthesis spends no DSP on it.
  val low: UInt = (added.lowSum(longest) + minus.asUInt).resize(longest)
  val fullQuotient: UInt = (0 until longest).map(bit => (low |<< bit).andMask(constant(bit))).reduce(_ + _)
  val dropped: Bits = Cat((0 until longest).map(steps.shift.dropLow(_).orR))
  q := (fullQuotient & dropped.asUInt).andMask(steps.valid && stepping)
  when(steps.valid && !stepping)(total := total.getZero)

  require(
    Isa.timing("csd_exit") == 6 && Isa.timing("result_notice") == 2,
    "the recoder's four, and these two"
  )
  result.digit := RegNext(reduced.lowSum(k).resize(k))
  result.soon := RegNext(steps.valid && steps.last, False)
}
