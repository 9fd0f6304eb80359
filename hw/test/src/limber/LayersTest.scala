package limber

import org.scalatest.funsuite.AnyFunSuite

import java.nio.file.{Files, Paths}
import scala.jdk.StreamConverters._

/** Imports go one way: a package uses only those before it. */
class LayersTest extends AnyFunSuite {
  private val layers =
    Seq("limber", "family", "engine", "datapath", "control", "port", "plain", "core", "bus")
  private val sources = Paths.get(sys.env("MILL_WORKSPACE_ROOT"), "hw/src/limber")

  test("no package imports a later one") {
    for (file <- Files.walk(sources).toScala(Seq) if Files.isRegularFile(file)) {
      val inside = sources.relativize(file)
      val layer = if (inside.getNameCount == 1) 0 else layers.indexOf(inside.getName(0).toString)
      assert(layer >= 0, s"$file is in no layer")
      val text = Files.readString(file)
      for (later <- layers.drop(layer + 1)) assert(!text.contains(s"limber.$later"), s"$file imports $later")
    }
  }
}
