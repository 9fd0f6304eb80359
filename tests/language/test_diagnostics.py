"""Errors: all of them at once, none that follows from another, and each with its likely fix."""

import re

import pytest

from devkit.running import run_cases

HEAD = """.input modulus
.input secret key
.output result
.modulus m
.residue x, mod=m
.integer u
.small i
setmod m, modulus
enter x, key
"""
TAIL = "\nleave result, x\n"


@pytest.fixture
def errors(limber, tmp_path):
    """Each error's line (from 1, after HEAD) and text."""

    def check(body):
        (tmp_path / "p.uasm").write_text(HEAD + body + TAIL)
        done = limber("check", tmp_path / "p.uasm", check=False)
        assert done.returncode == 1
        found = re.findall(r"^error: (.*\n.*:(\d+):\d+\n(?:.+\n)*)", done.stderr, re.M)
        return [(int(line) - HEAD.count("\n"), text) for text, line in found]

    return check


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        ("mull x, x, x", "did you mean `mul`?"),
        ("mov u, modlus", "did you mean `modulus`?"),
        ("mov u, KEY", "did you mean `key`?"),
        (".smal j", "did you mean `.small`?"),
        ("small i", "did you mean `.small`?"),
        (".const A = core.maxbits", "did you mean `core.max_bits`?"),
        (".const A = mni(1, 2)", "did you mean `min`?"),
        ('.include "powr"', "did you mean `power.uasm`?"),
        ("prime_inverse x, x, 7", '`.include "power.uasm"`'),
        ("add u, modulus, modulus", "on integers, it is `iadd`"),
        ("imul x, x, x", "on residues, it is `mul`"),
        (".const P = 2^255 - 19", "(1 << N)"),
        (".const P = 2**255", "(1 << N)"),
        ("sqr x, x", "`mul d, a, a`"),
        ('require modulus < 5, "a", "b"', "`lt`"),
        ("add i, 1, 1", "`mov d, a + b`"),
        ("mul x, x, key", "`enter` makes a residue"),
        ("mul x, x, x  # square", "a comment starts with `;`"),
        ("mul x, x, x  // square", "a comment starts with `;`"),
        (".integer v, size=3", "it takes `bits=`"),
        (".routine summ\nrow a=a, d=d, write\n.end", "did you mean `sum`?"),
        (".for j in 0..modulus\n.end", "limit must be a small"),
        (".for j in 0..65536, from_top\n.end", "use `.times`"),
        (".for j in u + 1..3\n.end", "`bits n, a, 0, 16` makes a small"),
        (".times x\n.end", "takes a small or an integer"),
        (".times -1\n.end", "takes a small or an integer"),
        (".times key\n.end", "depends on the secret `key`"),
        (".module c\n.const BITS = 1\n.end\nmov u, c.BITZ", "did you mean `c.BITS`?"),
        (".module c\n.macro set_up\n.end\n.end\nc.setup", "did you mean `c.set_up`?"),
        (".when 1\n.endif", "every block closes with `.end`"),
        (".routine sum\nrow a=a, d=d, wirte\n.end", "did you mean `write`?"),
    ],
)
def test_an_error_has_a_caret_and_a_fix(errors, line, fix):
    [(_, text)] = errors(line)
    assert fix in text and "^" in text


def test_one_run_reports_errors_of_every_pass(errors):
    body = """mov i, u
mul x x, x
mull x, x, nothing
mov i, "text"
bits i, key, 0, 1
.when i
  .whlie 1
    mov u, missing
  .end
.end"""
    assert [line for line, _ in errors(body)] == [1, 2, 3, 3, 4, 6, 7, 8]


def test_each_unset_register_and_each_leak_is_reported(errors):
    body = ".small j\nmov u, i + j\nbits i, key, 0, 1\nshl u, u, i\n.while i\n.end"
    assert [line for line, _ in errors(body.replace("i + j", "i\nmov u, j"))] == [2, 3, 5, 6]


@pytest.mark.parametrize(
    "body",
    [
        ".residue y, z, mod=n\nmov y, x\nmul z, y, y\nmov x, z",
        ".const A = 1 / 0\n.const B = A + 1\nmov u, B",
        ".intger v\nmov v, 1\nenter x, v",
        "mov v, 1\nmov u, v\niadd v, v, v",
        "mov u 1\nenter x, u",
        '.include "lost.uasm"\nfrom_there x, ALSO',
        ".if LOST\n.small j\n.end\nmov j, 1",
        ".macro twice a b\nmul a, b, b\n.end\ntwice x, x",
        ".macro bad a\nmull a, a, a\n.end\nbad x\nbad x",
        ".proc p q r\nret\n.end\ncall p",
        ".for j in 0..LOST\nmov u, j\n.end\nenter x, u",
        "bits i, key, 0, 1\nmvo i, 0\n.while i\n.end",
        'len i, key\nreveal i, ""\n.while i\n.end',
        ".instruction f out integr d, integer a\nrow a=a, d=d, write\n.end\nf u, key",
        "here:\nhere:\njmp here",
    ],
)
def test_what_follows_from_an_error_is_not_reported(errors, body):
    assert len(errors(body)) == 1


def test_the_chain_of_macros_and_includes(errors, tmp_path):
    (tmp_path / "outer.inc").write_text('.include "inner.inc"\n.macro outer a\ninner a\n.end\n')
    (tmp_path / "inner.inc").write_text(".macro inner a\nmull a, a, a\n.end\n")
    [(_, text)] = errors('.include "outer.inc"\nouter x')
    assert re.findall(r"= .*/(\S+:\d+):\d+: (\w+) from here", text) == [
        ("outer.inc:3", "used"),
        ("p.uasm:11", "used"),
        ("outer.inc:1", "included"),
        ("p.uasm:10", "included"),
    ]


@pytest.mark.parametrize(
    ("curve", "field"),
    [("p256", "field"), ("ed25519", "field"), ("curve25519", "shifted.field")],
)
def test_a_missing_set_up_is_named_on_the_user_s_line(errors, curve, field):
    finite = "" if curve == "ed25519" else "i, "
    body = f'.include "curves/{curve}.uasm"\n.residue {curve}.point p, mod={curve}.{field}\n'
    [(line, text)] = errors(f"{body}{curve}.multiply_generator {finite}p, 5")
    assert line == 3 and f"help: run `{curve}.set_up` first" in text


def test_a_file_with_instructions_is_included_once(errors, tmp_path):
    (tmp_path / "step.inc").write_text("mul x, x, x\n")
    [(line, text)] = errors('.include "step.inc"\n.include "step.inc"')
    assert line == 2 and "put them in a `.macro`" in text


@pytest.mark.parametrize("line", ["mov u, n{}", "mov u {}"])
def test_it_stops_after_fifty(errors, line):
    assert len(errors("\n".join(line.format(n) for n in range(1000)))) == 50


@pytest.mark.parametrize(
    "pasted",
    ["0XC3AB01", "0xc3_ab_01", "12_823_297", "c3:AB:01", "0xC3 AB\n01", " 00:c3:\r\n    ab:01\r\n"],
)
def test_values_as_people_paste_them(limber, pasted):
    done = limber("run", "modmul", f"a={pasted}", "b=1", "modulus=0xffffffff")
    assert done.stdout.startswith("result = 0xc3ab01\n")


@pytest.mark.parametrize(
    ("pasted", "cause"),
    [
        ("c3ab", "0x"),
        ("c3:ab:", "cut short"),
        ("c3:a:01", "two hex"),
        ("12 34", "a space"),
        ("-----BEGIN PRIVATE KEY-----", "--key"),
    ],
)
def test_an_ambiguous_value_is_refused_with_its_cause(limber, pasted, cause):
    done = limber("run", "modmul", f"a={pasted}", "b=1", "modulus=7", check=False)
    assert done.returncode == 1 and cause in done.stderr and "c3" not in done.stderr


def test_a_long_json_number_is_exact(limber):
    line = f'{{"a": {2**64 + 1}, "b": 1, "modulus": {2**80 + 1}}}'
    assert hex(2**64 + 1) in limber("run", "modmul", "--cases", "/dev/stdin", input=line).stdout


def test_a_misspelt_or_missing_input_is_named(limber):
    typed = limber("run", "ladder", "exponnet=1", check=False).stderr
    assert "no input `exponnet`" in typed and "did you mean `exponent`?" in typed
    stored = limber(
        "run", "ladder", "--cases=/dev/stdin", input='{"Base": 1, "modulus": 3}', check=False
    ).stdout
    assert "`base`, `exponent` are missing; is the name `Base` meant to be `base`?" in stored
    assert run_cases("ladder", [{"modulus": 3}])[0].code == "missing-input"


def test_a_public_input_with_like_is_told_that_it_must_be_secret(limber, source):
    program = source(".input m\n.input a, like=m\n.output r\nmov r, a\n")
    assert "only a `secret` input" in limber("check", program, check=False).stderr
