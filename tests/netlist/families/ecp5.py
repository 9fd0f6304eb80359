"""Lattice's ECP5."""

import re
import shutil
import subprocess
from pathlib import Path

from tests.netlist.design import LOW, Cell, Design
from tests.netlist.families.family import Family, Pll, our_models, routed_cells, yosys_models

NUMBERED_INPUTS = {
    "DP16KD": dict(ADA=14, ADB=14, CSA=3, CSB=3, DIA=18, DIB=18),
    "MULT18X18D": dict(A=18, B=18, C=18, CLK=1, CE=2, RST=1),
}
"""yosys leaves out those that a cell does not use."""


def _take_contents(ram: Cell) -> None:
    """Each parameter has 16 words of 20 bits, and each word two bytes of 9."""
    names = [f"INITVAL_{row:02X}" for row in range(64)]
    places = [word + byte for word in range(0, 320, 20) for byte in (0, 9)]
    ram.contents = [row >> place & 511 for row in map(ram.number, names) for place in places]
    ram.parameters = {name: value for name, value in ram.parameters.items() if name not in names}


class Ecp5(Family):
    pll_type = "EHXPLLL"

    def models(self) -> str:
        shipped = yosys_models("ecp5/common_sim.vh", "ecp5/ccu2c_sim.vh")
        ours = our_models("limber_block_ram", "DP16KD", "MULT18X18D")
        return re.sub(r"`include .*", "", shipped) + ours

    def adapt(self, design: Design) -> None:
        for cell in design.of_type(*NUMBERED_INPUTS).values():
            for name, count in NUMBERED_INPUTS[cell.type].items():
                for number in range(count):
                    cell.inputs.setdefault(f"{name}{number}", [LOW])
        for ram in design.of_type("DP16KD").values():
            _take_contents(ram)
            if ram.inputs["CEB"] == [LOW]:
                ram.parameters["DATA_WIDTH_B"] = ram.parameters["DATA_WIDTH_A"]

    def pll(self, cell: Cell, reference_hz: float) -> Pll:
        compared = reference_hz / cell.number("CLKI_DIV")
        fed_back = cell.parameters["FEEDBK_PATH"].replace("INT_", "CLK")
        inner = compared * cell.number("CLKFB_DIV") * cell.number(f"{fed_back}_DIV")
        assert 10e6 <= compared <= 400e6 and 400e6 <= inner <= 800e6
        assert cell.inputs["STDBY"] == [LOW]
        hertz = {
            net: inner / cell.number(f"{pin}_DIV")
            for pin, [net] in cell.outputs.items()
            if cell.parameters.get(f"{pin}_ENABLE") == "ENABLED"
        }
        return Pll(*cell.inputs["CLKI"], hertz, *cell.outputs["LOCK"], *cell.inputs["RST"], 1)

    def fill(self, design: Design, bitstream: Path, routed: Path, scratch: Path) -> None:
        shutil.copy(bitstream, scratch / "soc.bit")
        subprocess.run(["yowasp-ecpunpack", "soc.bit", "soc.config"], cwd=scratch, check=True)
        text = (scratch / "soc.config").read_text()
        blocks = dict(re.findall(r"^\.bram_init (\d+)\n([0-9a-f \n]*)", text, re.MULTILINE))
        placed = routed_cells(routed)
        for name, ram in design.of_type("DP16KD").items():
            number = int(placed[name]["attributes"]["WID"], 2)
            ram.contents = [int(byte, 16) for byte in blocks.pop(str(number)).split()]
        assert not blocks, "the bitstream fills a RAM that the netlist lacks"
