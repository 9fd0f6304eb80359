"""Adds two steps to LiteX's own yosys and nextpnr flow for the ECP5.

As a command, it pins the multipliers of a netlist: `python -m litex_limber.trellis DEVICE JSON`.
"""

import json
import re
import shlex
import sys
from pathlib import Path

from litex.build.generic_platform import GenericPlatform
from litex.build.lattice.trellis import LatticeTrellisToolchain

from litex_limber import floorplan
from litex_limber.devices import DEVICES


def device_of(platform: GenericPlatform) -> str:
    part = re.match(r"LFE5U(?:M|M5G)?-(25|45|85)F", platform.device)
    if part is None or not isinstance(platform.toolchain, LatticeTrellisToolchain):
        raise ValueError("pin_multipliers needs an ECP5 25F, 45F or 85F, and the trellis toolchain")
    return f"ecp5-{part[1]}f"


def pin_in_build(platform: GenericPlatform) -> None:
    device, toolchain = device_of(platform), platform.toolchain
    # Mapped with the CPU, the core's logic would be allowed to grow as deep as the CPU's.
    toolchain._yosys_cmds += [
        "hierarchy -top {build_name}",
        "setattr -mod -set keep_hierarchy 1 Limber",
    ]
    write_script = toolchain.build_script

    def write_script_with_pinning() -> str:
        script = Path(write_script())
        step = shlex.join([sys.executable, "-m", __name__, device, f"{toolchain._build_name}.json"])
        before, nextpnr, after = script.read_text().partition("\nnextpnr-ecp5")
        script.write_text(f"{before}\n{step}{nextpnr}{after}")
        return str(script)

    toolchain.build_script = write_script_with_pinning


def main() -> None:
    device, path = DEVICES[sys.argv[1]], Path(sys.argv[2])
    netlist = json.loads(path.read_text())
    try:
        floorplan.pin_multipliers(netlist["modules"]["Limber"]["cells"], device)
    except ValueError as error:
        sys.exit(f"Limber does not fit: {error}")
    path.write_text(json.dumps(netlist))


if __name__ == "__main__":
    main()
