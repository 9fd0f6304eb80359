import mill._, scalalib._, scalafmt._

object hw extends ScalaModule with ScalafmtModule {
  def scalaVersion = "2.13.16"
  val spinal = "1.14.2"
  def ivyDeps = Agg(
    mvn"com.github.spinalhdl::spinalhdl-core:$spinal",
    mvn"com.github.spinalhdl::spinalhdl-lib:$spinal",
    mvn"org.tomlj:tomlj:1.1.1",
    mvn"org.checkerframework:checker-qual:3.21.2" // tomlj's annotations, which scalac must see
  )
  def scalacPluginIvyDeps = Agg(mvn"com.github.spinalhdl::spinalhdl-idsl-plugin:$spinal")
  def mainClass = Some("limber.bus.Generate")

  def definition = Task.Source(moduleDir / "isa.toml")
  def resources = Task {
    os.copy.into(definition().path, Task.dest)
    Seq(PathRef(Task.dest))
  }

  object test extends ScalaTests with TestModule.ScalaTest with ScalafmtModule {
    def ivyDeps = Agg(mvn"org.scalatest::scalatest:3.2.19")
  }
}
