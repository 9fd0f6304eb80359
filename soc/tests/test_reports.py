"""A design that is too slow or too large must not pass."""

from collections import Counter

from litex_limber.bitstream import check_clocks
from litex_limber.devices import DEVICES

WANTED = {"sys": 50_000_000, "core": 100_000_000}


def meets_timing(**achieved):
    fmax = {
        name: {"achieved": mhz, "constraint": WANTED[name] / 1e6} for name, mhz in achieved.items()
    }
    return check_clocks(fmax, WANTED)[1]


def test_every_clock_must_be_reported_and_fast_enough():
    assert meets_timing(sys=50.0, core=100.1)
    assert not meets_timing(sys=80.0, core=99.9)
    assert not meets_timing(sys=49.9, core=120.0)
    assert not meets_timing(sys=80.0)


def test_one_cell_too_many_does_not_fit():
    up5k = DEVICES["ice40-up5k"]
    assert up5k.exceeded(Counter(SB_RAM40_4K=30, SB_MAC16=8)) == []
    assert up5k.exceeded(Counter(SB_RAM40_4K=30, SB_RAM40_4KNR=1)) == ["EBR"]
    assert DEVICES["ecp5-25f"].exceeded(Counter(LUT4=24287, CCU2C=1)) == ["LUT4"]
