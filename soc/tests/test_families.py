"""A design that is too large, or has lost a part, must not pass."""

from collections import Counter

import pytest

from litex_limber.families import family_of
from litex_limber.families.family import BuildError


def test_one_cell_too_many_does_not_fit():
    up5k = family_of("ice40-up5k")
    assert up5k.exceeded(Counter(SB_RAM40_4K=30, SB_MAC16=8)) == []
    assert up5k.exceeded(Counter(SB_RAM40_4K=30, SB_RAM40_4KNR=1)) == ["31 block RAMs of 30"]
    assert family_of("ecp5-25f").exceeded(Counter(LUT4=24287, CCU2C=1)) == ["24289 LUT4 of 24288"]


def test_whatever_takes_a_xilinx_lut_is_counted():
    cells = Counter(LUT2=1, LUT6=2, SRL16E=4, INV=8, RAM32M=4, CARRY4=99, RAMB18E1=1, RAMB36E1=1)
    usage = family_of("xc7").usage(cells)
    assert (usage["LUT6"], usage["block RAMs"]) == (31, 1.5)


def test_an_ice40_multiplier_with_an_undefined_input_is_refused():
    def cells(addend):
        ports = {"A": [2], "B": [3], "C": [addend], "D": ["0"], "CI": ["x"]}
        return {"products": {"type": "SB_MAC16", "connections": ports}}

    family_of("ice40-up5k").floorplan(cells(4))
    with pytest.raises(BuildError, match="lost an input of products"):
        family_of("ice40-up5k").floorplan(cells("x"))
