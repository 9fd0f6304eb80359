"""Adds Limber to litex-boards' own ULX3S SoC, which stays as it is: SDRAM, BIOS and all."""

import argparse

from litex.soc.integration.builder import Builder
from litex_boards.targets.radiona_ulx3s import BaseSoC

from litex_limber import add_limber


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", action="store_true", help="run yosys and nextpnr too")
    build = parser.parse_args().build

    soc = BaseSoC(device="LFE5U-45F", integrated_rom_size=0x20000)
    # The design has no PLL output to spare, so the core shares its clock.
    add_limber(soc, stages=4, pin_multipliers=True, programs=["rsa-public", "x25519"])

    builder = Builder(soc, output_dir="build/ulx3s", compile_software=build)
    builder.build(run=build, timingstrict=True)


if __name__ == "__main__":
    main()
