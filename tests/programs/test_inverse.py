"""The instruction `inv`, on cores of many shapes."""

import math
import random

import pytest

from devkit.reference import full
from devkit.running import run_cases, run_on_both, run_seeded
from tests.support.tiers import long

SOURCE = """
.input secret modulus, like=modulus
.input secret value, like=modulus
.output inverse, has_one, same
.modulus m
.residue x, y, mod=m
.small found
    setmod m, modulus
    enter x, value
    inv found, y, x
    mul x, x, y
    leave inverse, y
    leave same, x
    mov has_one, found
"""
NARROW = "--set=digit_bits=4 --set=max_bits=12 --set=stages=2"
SHAPES = [
    *(f"--core={core}" for core in ["swift", "thrifty", "orup", "karatsuba"]),
    "--set=stages=1 --set=delay=0 --set=read_ports=1 --set=control=hardwired",
    "--set=digit_bits=5 --set=max_bits=600 --set=stages=3",
    "--no-optimise",
]


@pytest.fixture
def source(tmp_path):
    (tmp_path / "inverse.uasm").write_text(SOURCE)
    return tmp_path / "inverse.uasm"


def expected(modulus, value):
    exists = math.gcd(value, modulus) == 1
    inverse = pow(value, -1, modulus) if exists else 0
    return {"inverse": inverse, "has_one": int(exists), "same": exists % modulus}


def edge_cases(sizes):
    rng = random.Random(1)
    for bits in sizes:
        for modulus in (2**bits - 1, full(rng, bits) | 1):
            values = [0, 1, 3, modulus - 1, 2 ** (bits - 1), rng.getrandbits(bits)]
            yield from ({"modulus": modulus, "value": value % modulus} for value in values)


@pytest.mark.parametrize("shape", ["--core=fast", "--core=max", *map(long, SHAPES)])
def test_edges_in_one_time_for_each_size(source, shape):
    sizes = [1, 2, 16, 17, 18, 34, 64, 107, 108, 126, 145, 521]
    cases = list(edge_cases(sizes))
    results = run_cases(source, cases, "--check-secrets", *shape.split())
    assert [r.outputs for r in results] == [expected(**case) for case in cases]
    times = {(c["modulus"].bit_length(), r.cycles) for c, r in zip(cases, results, strict=True)}
    assert len(times) == len(sizes)


@pytest.mark.parametrize("shape", ["--core=fast", *map(long, ["--core=max", *SHAPES])])
def test_the_rtl_agrees(source, shape):
    cases = list(edge_cases([5, 70, 300]))[5::3]
    results = run_on_both(source, cases, *shape.split())
    assert [r.outputs for r in results] == [expected(**case) for case in cases]


def test_every_pair_of_small_numbers(source):
    cases = [{"modulus": m, "value": v} for m in range(1, 100, 2) for v in range(m)]
    results = run_cases(source, cases, *NARROW.split())
    assert [r.outputs for r in results] == [expected(**case) for case in cases]


def test_a_core_with_a_direct_quotient_is_sent_to_the_library(limber, source):
    assert "invert_modulo_odd" in limber("check", source, "--core=compact", check=False).stderr


def test_2048_bits_meet_the_target():
    assert run_seeded("modinv-secret", 2048).cycles <= 750_000
