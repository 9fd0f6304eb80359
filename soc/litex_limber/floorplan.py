"""Pins the engine's multipliers in the order of its stages. Left alone, nextpnr scatters them."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any


def pin_multipliers(cells: Mapping[str, Any], slices: Sequence[Sequence[str]]) -> None:
    """Gives the stages' multipliers in a yosys netlist the middle of a row of DSP `slices`."""
    ring = sorted(
        (int(stage[1]), name)
        for name, cell in cells.items()
        if cell["type"] == "MULT18X18D" and (stage := re.search(r"\.stages_(\d+)\.", name))
    )
    # Two slices share four clock enables, and nextpnr does not set which one an output register
    # obeys. With one load signal to a slice, CE0 and CE3 are never given to a load.
    multipliers = (cells[name] for _, name in ring)
    groups = [list(same) for _, same in groupby(multipliers, lambda m: m["connections"]["CE1"])]
    if len(groups) > len(slices):
        raise ValueError(f"the core needs {len(groups)} DSP slices, and there are {len(slices)}")
    for group, sites in zip(groups, slices[(len(slices) - len(groups)) // 2 :], strict=False):
        for multiplier, site in zip(group, sites, strict=False):
            multiplier["attributes"]["BEL"] = site
