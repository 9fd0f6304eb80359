"""Puts some of a test's parameters in the long tier, as `@pytest.mark.long` does a whole test."""

from collections.abc import Iterable

import pytest

USUALLY_SIMULATED = ["tiny", "compact", "fast", "karatsuba", "compact-hardwired"]


def long(*values: object) -> object:
    return pytest.param(*values, marks=pytest.mark.long)


def long_except(values: Iterable[str], *default: str) -> list[object]:
    return [value if value in default else long(value) for value in values]


def simulated(cores: Iterable[str]) -> list[object]:
    """For tests on the RTL. By default, smaller cores stand for `max` and the other engines."""
    return long_except(cores, *USUALLY_SIMULATED)
