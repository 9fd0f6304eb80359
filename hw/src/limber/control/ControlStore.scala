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

  /** The low bits of the first words. */
  private def memory(words: Int, width: Int, write: Bool): Bits = p.rom match {
    case None => BlockRam(p, words, io.address, write, io.write.address, io.write.word.resize(width))
    case Some(rom) =>
      BlockRam.rom(p, words, width, io.address, rom.control.take(words).map(_ % (BigInt(1) << width)))
  }

  p.hardwired match {
    case None =>
      io.word := memory(words, p.controlBits, io.write.valid)
      io.directoryWord := io.word.resized

    case Some(routines) =>
      val directory = Isa.constant("operand_slots") + Isa.constant("entry_slots")
      val write = io.write.valid && io.write.address.resize(log2Up(words)) < directory
      io.directoryWord := memory(directory, 32, write)

      val address = RegNext(io.address)
      val chosen = routines.words.indices.map(address === directory + _)
      val bits = Seq.tabulate(p.controlBits) { bit =>
        chosen.zip(routines.words).collect { case (isChosen, word) if word.testBit(bit) => isChosen }.orR
      }
      io.word := RegNext(Cat(bits))
  }
}
