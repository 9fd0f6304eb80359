"""The instruction `public_inv`, on cores of many shapes."""

import math
import random

import pytest

from devkit.built_in import PRESETS
from devkit.reference import full
from devkit.running import run_cases, run_on_both, run_seeded
from tests.support.tiers import long, long_except

SOURCE = """
.input {secrecy} modulus
.input value
.output inverse, has_one
.modulus m
.residue x, mod=m
.small found
    setmod m, modulus
    enter x, value
    {reveal}
    public_inv found, x, x
    leave inverse, x
    mov has_one, found
"""
NARROW = "--set=digit_bits=4 --set=max_bits=600 --set=stages=2"
SHAPES = [
    *long_except([f"--core={core}" for core in PRESETS], "--core=fast", "--core=tiny"),
    NARROW,
    long("--core=compact --set=digit_bits=5 --set=max_bits=600 --set=control=hardwired"),
    long("--set=digit_bits=11 --set=max_bits=600 --set=stages=1 --set=delay=0 --set=read_ports=1"),
    long("--no-optimise"),
]


@pytest.fixture
def source(tmp_path):
    (tmp_path / "inverse.uasm").write_text(SOURCE.format(secrecy="", reveal=""))
    return tmp_path / "inverse.uasm"


def expected(modulus, value):
    exists = math.gcd(value, modulus) == 1
    return {"inverse": pow(value, -1, modulus) if exists else 0, "has_one": int(exists)}


def only_sums(bits):
    """A pair for which every step adds, so that the cofactors outgrow the modulus."""
    small, large = 1, 3
    while True:
        multiple = 4 * small
        while multiple - large < 1 << large.bit_length():
            multiple *= 2
        if (multiple - large).bit_length() > bits:
            return {"modulus": large, "value": small}
        small, large = large, multiple - large


def edge_cases(sizes):
    rng = random.Random(1)
    for bits in sizes:
        yield only_sums(bits)
        for modulus in (2**bits - 1, full(rng, bits) | 1):
            # Long runs of zeros, and numbers whose top digits are those of the modulus.
            values = [0, 1, 3, 2 ** (bits - 1), modulus - 1, modulus - 2, modulus ^ 1 << bits // 3]
            values += [modulus // 3, rng.getrandbits(bits)]
            yield from ({"modulus": modulus, "value": value % modulus} for value in values)


@pytest.mark.parametrize("shape", SHAPES)
def test_edges(source, shape):
    cases = list(edge_cases([1, 2, 16, 17, 18, 34, 64, 180, 521]))
    results = run_cases(source, cases, *shape.split())
    assert [r.outputs for r in results] == [expected(**case) for case in cases]


@pytest.mark.parametrize("core", long_except(PRESETS, "tiny"))
def test_the_longest_modulus_keeps_its_cofactors_in_their_room(source, core):
    cases = list(edge_cases([PRESETS[core]["max_bits"]]))[::9]
    results = run_cases(source, cases, "--core", core)
    assert [r.outputs for r in results] == [expected(**case) for case in cases]


@pytest.mark.parametrize("core", long_except(PRESETS, "tiny", "fast"))
def test_the_rtl_agrees(source, core):
    cases = [*list(edge_cases([5, 70]))[::2], *list(edge_cases([300]))[::6]]
    results = run_on_both(source, cases, "--core", core)
    assert [r.outputs for r in results] == [expected(**case) for case in cases]


def test_every_pair_of_small_numbers(source):
    cases = [{"modulus": m, "value": v} for m in range(1, 64, 2) for v in range(m)]
    results = run_cases(source, cases, *NARROW.split())
    assert [r.outputs for r in results] == [expected(**case) for case in cases]


@pytest.mark.parametrize("reveal", ["", 'reveal x, "the modulus is still secret"'])
def test_a_secret_is_refused(limber, source, reveal):
    source.write_text(SOURCE.format(secrecy="secret", reveal=reveal))
    done = limber("check", source, check=False)
    assert done.returncode == 1 and "inverse.uasm:11" in done.stderr and "secret" in done.stderr


def test_a_replaced_routine_cannot_bring_a_secret_into_its_time(limber, source):
    routine = ".routine compare, constant_time\nrow a=a, b=b, b_sign=minus, carry, d=d\n.end\n"
    source.write_text(routine + ".input secret k\n" + SOURCE.format(secrecy="", reveal=""))
    source.write_text(source.read_text().replace("public_inv", "lt found, k, 5\npublic_inv"))
    done = limber("check", source, check=False)
    assert done.returncode == 1 and "time depends on" in done.stderr and "public_inv" in done.stderr


def test_2048_bits_meet_the_target():
    assert max(run_seeded("modinv", 2048, seed=seed).cycles for seed in range(8)) <= 280_000
