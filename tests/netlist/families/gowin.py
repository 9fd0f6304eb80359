"""Gowin's GW2A."""

import re
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

from apycula.bslib import read_bitstream
from apycula.chipdb import load_chipdb

from tests.netlist.design import HIGH, LOW, Cell, Design
from tests.netlist.families.family import Family, Pll, our_models, routed_cells, yosys_models

BYTE_BITS = {"SDPB": 8, "SDPX9B": 9}
LINES_TO_A_ROW_OF_RAMS = 256


def _take_contents(ram: Cell) -> None:
    names, bits = [f"INIT_RAM_{row:02X}" for row in range(64)], BYTE_BITS[ram.type]
    places = range(0, 32 * bits, bits)
    ram.contents = [row >> at & 2**bits - 1 for row in map(ram.number, names) for at in places]
    ram.parameters = {name: value for name, value in ram.parameters.items() if name not in names}


def _ram_reader(bitstream: Path) -> Callable[[int, int], list[int]]:
    """Gives the bytes of the block RAM at a site. They follow the rest of the configuration."""
    chip: Any = load_chipdb(files("apycula") / "GW2A-18C.msgpack.xz")
    lines = read_bitstream(bitstream)[0][chip.height :]
    columns = chip.rev_logicinfo("BSRAM_INIT")

    def read(x: int, y: int) -> list[int]:
        last_line = LINES_TO_A_ROW_OF_RAMS * (sorted(chip.simplio_rows).index(y) + 1) - 1
        left = sum(chip[0, column].width for column in range(x))
        contents = []
        for word in range(1024):
            line = lines[last_line - (0, 128, 64, 192)[word % 4] - word // 4 % 64]
            bits = (line[left + columns[4 * bit + word // 256][0] - 1] for bit in range(18))
            value = sum(int(bit) << place for place, bit in enumerate(bits))
            contents += [value & 511, value >> 9]
        return contents

    return read


class Gowin(Family):
    pll_type = "rPLL"

    def models(self) -> str:
        ours = our_models("limber_block_ram", "SDPB", "MULT18X18")
        return yosys_models("gowin/cells_sim.v") + ours

    def adapt(self, design: Design) -> None:
        # A model's assertions need to see which of its pins are constant.
        levels = {cell.outputs["G"][0]: LOW for cell in design.of_type("GND").values()}
        levels |= {cell.outputs["V"][0]: HIGH for cell in design.of_type("VCC").values()}
        for cell in design.cells.values():
            for nets in cell.inputs.values():
                nets[:] = (levels.get(net, net) for net in nets)
        for ram in design.of_type(*BYTE_BITS).values():
            _take_contents(ram)
            ram.type = "SDPB"

    def pll(self, cell: Cell, reference_hz: float) -> Pll:
        compared = reference_hz / (cell.number("IDIV_SEL") + 1)
        output = compared * (cell.number("FBDIV_SEL") + 1)
        assert 3e6 <= compared <= 500e6 and 500e6 <= output * cell.number("ODIV_SEL") <= 1250e6
        assert cell.parameters["CLKFB_SEL"] == "internal" and cell.inputs["RESET_P"] == [LOW]
        switches = ["DYN_IDIV_SEL", "DYN_FBDIV_SEL", "DYN_ODIV_SEL", "CLKOUT_BYPASS"]
        assert all(cell.parameters[name] == "false" for name in switches)
        hertz = {cell.outputs["CLKOUT"][0]: output}
        return Pll(*cell.inputs["CLKIN"], hertz, *cell.outputs["LOCK"], *cell.inputs["RESET"], 1)

    def fill(self, design: Design, bitstream: Path, routed: Path, scratch: Path) -> None:
        read, placed = _ram_reader(bitstream), routed_cells(routed)
        for name, ram in design.of_type("SDPB").items():
            x, y, *_ = map(int, re.findall(r"\d+", placed[name]["attributes"]["NEXTPNR_BEL"]))
            ram.contents = read(x, y)
