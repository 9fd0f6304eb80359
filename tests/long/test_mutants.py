"""The planted faults still have a place to go."""

import pytest

from tests.long.mutants import FAULTS
from tests.support.paths import ROOT


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.what)
def test_a_fault_changes_one_place(fault):
    assert (ROOT / fault.path).read_text().count(fault.right) == 1
