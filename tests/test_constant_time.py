"""Equal cycles on the RTL for equal sizes. constant_time.py runs the curves on 200 secrets too."""

import pytest

from constant_time import PROGRAMS, distinct_cycles
from reference import CURVES

pytestmark = pytest.mark.usefixtures("limber")


@pytest.mark.parametrize("core", ["fast", "max"])
@pytest.mark.parametrize("program", PROGRAMS)
def test_cycles_do_not_follow_secrets(program, core):
    assert len(distinct_cycles(program, core, 6 if program in CURVES else 200)) == 1


@pytest.mark.parametrize("core", ["tiny", "compact"])
def test_the_ladder_is_constant_time_on_direct_engines(core):
    assert len(distinct_cycles("ladder", core, 40)) == 1


def test_the_measurement_sees_a_program_that_leaks():
    assert len(distinct_cycles("binary-ltr", "fast", 8)) > 1
