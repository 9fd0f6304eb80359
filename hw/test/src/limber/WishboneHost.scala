package limber

import limber.bus.Limber
import spinal.core.sim._

/** A Wishbone master that knows the core's registers by name. */
class WishboneHost(core: Limber) {
  private val wb = core.wb
  private val patience = 200

  Seq(wb.cyc, wb.stb).foreach(_ #= false)
  core.clockDomain.forkStimulus(Simulation.period)
  core.clockDomain.waitSampling(16)
  awaitEnd()

  private def access(register: String, data: Option[BigInt]): BigInt = {
    Seq(wb.cyc, wb.stb).foreach(_ #= true)
    wb.we #= data.isDefined
    wb.adr #= Isa.register(register)
    wb.dat_w #= data.getOrElse(BigInt(0))
    val timedOut = core.clockDomain.waitSamplingWhere(patience)(wb.ack.toBoolean)
    assert(!timedOut, s"no answer from `$register`")
    Seq(wb.cyc, wb.stb).foreach(_ #= false)
    wb.dat_r.toBigInt
  }

  private def word(number: BigInt, i: Int): BigInt = (number >> (32 * i)) & 0xffffffffL
  private def words(bits: Int): Range = 0 until (bits + 31) / 32

  def read(register: String): BigInt = access(register, None)
  def write(register: String, data: BigInt): Unit = access(register, Some(data))
  def busy: Boolean = read("status").testBit(Isa.field("status", "busy").at)
  def awaitEnd(): Unit = assert(Iterator.fill(patience)(busy).contains(false), "the run does not end")

  /** The first refusal since the last call, or 0. */
  def refusal(): BigInt = {
    val code = read("refused")
    write("refused", 0)
    code
  }

  def load(program: Seq[BigInt], control: Seq[BigInt]): Unit = {
    write("load_address", 0)
    program.foreach(write("load_data", _))
    write("load_address", Isa.field("load_address", "control").put(1))
    for (controlWord <- control; half <- 0 to 1) write("load_data", word(controlWord, half))
  }

  def put(slot: Int, bits: Int, value: BigInt): Unit = {
    write("select", slot)
    write("size", bits)
    words(bits).foreach(i => write("data", word(value, i)))
  }

  /** An output's size and value. */
  def get(slot: Int): (Int, BigInt) = {
    write("select", slot)
    val bits = read("size").toInt
    (bits, words(bits).map(i => read("data") << (32 * i)).sum)
  }
}
