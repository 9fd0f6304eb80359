package limber.plain

import limber.port.{PortPart, Request}
import spinal.core._
import spinal.lib._

/** Serves an access a bit in each cycle, since one multiplexer for 32 bits is far smaller than 32 for one bit.
  *
  * {{{
  * acting ──▶ wait for the first beat ──▶ 32 steps ──▶ wait until it `mayFinish` ──▶ finishing ──▶ the answer
  * }}}
  * The `beat` runs freely. The steps keep time with it, unless one `stalls`.
  */
class Scan(request: Request) extends Area {
  val stalls, mayFinish = Bool()

  /** A wipe counts the registers by all its bits. */
  val clock: UInt = Reg(UInt(8 bits)) init 0
  clock := clock + 1
  val beat: UInt = clock.resize(5)

  val waiting, scanning, closing = RegInit(False)
  val bit: UInt = Reg(UInt(5 bits)) init 0
  val steps: Bool = scanning && !stalls
  when(steps)(bit := bit + 1)

  private val begins = waiting && beat.andR
  private val ends = steps && bit.andR
  val finishing: Bool = closing && mayFinish && !stalls
  waiting.setWhen(request.acting).clearWhen(begins)
  scanning.setWhen(begins).clearWhen(ends)
  closing.setWhen(ends).clearWhen(finishing)

  /** The bit that the host has written. */
  val written: Bool = request.data(bit)

  /** For a register that makes its bits in time with the steps. */
  def streamed(bit: Bool): Bits = B(32 bits, default -> bit)

  /** Each register must stand still during the scan. An address that no part lists reads as 0. */
  def reply(parts: Seq[PortPart], answer: Flow[Bits]): Unit = {
    val read = parts.flatMap(_.readable).map { case (name, value) => request.wasAddressed(name) && value.resize(32)(bit) }
    val word = Reg(Bits(32 bits))
    when(steps)(word := read.orR ## word.dropLow(1))
    answer.valid := RegNext(finishing, False)
    answer.payload := word
  }
}
