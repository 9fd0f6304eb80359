"""`.times`, whose count may be too large for a small."""

import pytest

from devkit.running import run_cases, run_on_both

COUNTING = """.input n, bits=40
.output low, laps
.small i, j, counts[2]
mov i, 0
mov j, 0
{before}
.times {count}
    mov i, i + 1
    mov j, j + !i
.end
mov low, i
mov laps, j
"""


def turns(results):
    return [result.outputs["laps"] << 16 | result.outputs["low"] for result in results]


def test_the_count_may_be_an_integer(source):
    counts = [0, 1, 5, 65535, 65536, 65537, 131072]
    path = source(COUNTING.format(before="", count="n"))
    assert turns(run_cases(path, [{"n": n} for n in counts])) == counts
    assert turns(run_on_both(path, [{"n": 0}, {"n": 3}])) == [0, 3]


@pytest.mark.parametrize("count", [0, 2, 65536, 65539])
def test_the_count_may_be_a_constant(source, count):
    path = source(COUNTING.format(before="", count=count))
    assert turns(run_cases(path, [{"n": 0}])) == [count]


@pytest.mark.parametrize(
    ("before", "count"),
    [("mov i, 0", "i + 7"), ("mov counts[1], 7", "counts[1]"), ("mov low, 7", "low")],
)
def test_the_count_is_read_once(source, before, count):
    text = COUNTING.format(before=before, count=count).replace(".end", "mov low, 99\n.end")
    assert turns(run_cases(source(text), [{"n": 0}])) == [7]


def test_the_time_follows_only_the_count(source):
    text = """.input t
.input secret x, bits=20, like=20
.output y
.modulus m, value=1000003
.residue v, mod=m
setmod m, 1000003
enter v, x
.times t
    mul v, v, v
.end
leave y, v
"""
    values = [0, 1, 999_999]
    results = run_cases(source(text), [{"t": 9, "x": x} for x in values], "--check-secrets")
    assert [result.outputs["y"] for result in results] == [pow(x, 2**9, 1000003) for x in values]
    assert len({result.cycles for result in results}) == 1
