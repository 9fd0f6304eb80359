"""Multipliers are pinned in the order of their stages."""

import itertools
import re

import pytest

from litex_limber.devices import DEVICES
from litex_limber.floorplan import pin_multipliers


def sites(stages, *, loads_per_stage, device="ecp5-25f"):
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
    pin_multipliers(dict(sorted(cells.items())), DEVICES[device])
    assert cells["cpu.multiplier"]["attributes"] == {}
    places = (re.match(r"X(\d+)/Y(\d+)", cells[name]["attributes"]["BEL"]) for name in ring)
    return [(int(place[1]), int(place[2])) for place in places]


def test_stages_stand_in_order_in_the_middle_of_the_row():
    columns = [x for x, _ in sites(11, loads_per_stage=1)]
    assert columns == sorted(set(columns)) and (columns[0], columns[-1]) == (8, 56)


def test_a_long_ring_turns_back_at_the_end_of_each_row():
    places = sites(61, loads_per_stage=1, device="ecp5-85f")
    assert len(set(places)) == 122 and {y for _, y in places} == {10, 34, 58}
    assert max(abs(a[0] - b[0]) for a, b in itertools.pairwise(places)) <= 8


def test_multipliers_that_load_at_different_times_share_no_slice():
    assert [x for x, _ in sites(2, loads_per_stage=2)] == [26, 33, 37, 42]
    with pytest.raises(ValueError, match="needs 16 DSP slices"):
        sites(8, loads_per_stage=2)
