package limber.port

import spinal.core._

/** A 64-bit counter in 16-bit parts, whose carries are worked out a cycle ahead to keep them short. */
class CycleCounter extends Component {
  val io = new Bundle {
    val clear, count = in(Bool())
    val cycles: UInt = out(UInt(64 bits))
  }

  val parts: Seq[UInt] = Seq.fill(4)(Reg(UInt(16 bits)) init 0)
  val lowIsFull: Bool = RegInit(False)
  when(io.count)(lowIsFull := parts.head === parts.head.maxValue - 1)
  val isFull: Seq[Bool] = lowIsFull +: parts.tail.map(part => RegNext(part.andR))

  for ((part, i) <- parts.zipWithIndex) {
    when(isFull.take(i).fold(io.count)(_ && _))(part := part + 1)
    when(io.clear)(part := 0)
  }
  when(io.clear)(lowIsFull := False)
  io.cycles := Cat(parts).asUInt
}
