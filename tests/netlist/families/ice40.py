"""Lattice's iCE40 UltraPlus, and the flash chip that it boots from."""

import re
import shutil
import subprocess
from pathlib import Path

from tests.netlist.design import HIGH, Cell, Design
from tests.netlist.families.family import Family, Pll, routed_cells, yosys_models

FLASH = Path(__file__).parents[1] / "flash.v"
FLASH_BYTES = 1 << 18


class Ice40(Family):
    pll_type = "SB_PLL40_PAD"

    def models(self) -> str:
        # yosys would make a write port of each turn of the loop that erases an SPRAM without power.
        erasing = r"always @\(negedge POWEROFF\) begin.*?end\n"
        shipped = re.sub(erasing, "", yosys_models("ice40/cells_sim.v"), flags=re.DOTALL)
        return shipped + FLASH.read_text()

    def adapt(self, design: Design) -> None:
        for ram in design.of_type("SB_SPRAM256KA").values():
            assert ram.inputs["POWEROFF"] == [HIGH], "its model has lost that mode"

    def pll(self, cell: Cell, reference_hz: float) -> Pll:
        compared = reference_hz / (cell.number("DIVR") + 1)
        inner = compared * (cell.number("DIVF") + 1)
        assert 10e6 <= compared <= 133e6 and 533e6 <= inner <= 1066e6
        assert cell.parameters["FEEDBACK_PATH"] == "SIMPLE"
        hertz = {cell.outputs["PLLOUTGLOBAL"][0]: inner / 2 ** cell.number("DIVQ")}
        [reference], [reset] = cell.inputs["PACKAGEPIN"], cell.inputs["RESETB"]
        return Pll(reference, hertz, *cell.outputs["LOCK"], reset, 0)

    def fill(self, design: Design, bitstream: Path, routed: Path, scratch: Path) -> None:
        shutil.copy(bitstream, scratch / "soc.bin")
        subprocess.run(["yowasp-iceunpack", "soc.bin", "soc.asc"], cwd=scratch, check=True)
        text = (scratch / "soc.asc").read_text()
        blocks = dict(re.findall(r"^\.ram_data (\d+ \d+)\n((?:\w{64}\n){16})", text, re.MULTILINE))
        placed = routed_cells(routed)
        for name, ram in design.of_type("SB_RAM40_4K").items():
            site = re.findall(r"\d+", placed[f"{name}_RAM"]["attributes"]["NEXTPNR_BEL"])
            for number, row in enumerate(blocks[" ".join(site)].split()):
                ram.parameters[f"INIT_{number:X}"] = f"{int(row, 16):0256b}"

        pins = {pin: design.ports[f"spiflash_{pin}"] for pin in ["cs_n", "clk", "mosi"]}
        image = bitstream.read_bytes().ljust(FLASH_BYTES, b"\xff")
        answer = {"miso": design.ports["spiflash_miso"]}
        design.cells["flash"] = Cell("flash", pins, answer, contents=image)
