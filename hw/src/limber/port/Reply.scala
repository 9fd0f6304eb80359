package limber.port

import spinal.core._
import spinal.lib._

/** Answers each access once it has acted and nothing `isBusy` with it. An address that no part lists reads as 0. */
class Reply(request: Request, parts: Seq[PortPart], isBusy: Bool, answer: Flow[Bits]) extends Area {
  import request._

  val pending: Bool = RegInit(False)
  val ready: Bool = pending && !isBusy
  when(ready)(pending := False)
  when(RegNext(lookedUp, False) || (acting && !looksUp))(pending := True)

  answer.valid := RegNext(ready, False)
  answer.payload := RegNext(
    parts
      .flatMap(_.readable)
      .map { case (name, value) => value.resize(32).andMask(wasAddressed(name)) }
      .reduceBalancedTree(_ | _)
  )
}
