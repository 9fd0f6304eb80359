package limber

import limber.bus.Generate
import org.tomlj.Toml
import spinal.core._
import spinal.core.sim._

import scala.sys.process._

/** Verilates a component as the generator would write it. Registers with no reset start at random. */
object Simulation {
  val period: Int = 10

  /** A preset with some keys changed, as in `--set`. */
  def core(preset: String, keys: String*): CoreParam = {
    val limber =
      sys.env.get("LIMBER").fold("cargo run --release --locked --quiet --".split(" ").toSeq)(Seq(_))
    val command = limber ++ Seq("generator-settings", s"--core=$preset") ++ keys.map("--set=" + _)
    new CoreParam(Toml.parse(command.!!))
  }

  def digits(p: CoreParam, bits: Int): Int = (bits + p.digitBits - 1) / p.digitBits

  def apply[T <: Component](component: => T): SimCompiled[T] =
    SimConfig.withConfig(Generate.config(".")).noOptimisation.compile(component)
}
