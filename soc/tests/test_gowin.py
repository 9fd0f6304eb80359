"""What the Gowin flow changes in a netlist, and checks in it."""

import random

import pytest

from litex_limber.families import family_of, gowin
from litex_limber.families.family import BuildError

WORDS = 4096


def words(seed):
    numbers = random.Random(seed)
    return [numbers.getrandbits(32) for _ in range(WORDS)]


def text(contents):
    return "".join(f"{word:08x}\n" for word in contents)


def blocks(contents, width, used_bits):
    """Main RAM as synthesis lays it out. A block may leave its ninth bits unused."""
    row_bits = 288 if width % 9 == 0 else 256
    depth = 64 * row_bits // width
    cells = {}
    for low in range(0, 32, used_bits):
        for first in range(0, WORDS, depth):
            parts = [word >> low & (1 << used_bits) - 1 for word in contents[first:][:depth]]
            bits = "".join(f"{part:0{width}b}"[::-1] for part in parts).ljust(64 * row_bits, "0")
            rows = (bits[at : at + row_bits][::-1] for at in range(0, len(bits), row_bits))
            parameters = dict(zip(gowin.RAM_ROWS, rows, strict=True)) | {
                "BIT_WIDTH_1": f"{width:b}"
            }
            cells[f"ram.{low}.{first}"] = {"type": "SDP", "parameters": parameters}
    return cells


@pytest.mark.parametrize("layout", [(2, 2), (4, 4), (9, 8), (36, 32)])
def test_firmware_replaces_the_placeholder_and_nothing_else(layout):
    others = {"rom": blocks(words(3), 4, 4)["ram.0.0"]}
    others["empty"] = {"type": "SDP", "parameters": {"BIT_WIDTH_1": "10010"}}
    cells = blocks(words(1), *layout) | others
    gowin.replace_ram(cells, text(words(1)), text(words(2)))
    assert cells.pop("rom") == blocks(words(3), 4, 4)["ram.0.0"]
    assert cells.pop("empty")["parameters"] == {"BIT_WIDTH_1": "10010"}
    assert cells == blocks(words(2), *layout)


def test_a_block_of_the_placeholder_that_is_not_found_fails_the_build():
    cells = blocks(words(1), 9, 8)
    del cells["ram.8.2048"]
    with pytest.raises(BuildError, match="placeholder"):
        gowin.replace_ram(cells, text(words(1)), text(words(2)))


@pytest.mark.parametrize("line", ["CLK", "CE", "RESET"])
def test_a_multiplier_off_the_first_control_lines_fails_the_build(line):
    first = dict.fromkeys(["CLK", "CE", "RESET"], "00")
    cells = {
        "sound": {"type": "MULT18X18", "attributes": first},
        "misled": {"type": "MULT18X18", "attributes": first | {line: "01"}},
    }
    assert gowin.misled_multipliers(cells) == ["misled"]


def test_a_small_lut_becomes_a_lut4_that_ignores_its_new_inputs():
    cell = {"type": "LUT2", "parameters": {"INIT": "1000"}}
    family_of("gw2a-18").floorplan({"and": cell})
    assert cell == {"type": "LUT4", "parameters": {"INIT": "1000100010001000"}}
