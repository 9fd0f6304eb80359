"""The library's operations on integers and on prime fields."""

import math
import random

import pytest

from devkit import reference
from devkit.running import run_cases, run_checked, run_on_both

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


@pytest.mark.parametrize("bits", [80, 81, 82, 83])
def test_an_integer_past_max_bits_is_not_cut(source, bits):
    """With digits of 18 bits, these registers have room for 90."""
    wide = 2 ** (bits - 1) + 3
    lines = {
        "gcd r, u, u": wide,
        "divide r, v, u, 1": wide,
        "divide v, r, 7, u": 7,
        "bitwise_or r, u, 4": wide | 4,
        "invert_modulo_any r, found, 2, u": bits <= 80 and pow(2, -1, wide),
        "invert_modulo_any r, found, u, 1 << 70": bits <= 80 and pow(wide, -1, 2**70),
    }
    program = source(
        '.include "integer.uasm"\n.input a, line\n.output r\n.integer u, v\n.small found, i\n'
        "shl u, a, 10\niadd u, u, 3\nbits i, line, 0, 4\nmov r, 0\n"
        + "".join(f".when i == {i}\n{line}\n.end\n" for i, line in enumerate(lines))
    )
    cases = [{"a": wide >> 10, "line": i} for i in range(len(lines))]
    results = run_cases(program, cases, "--set=max_bits=80", "--set=program_words=4096")
    assert [r.code or r.outputs["r"] for r in results] == [
        right if right and bits <= 82 else "overflow" for right in lines.values()
    ]


def test_no_inverse_is_no_overflow(source):
    program = source(
        '.include "integer.uasm"\n.input a\n.output r\n.integer d, bits=9\n.small found\n'
        "invert_modulo_any d, found, a, 480\nmov r, found\n"
    )
    assert run_cases(program, [{"a": 0xCB487E97D}])[0].outputs == {"r": 0}


ON_RESIDUES = """
.include "field.uasm"
.include "inverse.uasm"
.include "window.uasm"
.input n, p, a
.output r, found
.modulus m{value}
.residue x, table[4], mod=m
.small yes
    setmod m, {modulus}
    enter x, a
    mov yes, 1
    {line}
    leave r, x
    mov found, yes
"""


@pytest.mark.parametrize(
    ("line", "modulus", "message"),
    [
        ("field_inverse x, x, 15", 15, "an odd prime"),
        ("prime_inverse x, x, 561", 561, "an odd prime"),
        ("square_root x, yes, x, 21", 21, "an odd prime"),
        ("field_inverse x, x, 19", 23, "19 is not the modulus"),
        ("square_root x, yes, x, 19", 23, "19 is not the modulus"),
        ("invert x, yes, x, 19", 23, "19 is not the modulus"),
        ("window_power x, table, p, 3", 23, "need a table"),
    ],
)
def test_a_wrong_constant_is_refused_on_its_line(limber, source, line, modulus, message):
    program = source(ON_RESIDUES.format(value=f", value={modulus}", modulus=modulus, line=line))
    refused = limber("check", program, check=False)
    assert refused.returncode == 1 and message in refused.stderr and "p.uasm:13" in refused.stderr


@pytest.mark.parametrize(
    "line",
    [
        "prime_inverse x, x, p",
        "field_inverse x, x, 13",
        "invert x, yes, x, p",
        "square_root x, yes, x, p",
        "square_root x, yes, x, 13",
    ],
)
def test_a_wrong_modulus_at_run_time_gives_no_wrong_result(source, line):
    # Every number that is coprime to 1729 passes Euler's criterion as a square.
    pairs = [(13, 13), (15, 15), (21, 21), (1729, 1729), (13, 17), (17, 13), (13, 39), (13, 0)]
    cases = [{"n": n, "p": p, "a": a} for n, p in pairs for a in (0, 2, 3, 4, 10)]
    results = run_cases(source(ON_RESIDUES.format(value="", modulus="n", line=line)), cases)
    for (n, p, a), result in zip(map(dict.values, cases), results, strict=True):
        if result.code:
            assert (n, p) != (13, 13) and result.code in ("not-prime", "wrong-modulus", "overflow")
        elif "root" in line:
            roots = [root for root in range(n) if root * root % n == a]
            assert result.outputs["r"] in roots if result.outputs["found"] else not roots
        elif result.outputs["found"]:
            assert result.outputs["r"] == (a and pow(a, -1, n))
        else:
            assert math.gcd(a, n) > 1


def test_a_power_may_replace_its_base_in_the_table(source):
    line = "mov table[1], x\nwindow_power table[1], table, p, 2\nmov x, table[1]"
    program = source(ON_RESIDUES.format(value="", modulus="n", line=line))
    assert run_cases(program, [{"n": 1009, "p": 77, "a": 5}])[0].outputs["r"] == pow(5, 77, 1009)
