package limber

import limber.bus.Limber
import org.scalatest.funsuite.AnyFunSuite
import spinal.core.sim._

import scala.util.Random

/** The register map over Wishbone, with a small image whose output lies on top of its input. */
abstract class PortTest(preset: String, keys: String*) extends AnyFunSuite {
  private val p =
    Simulation.core(preset, Seq("max_bits=256", "memory_digits=64", "program_words=64") ++ keys: _*)
  private lazy val compiled = Simulation(new Limber(p))

  private val (input, output, neighbour, neighbourOutput, unusedSlot) = (0, 1, 2, 3, 4)
  private val (echo, spin, unusedEntry) = (0, 1, 2)
  private val capacity = 16 * p.digitBits

  private def packed(layout: String, fields: (String, Int)*): BigInt =
    fields.map { case (name, value) => Isa.field(layout, name).put(value) }.sum

  private def instruction(opcode: String, fields: (String, Int)*): BigInt =
    packed("instruction", ("opcode" -> Isa.opcode(opcode)) +: fields: _*)

  private def copySize(from: Int, to: Int): BigInt = {
    val last = Isa.constant("registers") - 1
    instruction("add", "d" -> (last - to), "a" -> (last - from), "immediate" -> 1)
  }

  private def operand(kind: String, pointer: Int): BigInt = {
    val code = Isa.field("operand", "kind").code(kind)
    packed("operand", "kind" -> code, "pointer" -> pointer, "capacity" -> capacity)
  }

  private val program = Seq(
    copySize(input, output),
    copySize(neighbour, neighbourOutput),
    instruction("halt"),
    instruction("jmp", "wide" -> 3)
  )
  private val operands =
    for (at <- Seq(3, 3 + Simulation.digits(p, capacity)); kind <- Seq("input", "output"))
      yield operand(kind, at)
  private val entries = Seq(0, 3).map(address => packed("entry", "used" -> 1, "address" -> address))
  private val directory = operands.padTo(Isa.constant("operand_slots"), BigInt(0)) ++
    entries.padTo(Isa.constant("entry_slots"), BigInt(0))

  private def withHost(name: String)(body: WishboneHost => Unit): Unit =
    test(name)(compiled.doSim(name.filter(_.isLetter), seed = 1)(core => body(new WishboneHost(core))))

  private def withImage(name: String)(body: WishboneHost => Unit): Unit = withHost(name) { host =>
    host.load(program, directory)
    body(host)
    assert(host.refusal() == 0, "an access was refused that should not be")
  }

  private def refuses(host: WishboneHost, error: String)(access: => Unit): Unit = {
    assert(host.refusal() == 0)
    access
    assert(host.refusal() == Isa.error(error), s"expected $error")
  }

  private def runEcho(host: WishboneHost): Unit = {
    host.write("start", echo)
    host.awaitEnd()
    assert(host.read("error") == 0)
  }

  withImage("operands of awkward sizes come back, and leave their neighbour alone") { host =>
    val random = new Random(1)
    val guard = BigInt(capacity, random)
    host.put(neighbour, capacity, guard)
    // Downwards, so that each value lands on the digits of a longer one.
    for (
      bits <- Seq(capacity, capacity - 1, 257, 256, 255) ++ (73 to 0 by -1);
      value <- Seq(BigInt(bits, random), (BigInt(1) << bits) - 1)
    ) {
      host.put(input, bits, value)
      assert(host.read("valid").testBit(input), s"at $bits bits")
      runEcho(host)
      assert(host.get(output) == (bits, value))
    }
    assert(host.get(neighbourOutput) == (capacity, guard))
  }

  withImage("a run refuses the host's accesses, and they change nothing") { host =>
    host.put(input, 40, 0x123456789aL)
    host.write("start", spin)
    for (register <- Seq("start", "select", "size", "data", "load_address", "load_data"))
      refuses(host, "busy")(host.write(register, 0))
    refuses(host, "busy")(assert(host.read("data") == 0))
    assert(host.busy)

    host.write("abort", 1)
    host.awaitEnd()
    assert((host.read("error") & 0xffff) == Isa.error("aborted"))
    host.write("select", output)
    refuses(host, "bad-access")(assert(host.read("data") == 0))
    if (p.wipes) host.put(input, 40, 0x123456789aL)
    runEcho(host)
    assert(host.get(output) == (40, BigInt(0x123456789aL)))
  }

  withImage("operands move only their own way") { host =>
    refuses(host, "bad-access")(host.write("data", 1))
    host.put(input, 8, 0xab)
    refuses(host, "bad-access")(host.write("data", 1))
    runEcho(host)
    host.write("select", input)
    refuses(host, "bad-access")(assert(host.read("data") == 0))
    for (slot <- Seq(output, unusedSlot, Isa.constant("operand_slots") + input)) {
      host.write("select", slot)
      refuses(host, "bad-access")(host.write("size", 8))
    }
    assert(host.get(output) == (8, BigInt(0xab)))
  }

  withImage("a word past the program RAM is refused, and does not wrap") { host =>
    for (address <- Seq(p.programWords, 256, 512, 0x8000)) {
      host.write("load_address", address)
      refuses(host, "bad-access")(host.write("load_data", 0))
    }
    runEcho(host)
  }

  withImage("a size or a value that is too long leaves its input invalid") { host =>
    for (bits <- Seq(capacity + 1, 0x10008)) {
      host.put(input, 8, 1)
      refuses(host, "too-long")(host.write("size", bits))
      assert(host.read("valid") == 0)
    }
    for (bits <- Seq(1, 17, 18, 31, 33, 63); stray <- Seq(bits, bits | 31)) {
      host.put(input, 8, 1)
      refuses(host, "too-long")(host.put(input, bits, BigInt(1) << stray))
      assert(host.read("valid") == 0)
    }
  }

  withImage("a core with no vault does not lock") { host =>
    host.write("vault", Isa.field("vault", "lock").put(1))
    assert(host.refusal() == (if (p.plain) Isa.error("bad-access") else 0))
    assert(host.read("vault") == 0)
    host.load(program, directory)
    runEcho(host)
  }

  withHost("only an entry of the image starts") { host =>
    refuses(host, "no-such-entry")(host.write("start", echo))
    host.load(program, directory)
    for (entry <- Seq(unusedEntry, Isa.constant("entry_slots") + echo)) {
      refuses(host, "no-such-entry")(host.write("start", entry))
      assert(host.read("status") == 0)
    }
    runEcho(host)
  }
}

class HostPortTest extends PortTest("fast", "stages=1", "vault=false")

/** Its digits do not divide a word, as those of `least` do. */
class PlainPortTest extends PortTest("least", "digit_bits=18")
