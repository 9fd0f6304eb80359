"""Equal cycles on the RTL for equal sizes. constant_time.py runs the curves on 200 secrets too."""

import pytest

from devkit.built_in import PRESETS, PROGRAMS_WITH_SECRETS, fits
from devkit.reference import ANY_MODULUS, CURVES, seeded_case
from devkit.running import run_cases
from devkit.signing import HASHES
from tests.support.constant_time import distinct_cycles
from tests.support.tiers import long, long_except, simulated

OTHER_ENGINES = [
    name
    for name, core in PRESETS.items()
    if name not in ("fast", "max") and core["engine"] != "csd"
]
ON_LEAST = [name for name in PROGRAMS_WITH_SECRETS if fits(name, "least")]
QUICK = [
    name
    for name in PROGRAMS_WITH_SECRETS
    if name not in ("p521", "ecdsa-p384-sign", "ecdsa-p521-sign", "ecdsa-secp256k1-sign")
]


@pytest.mark.parametrize("core", ["fast", long("max")])
@pytest.mark.parametrize("program", long_except(PROGRAMS_WITH_SECRETS, *QUICK))
def test_cycles_do_not_follow_secrets(program, core):
    count = 4 if program in CURVES else 24 if program in [*ANY_MODULUS, *HASHES] else 200
    assert len(distinct_cycles(program, core, count)) == 1


@pytest.mark.parametrize("program", PROGRAMS_WITH_SECRETS)
def test_the_second_judge_finds_no_leak(program):
    assert len(distinct_cycles(program, "fast", 4, on_rtl=False)) == 1


@pytest.mark.parametrize("program", long_except(ON_LEAST, "ladder", "x25519"))
def test_cycles_do_not_follow_secrets_under_the_plain_control(program):
    assert len(distinct_cycles(program, "least", 2 if program in CURVES else 8)) == 1


@pytest.mark.parametrize("core", simulated(OTHER_ENGINES))
def test_the_ladder_is_constant_time_on_the_other_engines(core):
    assert len(distinct_cycles("ladder", core, 40)) == 1


def test_the_measurement_sees_a_program_that_leaks():
    assert len(distinct_cycles("binary-ltr", "fast", 8)) > 1


@pytest.mark.parametrize("on", ["model", "rtl"])
@pytest.mark.parametrize("core", ["compact", "fast"])
def test_a_bad_secret_modulus_fails_no_sooner_than_a_good_one_succeeds(core, on):
    case = seeded_case("rsa-crt", 96)
    options = ["--core", core, "--on", on, "--bits=p=48", "--bits=q=48"]
    [good] = run_cases("rsa-crt", [case], *options)
    bad = [case | {"p": 0}, case | {"q": case["q"] - 1}]

    def codes(limit):
        return [r.code for r in run_cases("rsa-crt", bad, *options, f"--max-cycles={limit}")]

    assert codes(good.cycles) == ["zero-modulus", "even-modulus"]
    assert codes(good.cycles - 1) == ["cycle-limit"] * 2
