"""Times a routed design from nextpnr's delay file (SDF), where nextpnr lacks some delays.

nextpnr drops every path through a pin for which it has no delay. Here such a pin gets an assumed
delay instead, so no path is left out. A pin is named `cell/pin`, and times are in nanoseconds.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from graphlib import TopologicalSorter

from litex_limber.timing import Timing

CLOCK_PINS = ("CLK", "CLKA", "CLKB")

_TIMES = r"\((-?\d+):-?\d+:(-?\d+)\)"
_WIRE = re.compile(rf"\(INTERCONNECT (\S+) (\S+) {_TIMES}")
_ARC = re.compile(rf"\(IOPATH (\S+) (\S+) {_TIMES}")
_CHECK = re.compile(rf"\(SETUPHOLD \(posedge (\S+)\) \(\w+ (\S+)\) {_TIMES} {_TIMES}")


@dataclass(frozen=True)
class Delay:
    least: float
    most: float

    def __add__(self, other: "Delay") -> "Delay":
        return Delay(self.least + other.least, self.most + other.most)

    def __or__(self, other: "Delay") -> "Delay":
        return Delay(min(self.least, other.least), max(self.most, other.most))


@dataclass(frozen=True)
class Assumed:
    """The delays that stand in for those that the file lacks."""

    through_logic: float
    clock_to_output: float
    setup: float
    hold: float
    slowdown: float
    """Every path is taken to be this many times as slow as its delays add up to."""


@dataclass(frozen=True)
class Check:
    clock_pin: str
    setup: float
    hold: float


def _delay(least: str, most: str) -> Delay:
    return Delay(int(least) / 1000, int(most) / 1000)


class _Graph:
    def __init__(self, sdf: str, assumed: Assumed) -> None:
        self.sources: dict[str, dict[str, Delay]] = defaultdict(dict)
        self.checks: dict[str, Check] = {}
        self.clock_pins: set[str] = set()

        inputs, outputs = defaultdict(list), defaultdict(set)
        _, wires, *cells = sdf.replace("\\", "").split("(CELL\n")
        for source, sink, *times in _WIRE.findall(wires):
            self.sources[sink][source] = _delay(*times)
            inputs[sink.rpartition("/")[0]].append(sink)
            outputs[source.rpartition("/")[0]].add(source)
        for text in cells:
            (cell,) = re.findall(r"\(INSTANCE (.*)\)", text)
            self._read_cell(cell, text)
            self._fill_gaps(inputs[cell], outputs[cell], assumed)

    def _read_cell(self, cell: str, text: str) -> None:
        for source, sink, *times in _ARC.findall(text):
            self.sources[f"{cell}/{sink}"][f"{cell}/{source}"] = _delay(*times)
        for pin, clock, *times in _CHECK.findall(text):
            setup, hold = _delay(*times[:2]), _delay(*times[2:])
            self.checks[f"{cell}/{pin}"] = Check(f"{cell}/{clock}", setup.most, hold.most)

    def _fill_gaps(self, inputs: list[str], outputs: set[str], assumed: Assumed) -> None:
        clocks = [pin for pin in inputs if pin.rpartition("/")[2] in CLOCK_PINS]
        self.clock_pins.update(clocks)
        if not clocks:
            for output in outputs:
                for pin in inputs:
                    self.sources[output].setdefault(pin, Delay(0, assumed.through_logic))
            return
        for output in outputs:
            if not self.sources[output]:
                self.sources[output][clocks[0]] = Delay(0, assumed.clock_to_output)
        passed_on = {pin for output in outputs for pin in self.sources[output]}
        for pin in set(inputs) - passed_on - set(clocks):
            self.checks.setdefault(pin, Check(clocks[0], assumed.setup, assumed.hold))

    def arrivals(self, clock_nets: Mapping[str, str]) -> dict[str, dict[str, Delay]]:
        """For each pin, when it can change after the edge of each clock that reaches it."""
        arrivals: dict[str, dict[str, Delay]] = defaultdict(dict)
        for pin in self.clock_pins:
            ((driver, wire),) = self.sources[pin].items()
            arrivals[pin] = {clock_nets[driver]: wire}
        data = {pin: sources for pin, sources in self.sources.items() if pin not in self.clock_pins}
        for pin in TopologicalSorter(data).static_order():
            for source, delay in data.get(pin, {}).items():
                for clock, before in arrivals[source].items():
                    after = before + delay
                    arrivals[pin][clock] = arrivals[pin].get(clock, after) | after
        return arrivals


def analyse(
    sdf: str, assumed: Assumed, clock_nets: Mapping[str, str], asked_mhz: Mapping[str, float]
) -> Timing:
    """`clock_nets` names the net of each pin that drives a clock."""
    graph = _Graph(sdf, assumed)
    arrivals = graph.arrivals(clock_nets)
    longest: dict[tuple[str, str], float] = defaultdict(float)
    missed_holds = []
    for pin, check in graph.checks.items():
        for sink, edge in arrivals[check.clock_pin].items():
            for source, arrival in arrivals[pin].items():
                takes = assumed.slowdown * (arrival.most + check.setup - edge.least)
                longest[source, sink] = max(longest[source, sink], takes)
                if source == sink and arrival.least < edge.most + check.hold:
                    missed_holds.append(f"clock '{sink}'")
    return Timing(asked_mhz, dict(longest), missed_holds)
