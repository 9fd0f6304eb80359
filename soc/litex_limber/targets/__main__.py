"""Writes a SoC's Verilog, BIOS and C headers, none of which depends on the core or the firmware.

The board is `board.json`, and the flags are LiteX's. `soc.json` then says how to compile for the
SoC, and `target.json` how to place it.
"""

import argparse
import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

from litex.soc.integration import export
from litex.soc.integration.builder import Builder

from litex_limber.board import FIRMWARE_IN_FLASH, Board
from litex_limber.targets.base import LimberSoC
from litex_limber.targets.real import BoardSoC
from litex_limber.targets.settings import Settings, parse
from litex_limber.targets.sim import SimSoC


def generate(soc: LimberSoC, output: Path) -> None:
    builder = Builder(soc, output_dir=str(output), bios_console="disable", bios_lto=True)
    builder.build(build_name="soc", run=False)

    # With the CPU beside it, the gateware folder lacks only Limber.v.
    sources = sorted(Path(source) for source, *_ in soc.platform.sources)
    texts = [path.read_text() for path in sources if path.name != "soc.v"]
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
        "core_clock_choices": sorted(soc.core_clock_choices),
        "multiplies": re.search(r"-march=rv32i(2p0_)?m", soc.cpu.gcc_flags) is not None,
        "main_ram_bytes": soc.bus.regions["main_ram"].size,
        "firmware_in_flash": FIRMWARE_IN_FLASH if settings.board.boots_from_flash else None,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--sim", action="store_true")
    args, flags = parser.parse_known_args()
    settings = parse(Board(**json.loads(Path("board.json").read_text())), flags)
    soc = SimSoC(settings) if args.sim else BoardSoC(settings)
    generate(soc, Path())
    Path("soc.json").write_text(json.dumps(describe(soc, settings)))
    clocks = {name: hz / 1e6 for name, hz in settings.hertz.items()}
    Path("target.json").write_text(json.dumps({"board": asdict(settings.board), "clocks": clocks}))


if __name__ == "__main__":
    main()
