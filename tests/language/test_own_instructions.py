"""Users' own instructions, on the model and on the same Verilog as everything else."""

import random

import pytest

from devkit.running import run_on_both
from tests.support.tiers import long

REDUCED = "e=shape, repeat=e, d=d, write"
OWN = f"""
.instruction mean out integer d, integer a, integer b, constant_time
    row a=a, b=b, shift=one, d=d, write
.end
.instruction thrice_plus out integer d, integer a, small b
    row a=literal, e=b, b=a, d=d, write
    row a=d, b=a, d=d, write
    row a=d, b=a, d=d, write
.end
.instruction plus_top out integer d, integer a, place b
    row a=a, b=a, d=d, write
    row b=d, e=b, skip, shift=e, d=d, write, settle
.end
.instruction apart out small d, integer a, integer b, take=bit_length
    row a=a, b=b, d=d
.end
.instruction square_less out residue d, residue a, residue b, constant_time
  .if core.extra_digits == 0
    row unit=quotient, m=quotient, repeat=small
  .end
    row unit=engine, a=a, b=a, m=reducer, e=shape, skip, repeat=e, d=d
    row a=d, b=b, b_sign=minus, {REDUCED}
    row a=d, m=bound, m_when=flag, {REDUCED}
.end
"""
PROGRAM = """
.input a, b, modulus, bits=600
.output halved, tripled, top, length, residue, bits=602
.modulus m, bits=600
.residue x, t[2], mod=m
.small i
    mov halved, a
    mean halved, halved, b
    bits i, b, 0, 9
    thrice_plus tripled, a, i
    plus_top top, a, i
    apart i, a, b
    mov length, i
    setmod m, modulus
    enter x, a
    enter t[1], b
    square_less t[1], x, t[1]
    square_less t[0], t[1], x
    mul x, t[0], t[0]
    leave residue, x
"""


@pytest.fixture
def source(tmp_path):
    def write(text):
        (tmp_path / "own.inc").write_text(OWN)
        (tmp_path / "p.uasm").write_text(text)
        return tmp_path / "p.uasm"

    return write


@pytest.mark.parametrize("core", ["tiny", "compact", "fast", long("systolic")])
def test_own_instructions_give_the_same_on_model_and_rtl(source, core):
    numbers = random.Random(7)

    def number():
        bits = numbers.choice([1, 16, 17, 18, 19, 144, 288, 599])
        return numbers.choice([2**bits - 1, numbers.getrandbits(bits)])

    cases = [{"a": number(), "b": number(), "modulus": number() | 1} for _ in range(30)]
    path = source('.include "own.inc"' + PROGRAM)
    results = run_on_both(path, cases, "--core", core)
    for case, result in zip(cases, results, strict=True):
        a, b, modulus = case.values()
        assert result.outputs == {
            "halved": (a + b) // 2,
            "tripled": 3 * a + b % 512,
            "top": 2 * a >> b % 512,
            "length": (a + b).bit_length(),
            "residue": ((a * a - b) ** 2 - a) ** 2 % modulus,
        }


def test_only_a_declared_instruction_gets_secrets(limber, source):
    head = '.include "own.inc"\n.input secret k\n.output r\n'
    assert "constant time in k" in limber("check", source(head + "mean r, k, k")).stdout
    refused = limber("check", source(head + "thrice_plus r, k, 1"), check=False).stderr
    assert "not declared constant time" in refused and "own.inc:5" in refused


@pytest.mark.parametrize(
    ("use", "declaration", "status"),
    [
        ("shr r, k, 3", "", 1),
        ("shr r, k, 3", ", constant_time", 0),
        # In these two, the count that sets the new row's length is secret.
        (".small s\nlen s, k\nshr r, k, s", ", constant_time", 1),
        (".modulus m\nsetmod m, k\nmov r, 0", ", constant_time", 1),
    ],
)
def test_a_replaced_routine_with_a_new_pace_must_be_declared_truly(
    limber, source, use, declaration, status
):
    rows = "row e=b, repeat=e\nrow b=a, e=b, skip, shift=e, d=d, write, settle"
    slow = f".routine shifted{declaration}\n{rows}\n.end"
    done = limber("check", source(f"{slow}\n.input secret k\n.output r\n{use}"), check=False)
    assert done.returncode == status
    assert ("declar" in done.stderr) == bool(status)


INTEGERS = "out integer d, integer a, small b"
RESIDUES = "out residue d, residue a"


@pytest.mark.parametrize(
    ("heading", "row", "message"),
    [
        (INTEGERS, "a=a, d=d, write, write", "given twice"),
        (INTEGERS, "a=a, d=d, write, shift=e", "does not name it"),
        (INTEGERS, "a=a, d=d, write, m_sign=minus", "port M, which streams nothing"),
        (INTEGERS, "a=a, d=a, write", "writes only d"),
        (INTEGERS, "a=b, d=d, write", "take integers or residues"),
        (INTEGERS, "a=d, d=d, write", "before any row has written it"),
        (INTEGERS, "a=a, m=bound, d=d, write", "with residues"),
        (INTEGERS, "a=a, e=b, repeat=e, d=d, write", "no `repeat`"),
        (INTEGERS, "b=a, e=b, skip, d=d, write", "need a `place`"),
        (INTEGERS, "a=a, d=d", "no row writes d"),
        (RESIDUES, "a=a, d=d, write", "e=shape, repeat=e"),
        (RESIDUES, f"a=a, b=b, {REDUCED}", "no operand `b`"),
        (RESIDUES, f"unit=engine, a=a, b=a, skip, carry, {REDUCED}", "for the linear unit"),
        ("out residue d, integer a", f"a=a, {REDUCED}", "every operand is a residue"),
        ("out small d, integer a", "a=a, d=d", "take="),
        ("out integer d, small a", "d=d, write", "must be an integer"),
        ("out integer x, integer y", "a=a, d=d, write", "d, a and b"),
        ("", "a=a, d=d, write", "a heading reads like"),
    ],
)
def test_a_faulty_instruction_is_refused(limber, source, heading, row, message):
    text = f".instruction mine {heading}\nrow {row}\n.end\n.output r\nmov r, 1"
    done = limber("check", source(text), check=False)
    assert done.returncode == 1 and message in done.stderr
    assert done.stderr.count("error: ") == 1


@pytest.mark.parametrize("target", ["model", "rtl"])
def test_a_residue_that_leaves_its_bound_is_an_error(limber, source, target):
    text = (
        f".instruction twice {RESIDUES}\nrow a=a, b=a, {REDUCED}\n.end\n"
        ".output r\n.modulus m\n.residue x, mod=m\nsetmod m, 1000003\nenter x, 5\n"
        ".for i in 0..20\ntwice x, x\n.end\nleave r, x"
    )
    done = limber("run", source(text), f"--on={target}", check=False)
    assert done.returncode == 1 and "[over-bound]" in done.stderr
    assert target == "rtl" or "p.uasm:10" in done.stderr


def test_hardwired_control_has_no_room(limber, source):
    path = source('.include "own.inc"' + PROGRAM)
    assert "hardwired" in limber("check", path, "--set=control=hardwired", check=False).stderr


@pytest.mark.parametrize(
    ("patient", "hasty", "line"),
    [(", settle", "", "plus_top"), ("b_sign=minus,", "b_sign=minus, wait=none,", "square_less")],
)
def test_the_model_says_when_it_cannot_follow(limber, source, patient, hasty, line):
    rows = OWN.replace(patient, hasty)
    if line == "square_less":
        rows = rows.replace(f"wait=none, {REDUCED}", "wait=none, e=shape, repeat=e, d=d")
    path, values = source(rows + PROGRAM), [f"a={2**40}", "b=20", "modulus=1001"]
    done = limber("run", path, *values, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "--on rtl" in done.stderr and line in done.stderr
    on_rtl = limber("run", path, *values, "--on=rtl", check=False)
    assert ("[over-bound]" in on_rtl.stderr) if line == "square_less" else "cycles" in on_rtl.stdout
