"""The library's operations on integers and on prime fields."""

import math
import random

import pytest

from tests.support import reference
from tests.support.running import run_cases, run_checked, run_on_both

EDGES = [0, 1, 2, 3, 2**16, 2**18 - 1, 2**36, 3 * 2**40, 2**72 - 1, 6**27]


def test_division_gcd_and_bitwise_operations_take_one_time(tmp_path):
    (tmp_path / "a.uasm").write_text("""
    .include "integer.uasm"
    .input secret a, b, bits=72, like=72
    .output quotient, remainder, common, both, either, one
        gcd common, a, b
        bitwise_and both, a, b
        bitwise_or either, a, b
        bitwise_xor one, a, b
        divide quotient, remainder, a, b
    """)
    cases = [{"a": a, "b": b} for a in EDGES for b in EDGES]
    results = run_cases(tmp_path / "a.uasm", cases, "--check-secrets")
    for (a, b), result in zip(map(dict.values, cases), results, strict=True):
        if b == 0:
            assert result.code == "division-by-zero"
        else:
            assert (*result.outputs.values(),) == (
                *divmod(a, b),
                math.gcd(a, b),
                a & b,
                a | b,
                a ^ b,
            )
    assert len({result.cycles for result in results if not result.code}) == 1
    assert run_on_both(tmp_path / "a.uasm", cases[-3:]) == results[-3:]


def test_they_take_operands_as_long_as_the_core_does(tmp_path):
    (tmp_path / "a.uasm").write_text(
        '.include "integer.uasm"\n.input a, b\n.output q, r, g, x\n'
        "divide q, r, a, b\ngcd g, a, b\nbitwise_xor x, a, b\n"
    )
    pairs = [(2**286 - 1, 2**286 - 3), (2**286 - 4, 12), (0, 2**285), (2**285, 2**285)]
    results = run_cases(
        tmp_path / "a.uasm", [{"a": a, "b": b} for a, b in pairs], "--set=max_bits=286"
    )
    assert [(*r.outputs.values(),) for r in results] == [
        (*divmod(a, b), math.gcd(a, b), a ^ b) for a, b in pairs
    ]


@pytest.mark.parametrize("core", ["--core=fast", "--set=max_bits=80"])
@pytest.mark.parametrize("program", ["modexp", "modinv-secret"])
def test_any_modulus(program, core):
    rng = random.Random(program)
    moduli = [*EDGES[1:], 2**79, 2**80 - 2, 2**80 - 1]
    numbers = [(m, a) for m in moduli for a in (0, 1, m - 1, 2**80 - 1, rng.getrandbits(50) | 1)]
    if program == "modexp":
        cases = [
            {"modulus": m, "base": a, "exponent": rng.choice([0, 1, 77, 2**40])} for m, a in numbers
        ]
    else:
        cases = [{"modulus": m, "value": a} for m, a in numbers]
    if core == "--core=fast":
        run_checked(program, cases[::4], core)
    results = run_cases(program, [*cases, cases[0] | {"modulus": 0}], core)
    assert [r.outputs for r in results[:-1]] == [
        reference.expected(program, case) for case in cases
    ]
    assert results[-1].code == "zero-modulus"


@pytest.mark.parametrize("prime", [3, 5, 17, 19, 97, 257, 2**61 - 1, 2**64 - 2**32 + 1])
@pytest.mark.parametrize("given_as", ["PRIME", "p"])
def test_square_roots_and_inverses(tmp_path, prime, given_as):
    (tmp_path / "a.uasm").write_text(f"""
    .include "field.uasm"
    .const PRIME = {prime}
    .input secret a, like=64
    .input p
    .output root, found, inverse
    .modulus m
    .residue x, y, mod=m
    .small yes
        setmod m, {given_as}
        enter x, a
        field_inverse y, x, PRIME
        leave inverse, y
        square_root x, yes, x, {given_as}
        leave root, x
        mov found, yes
    """)
    values = [*range(min(prime, 20)), prime - 1]
    results = run_cases(
        tmp_path / "a.uasm", [{"a": a, "p": prime} for a in values], "--check-secrets"
    )
    for a, result in zip(values, results, strict=True):
        root, found, inverse = result.outputs.values()
        assert found == (pow(a, prime // 2, prime) != prime - 1)
        assert not found or root * root % prime == a
        assert inverse == pow(a, prime - 2, prime)
    assert len({result.cycles for result in results}) == 1
