package limber

import spinal.core._
import spinal.core.sim._

/** Verilates a component as the generator would write it. Registers with no reset start at random. */
object Simulation {
  val period: Int = 10

  def apply[T <: Component](component: => T): SimCompiled[T] =
    SimConfig.withConfig(Generate.config(".")).noOptimisation.compile(component)
}
