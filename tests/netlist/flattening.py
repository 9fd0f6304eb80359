"""Joins the templates of a design's cells into one flat list of parts."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tests.netlist import lowering
from tests.netlist.design import HIGH, LOW, Cell, Design, Net
from tests.netlist.lowering import Edge, Memory, Product, ReadPort, Table, Template, WritePort


def _words(contents: Sequence[int], width: int) -> list[int | None]:
    """Words that are narrower than a byte do without its ninth bit."""
    places = range(0, 8, width)
    return [byte >> place & 2**width - 1 for byte in contents for place in places]


@dataclass
class Parts:
    tables: list[Table] = field(default_factory=list)
    products: list[Product] = field(default_factory=list)
    memories: list[Memory] = field(default_factory=list)
    aliases: dict[Net, Net] = field(default_factory=dict)

    def source(self, net: Net) -> Net:
        """The one name that the parts have for a net of the design."""
        while net in self.aliases:
            net = self.aliases[net]
        return LOW if net == "x" else net

    def join(self, name: str, cell: Cell, template: Template) -> None:
        for pin, nets in cell.inputs.items():
            for inner, outer in zip(template.pins[pin], nets, strict=True):
                self.aliases[name, inner] = outer
        for pin, nets in cell.outputs.items():
            for inner, outer in zip(template.pins[pin], nets, strict=True):
                assert outer not in self.aliases, f"{name} drives a net that has a driver"
                if outer not in (LOW, HIGH):
                    self.aliases[outer] = inner if isinstance(inner, str) else (name, inner)

    def add(self, name: str, cell: Cell, template: Template) -> None:
        def net(inner: Net) -> Net:
            return self.source(inner if isinstance(inner, str) else (name, inner))

        def bus(inner: Sequence[Net]) -> list[Net]:
            return list(map(net, inner))

        def edge(inner: Edge) -> Edge:
            return Edge(net(inner.clock), inner.rising)

        for output, inputs, rows, edges, start in template.tables:
            outer_edges = tuple(map(edge, edges))
            self.tables.append(Table(net(output), bus(inputs), rows, outer_edges, start))
        for outputs, (first, second) in template.products:
            self.products.append(Product(bus(outputs), (bus(first), bus(second))))
        for width, words, read_ports, write_ports in template.memories:
            if cell.contents is not None:
                filled = _words(cell.contents, width)
                assert len(filled) == len(words), f"the contents do not fit {name}"
                words = filled
            reads = [ReadPort(*map(bus, port)) for port in read_ports]
            writes = [WritePort(edge(port.edge), *map(bus, port[1:])) for port in write_ports]
            self.memories.append(Memory(width, words, reads, writes))


def flattened(design: Design, models: str) -> Parts:
    templates = lowering.templates(list(design.cells.values()), models)
    instances = list(zip(design.cells, design.cells.values(), templates, strict=True))
    parts = Parts()
    for instance in instances:
        parts.join(*instance)
    for instance in instances:
        parts.add(*instance)
    return parts
