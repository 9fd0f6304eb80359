package limber.plain

import limber.Isa
import spinal.core._
import spinal.lib._

/** Decodes a program word that stands for several cycles. A test takes one LUT, since it reads only five bits. */
class Opcode(instruction: Bits) {
  private val whole = Isa.instruction("opcode").number(instruction)
  private val low = whole.resize(log2Up(Isa.opcodes.map(Isa.opcode).max + 1))
  val isRows: Bool = Isa.instruction("rows").set(instruction)

  /** For a word that is known to be scalar and legal. */
  def is(names: String*): Bool = names.map(low === Isa.opcode(_)).orR
  def isLegal: Bool = is(Isa.opcodes: _*) && whole.dropLow(low.getWidth) === 0

  /** The same, from the word's second cycle. */
  def was(names: String*): Bool = RegNext(is(names: _*))

  /** Holds in the cycle after one in which the `condition` did. */
  def after(condition: Bool, names: String*): Bool = RegNext(Mux(condition, is(names: _*), False))

  /** Tells the two sets of names apart by one bit, for a word that has one of them. */
  def isRather(these: String*)(those: String*): Bool = {
    def bits(names: Seq[String], at: Int) = names.map(name => BigInt(Isa.opcode(name)).testBit(at)).toSet
    val at = low.bitsRange.find(at => bits(these, at).intersect(bits(those, at)).isEmpty)
    require(at.nonEmpty, s"no bit of the opcode tells $these from $those")
    if (bits(these, at.get).head) low(at.get) else !low(at.get)
  }
}
