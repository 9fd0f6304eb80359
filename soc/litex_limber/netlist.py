"""Synthesizes the Verilog in the current folder: a board's SoC, or the core alone for a device.

Writes `netlist.json` for nextpnr, and `design.json`: what it uses, and how to place and route it.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from litex_limber import floorplan, yosys
from litex_limber.devices import DEVICES, Device

PARTS = {"engine": "Engine", "control store": "ControlStore"}
"""What papers measure apart, by the end of its module's name."""

ALONE_MHZ = 150
"""What the placer aims at, where no PLL sets a clock."""


def _describe(device: Device, top: str, cells: Counter[str], *options: str) -> dict[str, Any]:
    if exceeded := device.exceeded(cells):
        sys.exit(f"the design does not fit: it needs {', '.join(exceeded)}")
    netlist = json.loads(yosys.NETLIST.read_text())
    try:
        floorplan.pin(netlist["modules"][top]["cells"], device)
    except ValueError as error:
        sys.exit(f"the design does not fit: {error}")
    yosys.NETLIST.write_text(json.dumps(netlist))
    return {
        "resources": device.usage(cells),
        "capacities": {each.name: each.capacity for each in device.resources if each.capacity},
        "nextpnr": [*device.nextpnr, *options] if device.nextpnr else [],
    }


def of_soc() -> dict[str, Any]:
    soc = json.loads(Path("soc.json").read_text())
    device = DEVICES[soc["device"]]
    if soc["device"].startswith("ecp5"):
        synth, apart, options = device.synth_command, ["Limber"], ["--lpf", "soc.lpf"]
    else:
        # Eight cells share an enable, so rare enables would leave cells of a full chip unusable.
        synth = f"{device.synth_command} -device u -dffe_min_ce_use 4"
        apart, options = [], ["--pcf", "soc.pcf", "--freq", str(soc["clocks"]["sys"])]
    cells, _ = yosys.synthesize(synth, "soc", apart)
    design = _describe(device, "soc", cells, "--package", soc["package"], *options)
    return design | {"clocks": soc["clocks"]}


def of_core(name: str) -> dict[str, Any]:
    device = DEVICES[name]
    # The papers' parts are Xilinx's, so only there is the design cut up to compare.
    parts = PARTS if name == "xc7" else {}
    cells, modules = yosys.synthesize(
        device.synth_command, "Limber", [f"*{end}" for end in parts.values()]
    )
    usage = {
        part: device.usage(cells)
        for part, end in parts.items()
        for module, cells in modules.items()
        if module.endswith(end)
    }
    options = ("--package", "CABGA381", "--freq", str(ALONE_MHZ))
    design = _describe(device, "Limber", cells, *options)
    # No other family has a package with a pin for each of the core's ports.
    placing: dict[str, Any] = {} if name.startswith("ecp5") else {"nextpnr": []}
    return design | placing | {"parts": usage, "clocks": {"core": ALONE_MHZ}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=["soc", *DEVICES])
    target = parser.parse_args().target
    try:
        design = of_soc() if target == "soc" else of_core(target)
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.cmd[0]} failed")
    Path("design.json").write_text(json.dumps(design))


if __name__ == "__main__":
    main()
