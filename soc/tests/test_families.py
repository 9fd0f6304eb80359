"""A design that is too large must not pass."""

from collections import Counter

from litex_limber.families import family_of


def test_one_cell_too_many_does_not_fit():
    up5k = family_of("ice40-up5k")
    assert up5k.exceeded(Counter(SB_RAM40_4K=30, SB_MAC16=8)) == []
    assert up5k.exceeded(Counter(SB_RAM40_4K=30, SB_RAM40_4KNR=1)) == ["31 block RAMs of 30"]
    assert family_of("ecp5-25f").exceeded(Counter(LUT4=24287, CCU2C=1)) == ["24289 LUT4 of 24288"]


def test_whatever_takes_a_xilinx_lut_is_counted():
    cells = Counter(LUT2=1, LUT6=2, SRL16E=4, INV=8, RAM32M=4, CARRY4=99, RAMB18E1=1, RAMB36E1=1)
    usage = family_of("xc7").usage(cells)
    assert (usage["LUT6"], usage["block RAMs"]) == (31, 1.5)
