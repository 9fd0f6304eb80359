"""Writes a SoC's Verilog, BIOS and C headers. None of them depends on the core or the firmware."""

import argparse
import shutil
from pathlib import Path

from litex.soc.integration import export
from litex.soc.integration.builder import Builder

from litex_limber.targets import BOARDS
from litex_limber.targets.base import LimberSoC
from litex_limber.targets.sim import SimSoC
from litex_limber.targets.ulx3s import Ulx3sSoC


def generate(soc: LimberSoC, output: Path) -> None:
    builder = Builder(soc, output_dir=str(output), bios_console="disable", bios_lto=True)
    builder.build(build_name="soc", run=False)

    # With the CPU beside it, the gateware folder lacks only Limber.v.
    for source, *_ in soc.platform.sources:
        if Path(source).name.startswith("VexRiscv"):
            shutil.copy(source, Path(builder.gateware_dir, "cpu.v"))

    # LiteX's own csr.h pulls in its C library, which the firmware does without.
    addresses = export.get_csr_header(
        regions=soc.csr_regions,
        constants=soc.constants,
        csr_base=soc.mem_regions["csr"].origin,
        with_access_functions=False,
    )
    Path(builder.generated_dir, "csr_addresses.h").write_text(addresses)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("board", choices=["sim", *BOARDS])
    parser.add_argument("output", type=Path)
    args = parser.parse_args()
    generate(SimSoC() if args.board == "sim" else Ulx3sSoC(BOARDS[args.board]), args.output)


if __name__ == "__main__":
    main()
