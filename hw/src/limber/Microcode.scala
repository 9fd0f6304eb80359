package limber

import spinal.core._
import spinal.lib._

/** A word for the program RAM or, with `control`, for the control store. */
case class MicrocodeWrite(p: CoreParam) extends Bundle {
  val control: Bool = Bool()
  val address: UInt = UInt(Isa.field("load_address", "word").width bits)
  val word: Bits = Bits(Isa.controlBits bits)
}

/** The two microcode memories. Each is read every cycle, and answers in the next. */
class Microcode(p: CoreParam) extends Component {
  private val controlWords = Isa.constant("control_words")
  val io = new Bundle {
    val write: Flow[MicrocodeWrite] = slave(Flow(MicrocodeWrite(p)))
    val pc: UInt = in(UInt(p.pcBits bits))
    val instruction: Bits = out(Bits(32 bits))
    val controlAddress: UInt = in(UInt(log2Up(controlWords) bits))
    val controlWord: Bits = out(Bits(Isa.controlBits bits))
  }

  val program: Mem[Bits] = Mem(Bits(32 bits), p.programWords)
  val control: Mem[Bits] = Mem(Bits(Isa.controlBits bits), controlWords)
  for ((ram, chosen) <- Seq(program -> !io.write.control, control -> io.write.control)) {
    ram.write(io.write.address.resized, io.write.word.resize(ram.width), io.write.valid && chosen)
    ram.addAttribute("ram_style", "block").addAttribute("no_rw_check")
  }
  io.instruction := program.readSync(io.pc)
  io.controlWord := control.readSync(io.controlAddress)
}
