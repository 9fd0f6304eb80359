"""A netlist as yosys writes it: cells of a family, and the ports around them."""

import json
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

Net = Hashable
LOW, HIGH = "0", "1"


@dataclass
class Cell:
    type: str
    inputs: dict[str, list[Net]]
    outputs: dict[str, list[Net]]
    parameters: dict[str, str] = field(default_factory=dict)
    """Numbers are strings of bits, highest first."""
    attributes: dict[str, str] = field(default_factory=dict)
    contents: Sequence[int] | None = None
    """The bytes, of 8 or 9 bits, of the one memory in the cell's model."""

    def number(self, parameter: str, default: int = 0) -> int:
        bits = self.parameters.get(parameter)
        return default if bits is None else int(bits.replace("x", "0"), 2)


@dataclass
class Design:
    cells: dict[str, Cell]
    ports: dict[str, list[Net]]

    def of_type(self, *types: str) -> dict[str, Cell]:
        return {name: cell for name, cell in self.cells.items() if cell.type in types}


def read(path: str | Path) -> Design:
    modules = json.loads(Path(path).read_text())["modules"].values()
    [top] = (module for module in modules if "top" in module["attributes"])
    cells = {}
    for name, cell in top["cells"].items():
        pins: dict[str, dict[str, list[Net]]] = {"input": {}, "output": {}}
        for pin, bits in cell["connections"].items():
            way = "output" if cell["port_directions"][pin] == "output" else "input"
            pins[way][pin] = [LOW if bit in ("x", "z") else bit for bit in bits]
        if cell["type"] != "$scopeinfo":
            cells[name] = Cell(cell["type"], *pins.values(), cell["parameters"], cell["attributes"])
    return Design(cells, {name: port["bits"] for name, port in top["ports"].items()})
