package limber.datapath.units.hash

import spinal.core._
import spinal.lib._

/** What a round of eight cycles does with the word that comes with it. At most one is set. */
case class Task() extends Bundle {

  /** Shifts the word into the state. */
  val loadsState: Bool = Bool()

  /** Stores it in the message schedule, whose last word comes first. */
  val loadsBlock: Bool = Bool()

  /** Takes it as the constant of one round of FIPS 180-4. */
  val mixes: Bool = Bool()

  /** Gives the next word of the result, for which the word is that of the old state. */
  val gives: Bool = Bool()
}

/** The arithmetic of SHA-2. Each sum takes one term in a cycle, so three adders serve. SHA-256 uses the low halves.
  *
  * These are the terms that a round which mixes adds in each slot, and when it stores the sums:
  * {{{
  * slot              0      1      2      3      4      5      6      7      0      1
  * state's sum                     word   h      W[t]   Σ1     Ch     Σ0     Maj
  * state                                                              e..h          a..d
  * schedule's sum                         σ0     W[t]   W[t+9] σ1
  * schedule                                                           W[t+16]
  * }}}
  * A term is chosen a cycle before it is added, or two if it comes from the state or is the word.
  */
class Sha2 extends Component {
  val io = new Bundle {

    /** One bit is set, for the cycle of the round. */
    val slot: Bits = in(Bits(8 bits))
    val nextTask: Task = in(Task())

    /** With `wide`, words have 64 bits. With `echoes`, the result is the block's words, the last loaded first. */
    val wide, echoes = in(Bool())

    /** It stands in slot 0. */
    val word: Bits = in(Bits(64 bits))

    /** Both stand from slot 2 of the round after the one that gives them, for eight cycles. */
    val result: Flow[Bits] = master(Flow(Bits(64 bits)))
  }

  private def atRoundEnd(task: Task): Task = RegNextWhen(task, io.slot(7), Task().getZero)
  val task: Task = atRoundEnd(io.nextTask)
  val lastTask: Task = atRoundEnd(task)

  /** High in that slot of a round of which this holds. It comes from a register, as it steers a whole word. */
  private def during(slot: Int)(holds: Task => Bool): Bool =
    RegNext(io.slot((slot + 7) % 8) && holds(if (slot == 0) io.nextTask else task), False)

  /** The term that one of the standard's four functions of a word gives, in that slot of a round that mixes. */
  private def spread(x: Bits, slot: Int, narrow: Seq[Int], wide: Seq[Int], lastShifts: Boolean): Bits = {
    def of(x: Bits, amounts: Seq[Int]): Bits =
      (amounts.init.map(x.rotateRight) :+ (if (lastShifts) x |>> amounts.last
                                           else x.rotateRight(amounts.last)))
        .reduce(_ ^ _)
    of(x, wide).andMask(during(slot)(_.mixes && io.wide)) |
      of(x.resize(32), narrow).andMask(during(slot)(_.mixes && !io.wide)).resize(64)
  }

  private def sum(term: Bits, clears: Bool): UInt = {
    val total = Reg(UInt(64 bits))
    total := total + RegNext(term).asUInt
    when(clears)(total := 0)
    total
  }

  val schedule = new Area {
    val words: Mem[Bits] = Mem(Bits(64 bits), 16)

    /** The place of W[t]. Loading ends at the place that is needed first. */
    val place: UInt = Reg(UInt(4 bits))
    when(io.slot(7)) {
      when(task.mixes || task.gives)(place := place + 1)
      when(io.nextTask.loadsBlock)(place := Mux(task.loadsBlock, place - 1, U(15)))
    }
    val ahead: UInt = MuxOH.or(io.slot(0, 4 bits), Seq(1, 0, 9, 14).map(U(_, 4 bits)))
    val address: UInt = RegNext(place + ahead)
    val word: Bits = RegNext(words.readAsync(address))

    val isPlain: Bool = RegNext((io.slot(2) || io.slot(3)) && task.mixes, False)
    val term: Bits = io.word.andMask(during(0)(_.loadsBlock)) | word.andMask(isPlain) |
      spread(word, 2, Seq(7, 18, 3), Seq(1, 8, 7), lastShifts = true) |
      spread(word, 5, Seq(17, 19, 10), Seq(19, 61, 6), lastShifts = true)
    words.write(
      address,
      sum(term, during(7)(_ => True)).asBits,
      during(7)(task => task.loadsBlock || task.mixes)
    )
  }

  val state = new Area {
    val a, b, c, d, e, f, g, h = Reg(Bits(64 bits))
    private def addsOldState(task: Task): Bool = task.mixes || (task.gives && !io.echoes)

    val fromFirstHalf: Bits = RegNext(
      spread(a, 5, Seq(2, 13, 22), Seq(28, 34, 39), lastShifts = false) |
        ((a & b) | (a & c) | (b & c)).andMask(during(6)(_.mixes)) |
        io.word.andMask(during(0)(task => task.loadsState || addsOldState(task)))
    )
    val fromSecondHalf: Bits = RegNext(
      spread(e, 3, Seq(6, 11, 25), Seq(14, 18, 41), lastShifts = false) |
        ((e & f) | (~e & g)).andMask(during(4)(_.mixes)) |
        h.andMask(during(1)(addsOldState))
    )
    val scheduled: Bits = schedule.word.andMask(during(3)(task => task.mixes || (task.gives && io.echoes)))
    val total: UInt = sum(fromFirstHalf | fromSecondHalf | scheduled, during(1)(_ => True))

    // In a round that does not mix, the second half shifts while the sum is still 0.
    when(RegNext(Mux(task.mixes, io.slot(6), io.slot(1) && (task.loadsState || task.gives)), False)) {
      Vec(e, f, g, h) := Vec((d.asUInt + total).asBits, e, f, g)
    }
    when(during(1)(_ => lastTask.loadsState || lastTask.mixes || lastTask.gives)) {
      Vec(a, b, c, d) := Vec(total.asBits, a, b, c)
    }
  }

  io.result.valid := RegNextWhen(lastTask.gives, io.slot(1), False)
  io.result.payload := state.a
}
