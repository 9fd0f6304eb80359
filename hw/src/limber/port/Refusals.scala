package limber.port

import limber.Isa
import spinal.core._
import spinal.lib._

/** Keeps the first reason for which an access was refused, until the host clears it.
  *
  * If one access has several, that of the earliest of the `parts` counts.
  */
class Refusals(request: Request, parts: Seq[PortPart]) extends PortPart {
  import request._

  val isEarly: Bool = acting && !atRest && (parts.flatMap(_.guarded).map(wasWritten) :+ wasRead("data")).orR
  val reason: UInt = U(0, 4 bits)
  for ((error, holds) <- (parts.flatMap(_.refusals) :+ ("busy" -> isEarly)).reverse) {
    when(holds)(reason := Isa.error(error))
  }

  val first: UInt = Reg(UInt(4 bits)) init 0
  when(first === 0)(first := RegNext(reason) init 0)
  when(acting && wasWritten("refused"))(first := 0)

  override val readable: Seq[(String, Bits)] = Seq("refused" -> first.asBits)
}
