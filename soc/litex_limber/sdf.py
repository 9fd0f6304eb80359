"""Times a routed design from nextpnr's delay file (SDF).

This checks the hold times on every chip. Where nextpnr lacks delays, it drops every path through
such a pin. `analyse` gives those pins assumed delays instead, so that no path is left out.

A pin is named `cell/pin`, a clock is named by the pin that drives it, and times are nanoseconds.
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
    def __init__(self, sdf: str, assumed: Assumed | None = None) -> None:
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
            if assumed:
                self._fill_gaps(inputs[cell], outputs[cell], assumed)
        self.arrivals = self._arrivals()

    def _read_cell(self, cell: str, text: str) -> None:
        for source, sink, *times in _ARC.findall(text):
            self.sources[f"{cell}/{sink}"][f"{cell}/{source}"] = _delay(*times)
        for pin, clock, *times in _CHECK.findall(text):
            setup, hold = _delay(*times[:2]), _delay(*times[2:])
            self.checks[f"{cell}/{pin}"] = Check(f"{cell}/{clock}", setup.most, hold.most)
            self.clock_pins.add(f"{cell}/{clock}")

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

    def _arrivals(self) -> dict[str, dict[str, Delay]]:
        """For each pin, when it can change after the edge of each clock that reaches it."""
        arrivals: dict[str, dict[str, Delay]] = defaultdict(dict)
        for pin in self.clock_pins:
            # A clock's wires are all slow or all fast together, so one corner gives their skew.
            arrivals[pin] = {
                clock: Delay(wire.most, wire.most) for clock, wire in self.sources[pin].items()
            }
        data = {pin: sources for pin, sources in self.sources.items() if pin not in self.clock_pins}
        for pin in TopologicalSorter(data).static_order():
            for source, delay in data.get(pin, {}).items():
                for clock, before in arrivals[source].items():
                    after = before + delay
                    arrivals[pin][clock] = arrivals[pin].get(clock, after) | after
        return arrivals

    def missed_holds(self) -> list[str]:
        return [
            pin
            for pin, check in self.checks.items()
            for clock, edge in self.arrivals[check.clock_pin].items()
            if clock in self.arrivals[pin]
            and self.arrivals[pin][clock].least < edge.most + check.hold
        ]

    def longest_paths(self) -> dict[tuple[str, str], float]:
        longest: dict[tuple[str, str], float] = defaultdict(float)
        for pin, check in self.checks.items():
            for sink, edge in self.arrivals[check.clock_pin].items():
                for source, arrival in self.arrivals[pin].items():
                    takes = arrival.most + check.setup - edge.least
                    longest[source, sink] = max(longest[source, sink], takes)
        return longest


def missed_holds(sdf: str) -> list[str]:
    return _Graph(sdf).missed_holds()


def analyse(
    sdf: str, assumed: Assumed, clock_nets: Mapping[str, str], asked_mhz: Mapping[str, float]
) -> Timing:
    """`clock_nets` names the net of each pin that drives a clock."""
    graph = _Graph(sdf, assumed)
    longest = {
        (clock_nets[source], clock_nets[sink]): assumed.slowdown * takes
        for (source, sink), takes in graph.longest_paths().items()
    }
    return Timing(asked_mhz, longest, graph.missed_holds())
