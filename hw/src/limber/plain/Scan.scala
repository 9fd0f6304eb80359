package limber.plain

import limber.Isa
import limber.family.Lean
import limber.family.Lean.Flag
import limber.port.{PortPart, Request}
import spinal.core._
import spinal.lib._

/** Serves an access a bit in each cycle, since one multiplexer for 32 bits is far smaller than 32 for one bit.
  *
  * {{{
  * acting ──▶ wait out this round of beats, and the next ──▶ 32 steps ──▶ wait until it `mayFinish` ──▶ finishing ──▶ the answer
  * }}}
  * The `beat` runs freely. The steps keep time with it, unless one `stalls`.
  */
class Scan(request: Request) extends Area {
  val stalls, mayFinish = Bool()

  val beat: UInt = Reg(UInt(5 bits)) init 0
  beat := beat + 1
  val isLastBeat: Bool = beat.andR

  val waiting, ready, scanning, closing = RegInit(False)
  val bit: UInt = Reg(UInt(5 bits)) init 0
  val steps: Bool = scanning && !stalls
  when(steps)(bit := bit + 1)

  private val ends = steps && bit.andR
  val finishing: Bool = closing && mayFinish && !stalls
  waiting.holds(from = request.acting, until = isLastBeat)
  when(isLastBeat)(ready := waiting)
  scanning.holds(from = ready && isLastBeat, until = ends)
  closing.holds(from = ends, until = finishing)

  /** The bit that the host has written. */
  val written: Bool = Lean.bitOf(request.data, bit)

  /** For a register that makes its bits in time with the steps. */
  def streamed(bit: Bool): Bits = B(32 bits, default -> bit)

  /** For a long one, in fewer LUTs than `reply` would take for it. */
  def picked(word: Data): Bool =
    Lean.bitOf(word, bit) && Vec.tabulate(32)(at => Bool(at < word.getBitsWidth))(bit)

  /** Each register must stand still during the scan. An address that no part lists reads as 0. */
  def reply(parts: Seq[PortPart], answer: Flow[Bits]): Unit = {
    val registers = parts
      .flatMap(_.readable)
      .map { case (name, value) => Isa.register(name) -> value.resize(32)(bit) }
      .toMap
    val address = request.access.address
    val lowBits = log2Up(registers.keys.max + 1)
    val read = Vec.tabulate(1 << lowBits)(registers.getOrElse(_, False))(address.resize(lowBits))
    val word = Reg(Bits(32 bits))
    when(steps)(word := (read && address.dropLow(lowBits) === 0) ## word.dropLow(1))
    answer.valid := RegNext(finishing, False)
    answer.payload := word
  }
}
