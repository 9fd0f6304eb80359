package limber.datapath.units.hash

import limber.datapath.Row
import limber.datapath.units.Borrower
import limber.{CoreParam, Isa}
import spinal.core._
import spinal.lib._

object HashUnit extends Borrower.Kind(name = "hash", feature = "hash_unit") {
  def runs(row: Row): Bool = !row.is("hash", "none")
  def build(p: CoreParam): Borrower = new HashUnit(p)
}

object HashState extends SpinalEnum(binaryOneHot) {
  val idle, starting, running, done = newElement()
}

/** Runs a row that has `hash`, alone, on numbers in the digit memory. It keeps nothing from one row to the next.
  *
  * It works in rounds of eight cycles, each of which reads one word, a byte in a cycle: the state, the block, the
  * round constants, and the state again. The arithmetic is two rounds behind the reads, and the writes three.
  * {{{
  * state    idle ─▶ starting ─▶ running ───────────────────────────────────────────────▶ done ─▶ idle
  * task                         loadsState ─▶ loadsBlock ─▶ mixes ─▶ gives ─▶ none
  * rounds                       8             16            64, 80   8        the writes' tail
  * }}}
  * A row that `reverses` only loads a block of eight words, and gives it.
  */
class HashUnit(p: CoreParam) extends Borrower(p) {
  private val roundCycles = Isa.timing("hash_round")
  require(roundCycles == ByteReader.cycles && Isa.timing("hash_start") == 2, "the pipelines below")

  val wide: Bool = RegNext(!io.row.is("hash", "sha256"))
  val reverses: Bool = RegNext(io.row.is("hash", "reverse"))

  val plan = new Area {
    val state: HashState.C = RegInit(HashState.idle)
    val starting: Bool = state === HashState.starting
    val running: Bool = state === HashState.running
    val done: Bool = state === HashState.done

    val slot: Bits = Reg(Bits(roundCycles bits)) init 0
    val task: Task = Reg(Task()) init Task().getZero
    val roundsLeft: UInt = Reg(UInt(7 bits))
    val ends: Bool = RegNext(slot(roundCycles - 2) && roundsLeft === 1, False)
    val isOver: Bool = ends && !task.asBits.orR

    slot := slot.dropHigh(1) ## (starting || (slot.msb && !isOver))
    when(slot.msb)(roundsLeft := roundsLeft - 1)

    when(state === HashState.idle && io.wanted)(state := HashState.starting)
    when(starting)(state := HashState.running)
    when(isOver)(state := HashState.done)
    when(done)(state := HashState.idle)

    private def begin(next: Bool, rounds: UInt): Unit = {
      next := True
      roundsLeft := rounds.resized
    }
    when(ends) {
      task := task.getZero
      roundsLeft := Isa.timing("hash_tail_rounds")
    }
    when(starting && !reverses)(begin(task.loadsState, U(8)))
    when((starting && reverses) || (ends && task.loadsState))(
      begin(task.loadsBlock, Mux(reverses, U(8), U(16)))
    )
    when(ends && task.loadsBlock && !reverses)(begin(task.mixes, Mux(wide, U(80), U(64))))
    when(ends && (task.mixes || (task.loadsBlock && reverses)))(begin(task.gives, U(8)))
  }
  private val (slot, task) = (plan.slot, plan.task)
  io.done := plan.done

  val reader = new ByteReader(p)
  reader.io.rewind := plan.starting || plan.ends
  reader.io.pointer :=
    Mux(
      task.mixes,
      io.row.e.value.resize(p.addressBits),
      Mux(task.loadsBlock, io.row.b.pointer, io.row.a.pointer)
    )
  reader.io.step := (task.loadsState || task.loadsBlock || task.mixes || (task.gives && !reverses)) &&
    (wide || slot.takeLow(4).orR)
  reader.io.digit := io.memory.digit
  io.memory.read << reader.io.read

  /** What HMAC adds to each byte of its key, without carries. */
  val pad: Bits = RegNextWhen(io.row.e.length.asBits.resize(8).andMask(task.loadsBlock), slot.msb)
  val word: Bits = Reg(Bits(64 bits))
  word := (reader.io.byte ^ pad) ## word.dropLow(8)

  val sha2 = new Sha2
  sha2.io.slot := slot
  sha2.io.nextTask := RegNextWhen(task, slot.msb, task.getZero)
  sha2.io.wide := wide
  sha2.io.echoes := reverses
  sha2.io.word := word

  /** The result's bytes, and then as many zeros as fill its last digit. */
  val output = new Area {
    private val result = sha2.io.result
    val index: UInt = Reg(UInt(3 bits))
    index := (index + 1).andMask(!slot(1))
    val fills: Bool = RegNextWhen(result.valid, slot(1), False) && !result.valid

    private def among(count: Int => Int): Bool = {
      def mask(bits: Int): Bits = B((1 << count(bits)) - 1, 8 bits)
      Mux(wide, mask(512), mask(256))(index)
    }
    private def zeros(bits: Int): Int = ((p.digitBits - bits % p.digitBits) % p.digitBits + 7) / 8

    val byte: Flow[Bits] = Flow(Bits(8 bits))
    byte.valid := (result.valid && among(_ / 64)) || (fills && among(zeros))
    byte.payload := result.payload.subdivideIn(8 bits)(index ^ U(7).andMask(reverses)).andMask(result.valid)
  }

  val writer = new ByteWriter(p)
  writer.io.rewind := plan.starting
  writer.io.pointer := io.row.d.address
  writer.io.byte << output.byte.stage()
  io.memory.write << writer.io.write
}
