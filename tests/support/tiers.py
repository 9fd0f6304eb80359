"""Puts some of a test's parameters in the long tier, as `@pytest.mark.long` does a whole test."""

from collections.abc import Iterable
from typing import TypeVar

import pytest

Item = TypeVar("Item")

USUALLY_SIMULATED = ["tiny", "compact", "fast", "karatsuba", "compact-hardwired"]


def long(*values: object) -> object:
    return pytest.param(*values, marks=pytest.mark.long)


def long_except(values: Iterable[str], *default: str) -> list[object]:
    return [value if value in default else long(value) for value in values]


def simulated(cores: Iterable[str]) -> list[object]:
    """For tests on the RTL. By default, smaller cores stand for `max` and the other engines."""
    return long_except(cores, *USUALLY_SIMULATED)


def part_of(items: list[Item], part: str) -> list[Item]:
    """The part `2/3` is every third item, from the second."""
    number, count = map(int, part.split("/"))
    return items[number - 1 :: count]
