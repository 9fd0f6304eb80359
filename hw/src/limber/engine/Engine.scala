package limber.engine

import limber.CoreParam
import spinal.core._

/** One pass of a product: Y and M a digit each cycle, zero outside the pass, beside `stages` digits of X. */
case class EngineFeed(p: CoreParam) extends Bundle {
  val startIsNext, start, active = Bool()

  /** Both hold while the pass is `active`. */
  val firstPass, lastPass = Bool()
  val x, y, m = p.digit
}

/** A product's digits, least significant first, from `result_notice` cycles after `soon`. */
case class EngineResult(p: CoreParam) extends Bundle {
  val soon: Bool = Bool()
  val digit: UInt = p.digit
}

/** What every Montgomery engine offers. */
abstract class Engine(p: CoreParam) extends Component {
  val feed: EngineFeed = in(EngineFeed(p))

  /** -1/M modulo the radix, for an engine that multiplies to find its quotient digits. */
  val quotientConstant: UInt = in(p.digit)
  val result: EngineResult = out(EngineResult(p))
}
