"""A design at work in simulator.cpp: its pins can be driven and watched while time passes."""

import ctypes
import random
import subprocess
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Iterable, Sequence
from ctypes import c_bool, c_double, c_uint32, c_uint64, c_void_p
from functools import cache
from graphlib import TopologicalSorter
from itertools import chain
from pathlib import Path
from typing import Any

from tests.netlist.design import HIGH, LOW, Design, Net
from tests.netlist.flattening import Parts, flattened
from tests.netlist.lowering import Edge, Table, WritePort

NO_MEMORY = -1
Edges = tuple[Edge, ...]


@cache
def _simulator() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        source, built = Path(__file__).with_name("simulator.cpp"), f"{folder}/simulator.so"
        flags = ["-O2", "-march=native", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
        subprocess.run(["g++", *flags, source, "-o", built], check=True)
        library = ctypes.CDLL(built)
    library.create.restype, library.level.restype, library.run.restype = c_void_p, c_bool, c_double
    return library


def _array(kind: Any, values: Iterable[int]) -> Any:
    listed = list(values)
    return (kind * len(listed))(*listed)


class _Layout:
    """Numbers the nodes as the simulator wants them. It takes a key that is new as a new node."""

    def __init__(self, parts: Parts) -> None:
        self.numbers: dict[Net, int] = {}
        self.tables = [*parts.tables, Table(HIGH, [], 1)]
        self.blocks = [(NO_MEMORY, outputs, factors) for outputs, factors in parts.products]
        self.write_ports: dict[Edges, list[tuple[int, WritePort]]] = defaultdict(list)
        for index, memory in enumerate(parts.memories):
            self.blocks += [(index, outputs, (at, [])) for outputs, at in memory.read_ports]
            for port in memory.write_ports:
                self.write_ports[(port.edge,)].append((index, port))

        reads = {table.output: table.inputs for table in self.tables if not table.edges}
        for block, (_, outputs, buses) in enumerate(self.blocks):
            reads["block", block] = list(chain(*buses))
            reads |= {output: [("block", block)] for output in outputs}
        in_order = TopologicalSorter(reads).static_order()
        self.unclocked_words = self.fill_words(net for net in in_order if net in reads).stop

        flip_flops: dict[Edges, list[Net]] = {edges: [] for edges in self.write_ports}
        for table in self.tables:
            if table.edges:
                flip_flops.setdefault(table.edges, []).append(table.output)
        self.edges = {edges: self.fill_words(nets) for edges, nets in flip_flops.items()}

        self.readers = sorted(
            (self[net], self[table.output], bit)
            for table in self.tables
            for bit, net in enumerate(table.inputs)
        )
        self.bus_readers: list[tuple[int, int, int, int]] = []

    def __getitem__(self, key: Net) -> int:
        return self.numbers.setdefault(key, len(self.numbers))

    def fill_words(self, keys: Iterable[Net]) -> range:
        first = len(self.numbers) // 64
        for key in keys:
            self[key]
        while len(self.numbers) % 64:
            self[object()]
        return range(first, len(self.numbers) // 64)

    def bus(self, nets: Sequence[Net], block: Net = "no block") -> int:
        assert len(nets) <= 64
        node = self[object()]
        self.bus_readers += [(self[net], node, self[block], bit) for bit, net in enumerate(nets)]
        return node


class Circuit:
    """What the models leave undefined at power-up is random. A net with no driver starts low."""

    def __init__(self, design: Design, models: str) -> None:
        self.ports, self.now = design.ports, 0.0
        self._parts = flattened(design, models)
        self._layout = layout = _Layout(self._parts)
        steps = [*self._blocks(), *self._edges()]
        layout.fill_words([LOW, *(self._parts.source(net) for net in chain(*self.ports.values()))])

        rows = {layout[table.output]: table.rows for table in layout.tables}
        tables = _array(c_uint64, (rows.get(node, 0) for node in range(len(layout.numbers))))
        self._handle = c_void_p(_simulator().create(len(tables), layout.unclocked_words, tables))
        weakref.finalize(self, _simulator().destroy, self._handle)
        for name, readers in [("tables", layout.readers), ("buses", sorted(layout.bus_readers))]:
            nets = _array(c_uint32, (net for net, *_ in readers))
            rest = _array(c_uint32, chain(*(reader[1:] for reader in readers)))
            self._call(f"connect_{name}", len(nets), nets, rest)

        chance = random.Random(1)
        for width, words, read_ports, write_ports in self._parts.memories:
            addresses = 2 ** max(len(port.address) for port in [*read_ports, *write_ports])
            assert addresses <= len(words), "a model's address can pass its memory's end"
            filled = (chance.getrandbits(width) if word is None else word for word in words)
            self._call("add_memory", len(words), _array(c_uint64, filled))
        for step in steps:
            self._call(*step)
        high = [
            layout[table.output]
            for table in layout.tables
            if table.edges and (chance.getrandbits(1) if table.start is None else table.start)
        ]
        self._call("power_up", len(high), _array(c_uint32, high))

    def _blocks(self) -> Iterable[tuple[Any, ...]]:
        layout = self._layout
        for index, (memory, outputs, buses) in enumerate(layout.blocks):
            block, nets = ("block", index), _array(c_uint32, (layout[net] for net in outputs))
            first, second = (layout.bus(nets, block) for nets in buses)
            yield "add_block", layout[block], first, second, memory, len(nets), nets

    def _edges(self) -> Iterable[tuple[Any, ...]]:
        layout = self._layout
        for edges, words in layout.edges.items():
            for edge in edges:
                yield "add_edge", layout[edge.clock], edge.rising, words.start, words.stop
            for memory, (_, *buses) in layout.write_ports[edges]:
                yield "add_write_port", memory, *map(layout.bus, buses)

    def _call(self, function: str, *arguments: Any) -> Any:
        return getattr(_simulator(), function)(self._handle, *arguments)

    def _node(self, net: Net) -> int:
        return self._layout.numbers[self._parts.source(net)]

    def joined(self, port: str, other: str) -> bool:
        return self._node(*self.ports[port]) == self._node(*self.ports[other])

    def is_read(self, port: str) -> bool:
        layout = self._layout
        clocks = (layout[edge.clock] for edge in chain(*layout.edges))
        read = (net for net, *_ in [*layout.readers, *layout.bus_readers])
        return self._node(*self.ports[port]) in chain(clocks, read)

    def oscillate(self, port: str, hertz: float) -> None:
        """From time 0, with its first rising edge half a period later."""
        self._call("add_oscillator", self._node(*self.ports[port]), c_double(hertz))

    def __setitem__(self, port: str, value: int) -> None:
        for bit, net in enumerate(self.ports[port]):
            self._call("drive", self._node(net), value >> bit & 1)

    def __getitem__(self, port: str) -> int:
        levels = (self._call("level", self._node(net)) for net in self.ports[port])
        return sum(level << bit for bit, level in enumerate(levels))

    def run_to(self, end: float) -> None:
        self.now = self._call("run", c_double(end), self._node(LOW))

    def wait_for(self, port: str, level: int, end: float) -> bool:
        """Whether the port took that level by the time `end`."""
        if self[port] != level:
            self.now = self._call("run", c_double(end), self._node(*self.ports[port]))
        return self[port] == level
