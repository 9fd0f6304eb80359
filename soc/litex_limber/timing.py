"""Judges a routed design's timing. nextpnr is told to go on after a miss, so nothing else does."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

CROSSING_PERIODS = 1.5
"""What crosses between the clocks rests for two periods of the clock that takes it (`crossing.py`).
Its wires get this many, and the rest is left for the skew between the two."""


@dataclass(frozen=True)
class Timing:
    asked_mhz: Mapping[str, float]
    """By clock net."""
    longest_ns: Mapping[tuple[str, str], float]
    """The slowest path from one clock net to another, or to itself."""
    missed_holds: list[str]
    """The pins whose next value can arrive before they have taken this one."""

    @classmethod
    def from_nextpnr(cls, report: Mapping[str, Any]) -> "Timing":
        clocks = report["fmax"]
        longest = {(net, net): 1000 / clock["achieved"] for net, clock in clocks.items()}
        # nextpnr lists the longest path from each clock to each other one, but bounds none.
        for path in report["critical_paths"]:
            source, sink = (path[end].split()[-1] for end in ("from", "to"))
            if source != sink and {source, sink} <= clocks.keys():
                longest[source, sink] = sum(step["delay"] for step in path["path"])
        return cls({net: clock["constraint"] for net, clock in clocks.items()}, longest, [])

    def routed_mhz(self, mhz: float) -> float:
        """Synthesis renames the nets, but each keeps the frequency that was asked of it.

        A clock that has not been timed counts as 0.
        """
        reached = [
            1000 / self.longest_ns[net, net]
            for net, asked in self.asked_mhz.items()
            if abs(asked / mhz - 1) < 1e-3 and (net, net) in self.longest_ns
        ]
        return math.floor(10 * min(reached, default=0)) / 10

    def violations(self) -> list[str]:
        found = []
        if self.missed_holds:
            count, first = len(self.missed_holds), self.missed_holds[0]
            found.append(f"the hold time is not met at {count} pins, such as {first}")
        for (source, sink), takes in self.longest_ns.items():
            may_take = CROSSING_PERIODS * 1000 / self.asked_mhz[sink]
            if source != sink and takes > may_take:
                found.append(
                    f"the crossing from {source} to {sink} takes {takes:.1f} ns, of {may_take:.1f}"
                )
        return found
