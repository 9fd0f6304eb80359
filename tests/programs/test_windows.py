"""The exponentiations by windows and by signed digits: their switches, and their speed."""

import random

import pytest

from devkit.reference import expected, full, seeded_case
from devkit.running import run_cases, run_checked, run_seeded
from tests.support.tiers import long

PRIME = 2**127 - 1
RNG = random.Random(1)
EXPONENTS = [*range(70), *(2**n + k for n in (15, 16, 17, 32, 70) for k in (-1, 0, 1))]
EXPONENTS += [full(RNG, bits) for bits in range(8, 200, 13)]


def non_adjacent_form(number, width):
    digits = []
    while number:
        digit = number % 2 and (number + 2 ** (width - 1)) % 2**width - 2 ** (width - 1)
        digits.append(digit)
        number = (number - digit) // 2
    return digits


def checked(program, cases, *options):
    results = run_cases(program, cases, *options)
    assert [r.outputs for r in results] == [expected(program, case) for case in cases]
    return results


def powers_of(base, modulus):
    return [{"base": base, "exponent": exponent, "modulus": modulus} for exponent in EXPONENTS]


@pytest.mark.parametrize("width", [2, 3, 6])
def test_csd_makes_the_products_of_the_non_adjacent_form(width):
    results = checked("csd", powers_of(5, PRIME), f"-DWINDOW={width}")
    table = 2 ** (width - 1) if width > 2 else 0
    for exponent, result in zip(EXPONENTS, results, strict=True):
        rest = non_adjacent_form(exponent, width)[:-1]
        assert result.products == table + len(rest) + sum(map(bool, rest))


@pytest.mark.parametrize("width", [1, 2, 4, 6])
def test_a_sliding_window_has_the_given_width_however_short_the_exponent(width):
    results = checked("sliding-window", powers_of(5, PRIME), f"-DWINDOW={width}")
    table = 2 ** (width - 1) if width > 1 else 0
    for exponent, result in zip(EXPONENTS, results, strict=True):
        rest = f"{exponent:b}"[len(f"{exponent:b}"[:width].rstrip("0") or "0") :]
        squarings, windows = len(rest), 0
        while rest := rest.lstrip("0"):
            rest, windows = rest[width:], windows + 1
        assert result.products == table + squarings + windows


@pytest.mark.parametrize("width", [2, 6])
def test_csd_needs_no_inverse(width):
    checked("csd", powers_of(6, 3 * PRIME)[::3] + powers_of(0, 7)[:3], f"-DWINDOW={width}")


@pytest.mark.parametrize("width", [2, 5])
def test_a_wrong_given_inverse_changes_no_result(width):
    right = pow(5, -1, PRIME)
    case = {"base": 5, "exponent": 3**70, "modulus": PRIME}
    cases = [case | {"inverse": it} for it in (right, right + PRIME, right + 1, 0)]
    cases += [case | {"modulus": modulus, "inverse": 1} for modulus in (1, 15)]
    results = run_checked("csd", cases, "-DGIVEN_INVERSE=1", f"-DWINDOW={width}")
    [found] = run_checked("csd", [case], f"-DWINDOW={width}")
    assert results[0].products == found.products + 1 and results[0].cycles < found.cycles


@pytest.mark.parametrize(
    ("program", "width"), [("csd", 6), ("sliding-window", 6), ("fixed-window", 5)]
)
def test_a_modulus_too_long_for_the_table_takes_a_narrower_window(program, width):
    cases = [{"base": 3, "exponent": 2**4096 - 1, "modulus": 11}]
    cases += [{"base": 2, "exponent": 3**30, "modulus": 2**bits - 1} for bits in (2049, 4096)]
    checked(program, cases, f"-DWINDOW={width}")


@pytest.mark.parametrize("program", ["csd", "sliding-window", "fixed-window", "modexp", "rsa-crt"])
def test_a_bad_width_is_refused(limber, program):
    for width, message in [(13, "to 12 bits, not 13"), (7, "digits of memory")]:
        done = limber("check", program, f"-DWINDOW={width}", check=False)
        assert done.returncode == 1 and message in done.stderr


@pytest.mark.parametrize("seed", [0, long(1), long(2), long(3)])
def test_signed_digits_meet_their_targets(seed):
    def cycles(program, *options):
        return run_seeded(program, 2048, *options, seed=seed).cycles

    assert cycles("csd") <= min(3_980_000, cycles("binary-ltr"))
    assert cycles("csd", "-DWINDOW=6") <= 3_500_000


def test_csd_meets_its_target_without_an_inverse():
    case = seeded_case("csd", 2048)
    case["modulus"] -= (case["modulus"] - 3) % 6
    case["base"] -= case["base"] % 3
    assert checked("csd", [case])[0].cycles <= 3_980_000


@pytest.mark.parametrize("core", ["fast", "max"])
@pytest.mark.parametrize("bits", [256, 305, 512, 1024, *map(long, [1536, 2048, 3072, 4096])])
def test_a_sliding_window_is_no_slower_than_a_fixed_one(core, bits):
    cases = [seeded_case("sliding-window", bits, seed) for seed in range(3)]
    sliding = checked("sliding-window", cases, "--core", core)
    assert max(r.cycles for r in sliding) <= run_seeded("fixed-window", bits, "--core", core).cycles
