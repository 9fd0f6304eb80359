"""Judges nextpnr's report. nextpnr is told to go on after a miss, so that nothing else does."""

import math
import re
from collections.abc import Mapping
from typing import Any

Report = Mapping[str, Any]

CROSSING_PERIODS = 1.5
"""What crosses between the clocks rests for two periods of the clock that takes it (`crossing.py`).
Its wires get this many, and the rest is left for the skew between the two."""


def routed_mhz(report: Report, mhz: float, limits_mhz: Mapping[str, float]) -> float:
    """Synthesis renames the nets, but each keeps the frequency that was asked of it.

    A clock that nextpnr does not list has not been timed, and counts as 0.
    """
    reached = [
        min(clock["achieved"], limits_mhz.get(net, math.inf))
        for net, clock in report["fmax"].items()
        if abs(clock["constraint"] / mhz - 1) < 1e-3
    ]
    return math.floor(10 * min(reached, default=0)) / 10


def slow_crossings(report: Report) -> list[str]:
    """nextpnr lists the longest path from each clock to each other one, but bounds none."""
    found = []
    for path in report["critical_paths"]:
        source, sink = (path[end].split()[-1] for end in ("from", "to"))
        if source == sink or not {source, sink} <= report["fmax"].keys():
            continue
        takes = sum(step["delay"] for step in path["path"])
        may_take = CROSSING_PERIODS * 1000 / report["fmax"][sink]["constraint"]
        if takes > may_take:
            found.append(
                f"the crossing from {source} to {sink} takes {takes:.1f} ns, of {may_take:.1f}"
            )
    return found


def hold_violations(log: str) -> list[str]:
    """Only the log has them."""
    clocks = re.findall(r"Hold/min time violation for (.*):$", log, re.MULTILINE)
    return [f"a hold time is not met for {clock}" for clock in dict.fromkeys(clocks)]
