package limber.control

import limber.family.BlockRam
import limber.{CoreParam, Isa}
import spinal.core._
import spinal.lib._

/** The image's directory of operands and entries, and after it the routines: in one RAM, or as logic. */
class ControlStore(p: CoreParam) extends Component {
  private val words = Isa.constant("control_words")
  val io = new Bundle {
    val write: Flow[MicrocodeWrite] = slave(Flow(MicrocodeWrite(p)))
    val address: UInt = in(UInt(log2Up(words) bits))
    val word: Bits = out(Bits(p.controlBits bits))
    val directoryWord: Bits = out(Bits(32 bits))
  }

  p.hardwired match {
    case None =>
      io.word := BlockRam(p, words, io.address, io.write.valid, io.write.address, io.write.word)
      io.directoryWord := io.word.resized

    case Some(routines) =>
      val directory = Isa.constant("operand_slots") + Isa.constant("entry_slots")
      val write = io.write.valid && io.write.address.resize(log2Up(words)) < directory
      io.directoryWord := BlockRam(
        p,
        directory,
        io.address,
        write,
        io.write.address,
        io.write.word.resize(32)
      )

      val address = RegNext(io.address)
      val chosen = routines.words.indices.map(address === directory + _)
      val bits = Seq.tabulate(p.controlBits) { bit =>
        chosen.zip(routines.words).collect { case (isChosen, word) if word.testBit(bit) => isChosen }.orR
      }
      io.word := RegNext(Cat(bits))
  }
}
