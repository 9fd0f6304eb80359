"""Multipliers are pinned in the order of their stages."""

import pytest

from litex_limber.floorplan import pin_multipliers

SLICES = [(2 * place, 2 * place + 1) for place in range(14)]


def sites(stages, *, loads_per_stage):
    """Where each stage's two multipliers go, beside one of the CPU's that must stay free."""
    ring = [f"engine.stages_{stage}.{each}.dsp" for stage in range(stages) for each in "ab"]
    cells = {
        name: {
            "type": "MULT18X18D",
            "attributes": {},
            "connections": {"CE1": [place * loads_per_stage // 2]},
        }
        for place, name in enumerate([*ring, "cpu.multiplier"])
    }
    pin_multipliers(dict(sorted(cells.items())), SLICES)
    assert cells["cpu.multiplier"]["attributes"] == {}
    return [cells[name]["attributes"]["BEL"] for name in ring]


def test_stages_stand_in_order_in_the_middle_of_the_row():
    assert sites(11, loads_per_stage=1) == list(range(2, 24))


def test_multipliers_that_load_at_different_times_share_no_slice():
    assert sites(2, loads_per_stage=2) == [10, 12, 14, 16]
    with pytest.raises(ValueError, match="needs 16 DSP slices"):
        sites(8, loads_per_stage=2)
