package limber.bus

import limber.CoreParam
import org.tomlj.Toml
import spinal.core._

import java.nio.file.Paths

/** Writes `OUT_DIR/Limber.v` for what `limber generator-settings` prints. */
object Generate {
  def config(directory: String): SpinalConfig = SpinalConfig(
    targetDirectory = directory,
    defaultConfigForClockDomains = ClockDomainConfig(resetKind = SYNC),
    privateNamespace = true,
    inlineRom = true,
    // Line numbers in names would let a new comment change the placement, and so the clock.
    nameWhenByFile = false,
    rtlHeader = "SPDX-License-Identifier: BSD-2-Clause\nCopyright (c) 2026, The Limber authors",
    headerWithDate = false,
    headerWithRepoHash = false
  )

  def main(args: Array[String]): Unit = {
    require(args.length == 3, "usage: SETTINGS.toml OUT_DIR wishbone|axi4-lite|axi4")
    val param = new CoreParam(Toml.parse(Paths.get(args(0))))
    config(args(1))
      .copy(netlistFileName = "Limber.v")
      .generateVerilog(args(2) match {
        case "wishbone"  => new Limber(param)
        case "axi4-lite" => new AxiLiteLimber(param)
        case "axi4"      => new Axi4Limber(param)
      })
  }
}
