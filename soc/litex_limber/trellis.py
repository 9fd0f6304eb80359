"""Adds a step to LiteX's own yosys and nextpnr flow for the ECP5.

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
from litex_limber.families.ecp5 import CHIPS


def device_of(platform: GenericPlatform) -> str:
    part = re.match(r"LFE5U(?:M|M5G)?-(25|45|85)F", platform.device)
    if part is None or not isinstance(platform.toolchain, LatticeTrellisToolchain):
        raise ValueError("pin_multipliers needs an ECP5 25F, 45F or 85F, and the trellis toolchain")
    return f"ecp5-{part[1]}f"


class PinningToolchain(LatticeTrellisToolchain):
    """Takes over from a platform's toolchain, and pins the multipliers before nextpnr runs."""

    def __init__(self, platform: GenericPlatform) -> None:
        self.limber_device = device_of(platform)
        super().__init__()
        # The board and the design have already given theirs clocks and options.
        self.__dict__.update(vars(platform.toolchain))

    def build(
        self,
        platform: GenericPlatform,
        fragment: object,
        build_name: str = "top",
        **options: object,
    ) -> object:
        self.netlist = f"{build_name}.{self.synth_fmt}"
        return super().build(platform, fragment, build_name=build_name, **options)

    def build_script(self) -> str:
        script = Path(super().build_script())
        step = shlex.join([sys.executable, "-m", __name__, self.limber_device, self.netlist])
        before, after = script.read_text().split("\nnextpnr-ecp5")
        script.write_text(f"{before}\n{step}\nnextpnr-ecp5{after}")
        return str(script)


def main() -> None:
    device, path = CHIPS[sys.argv[1]].sites, Path(sys.argv[2])
    netlist = json.loads(path.read_text())
    try:
        floorplan.pin(netlist["modules"]["Limber"]["cells"], device)
    except ValueError as error:
        sys.exit(f"Limber does not fit: {error}")
    path.write_text(json.dumps(netlist))


if __name__ == "__main__":
    main()
