"""Writes a SoC's Verilog, BIOS and C headers, none of which depends on the core or the firmware.

`soc.json` says how to compile for it, and how to place it. Any other flag is LiteX's.
"""

import argparse
import json
import re
from pathlib import Path
from typing import Any

from litex.soc.integration import export
from litex.soc.integration.builder import Builder

from litex_limber.targets import BOARDS, ecp5
from litex_limber.targets.base import FIRMWARE_IN_FLASH, LimberSoC
from litex_limber.targets.icebreaker import IcebreakerSoC
from litex_limber.targets.settings import Settings, parse
from litex_limber.targets.sim import SimSoC

SOCS = {
    "ulx3s-25f": ecp5.Ulx3sSoC,
    "ulx3s-85f": ecp5.Ulx3sSoC,
    "ecpix5-85f": ecp5.Ecpix5SoC,
    "colorlight-i5-25f": ecp5.ColorlightSoC,
    "icebreaker-up5k": IcebreakerSoC,
}


def generate(soc: LimberSoC, output: Path) -> None:
    builder = Builder(soc, output_dir=str(output), bios_console="disable", bios_lto=True)
    builder.build(build_name="soc", run=False)

    # With the CPU beside it, the gateware folder lacks only Limber.v.
    sources = sorted(Path(source) for source, *_ in soc.platform.sources)
    texts = [path.read_text() for path in sources if path.name not in ("Limber.v", "soc.v")]
    Path(builder.gateware_dir, "cpu.v").write_text("\n".join([*texts, "`default_nettype wire\n"]))

    # Its comments hold the date, and without that, boards that are alike share a simulator.
    top = Path(builder.gateware_dir, "soc.v")
    top.write_text(re.sub(r"(?m)^//.*", "//", top.read_text()))

    # LiteX's own csr.h pulls in its C library, which the firmware does without.
    addresses = export.get_csr_header(
        regions=soc.csr_regions,
        constants=soc.constants,
        csr_base=soc.mem_regions["csr"].origin,
        with_access_functions=False,
    )
    Path(builder.generated_dir, "csr_addresses.h").write_text(addresses)


def describe(soc: LimberSoC, settings: Settings) -> dict[str, Any]:
    return {
        "device": settings.board.device,
        "package": settings.board.package,
        "clocks": settings.clocks_mhz,
        "multiplies": re.search(r"-march=rv32i(2p0_)?m", soc.cpu.gcc_flags) is not None,
        "main_ram_bytes": soc.bus.regions["main_ram"].size,
        "firmware_in_flash": FIRMWARE_IN_FLASH if settings.board.boots_from_flash else None,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("board", choices=BOARDS)
    parser.add_argument("--sim", action="store_true")
    args, flags = parser.parse_known_args()
    settings = parse(args.board, flags)
    soc = SimSoC(settings) if args.sim else SOCS[args.board](settings)
    generate(soc, Path())
    Path("soc.json").write_text(json.dumps(describe(soc, settings)))


if __name__ == "__main__":
    main()
