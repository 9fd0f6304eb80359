"""Macros: their operands' kinds, results that are also sources, and whose line an error names."""

import re

import pytest

from devkit.running import run_cases

HEAD = """.input a
.input message, bytes=4
.output result
.struct point x, y
.struct wide x, y, z
.modulus m, value=101
.residue x, xs[2], mod=m
.residue point p, points[2], mod=m
.residue wide w, mod=m
.integer u, us[2]
.small i, smalls[2]
.table constants
.module group
.end
.proc routine
.end
here: setmod m, 101
mov result, a
"""


@pytest.fixture
def errors(limber, source):
    """Each error's file, its line (from 1, after HEAD) and its text."""

    def check(body, *options):
        done = limber("check", source(HEAD + body + "\n"), *options, check=False)
        found = re.findall(r"^error: (.*\n.*?([^/]*):(\d+):\d+\n(?:.+\n)*)", done.stderr, re.M)
        assert done.returncode == bool(found), done.stderr
        return [(file, int(line) - HEAD.count("\n"), text) for text, file, line in found]

    return check


TAKEN = {
    "integer": ["a", "message", "result", "u", "us[i]", "7", "70000"],
    "out integer": ["result", "u", "us[i]"],
    "residue": ["x", "xs[i]", "p.x", "7", "70000", "-1"],
    "inout residue": ["x", "xs[i]", "p.x"],
    "small": ["i", "smalls[i]", "i + 1", "size(a)", "7"],
    "out small": ["i", "smalls[i]"],
    "modulus": ["m"],
    "constant": ["7", "70000", "-1"],
    "module": ["group"],
    "label": ["here"],
    "procedure": ["routine"],
    "table": ["xs", "us", "smalls", "points", "constants"],
    "point": ["p", "points[i]"],
    "wide": ["w"],
}
OPERANDS = sorted({operand for taken in TAKEN.values() for operand in taken} | {"a + 1"})


@pytest.mark.parametrize("kind", TAKEN)
def test_a_kind_takes_only_its_operands(errors, kind):
    uses = "\n".join(f"take {operand}" for operand in OPERANDS)
    found = errors(f"mov i, 0\n.macro take {kind} operand\n.end\n{uses}")
    assert {OPERANDS[line - 4] for _, line, _ in found} == set(OPERANDS) - set(TAKEN[kind])
    assert all("as `operand`, but is given" in text for _, _, text in found)


def test_a_number_is_no_string(errors):
    [(_, line, text)] = errors('.macro take string s, text t\n.end\ntake message, "t"\ntake a, "t"')
    assert line == 4 and "`take` takes a byte string as `s`" in text and "`bytes=" in text


def test_a_misspelt_kind_is_refused_where_it_is_written(errors):
    [(_, line, text)] = errors(".macro take out integr d\n.end")
    assert line == 1 and "did you mean `integer`?" in text


def test_a_struct_may_come_with_a_module(errors):
    body = """.module plane
.struct pair x, y
.end
.macro take module space, space.pair q
.end
take plane, p
take plane, w"""
    assert [line for _, line, _ in errors(body)] == [7]


def test_a_check_refuses_the_caller_s_line_once(errors):
    body = """.macro inner constant n
.check n < 5, "{n} is too many", "give at most 4"
mull u, u
.end
.macro outer n
inner n
.end
outer 7"""
    [(_, line, text)] = errors(body)
    assert line == 6 and text.startswith("7 is too many") and "help: give at most 4" in text
    assert "used from here: outer 7" in text and "refused here: .check" in text


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (".check 1", "takes a condition, then text"),
        ('.check "text"', "takes a condition, then text"),
        ('.check a, "text"', "`require`"),
        ('.check core.max_bits < 8, "too wide"', "too wide"),
        ('.error "no", "yes"', "help: yes"),
    ],
)
def test_a_check_outside_a_macro(errors, line, cause):
    [(_, at, text)] = errors(line)
    assert at == 1 and cause in text


@pytest.mark.parametrize(
    ("file", "line", "options"),
    [
        ("window.uasm", "window_power x, us, a, 1", []),
        ("power.uasm", "public_power x, u, a", []),
        ("power.uasm", "public_power x, p.x, a", []),
        ("hashes/sha256.uasm", "sha256.hmac_key_number a, 4", ["--core=tiny"]),
    ],
)
def test_an_error_in_the_library_stands_on_the_user_s_line(errors, file, line, options):
    [(name, at, _)] = errors(f'.include "{file}"\n{line}', *options)
    assert name == "p.uasm" and at in ((1, 2) if options else (2,))


def test_a_run_s_error_in_the_library_names_the_user_s_line(limber, source):
    text = '.include "hashes/sha256.uasm"\n.input a\nsha256.start\nsha256.absorb_number a, 1\n'
    done = limber("run", source(text + "halt\n"), "a=256", check=False)
    assert "p.uasm:4: sha256.absorb_number a, 1 (in firmware/microcode/lib/" in done.stderr


ALIASED = """.input a
.output r, s, t, v
.struct point x, y
.modulus m, value=101
.residue point p, mod=m
.integer u
.small i, j, smalls[4]
.macro triple out integer d, integer n
iadd d, n, n
iadd d, d, n
.end
.macro turn out point d, point q
mov d.x, q.y
mov d.y, q.x
.end
.macro step out small first, out small second, small by
mov first, 3
mov second, by
.end
mov u, a
triple u, u
mov r, u
setmod m, 101
enter p.x, a
enter p.y, 1
turn p, p
leave s, p.y
mov i, 1
step i, smalls[i], i + 1
mov t, smalls[1]
step smalls[1], j, smalls[1]
mov v, j
"""


def test_a_result_may_also_be_a_source(source):
    [result] = run_cases(source(ALIASED), [{"a": 5}])
    assert result.outputs == {"r": 15, "s": 5, "t": 2, "v": 2}


def test_a_macro_that_works_in_place_gets_no_copy(source):
    def cycles(heading):
        text = f".input a\n.output r\n.macro double {heading}\niadd d, n, n\n.end\n"
        [result] = run_cases(source(text + "mov r, a\ndouble r, r\n"), [{"a": 5}])
        assert result.outputs == {"r": 10}
        return result.cycles

    assert cycles("d, n") == cycles("out d, n, in_place") < cycles("out d, n")


@pytest.mark.parametrize(
    ("use", "cause"),
    [
        ("two u, u, 1", "gives `d` and `e` in one register"),
        ("two p, p.y, 1", "gives `d` and `e` in one register"),
        ("two xs[i + 1], xs[i + 1], 1", "gives `d` and `e` in one register"),
        ("two xs[0], x, xs", "both a source and a result"),
    ],
)
def test_operands_that_no_copy_can_part_are_refused(errors, use, cause):
    [(_, line, text)] = errors(f".macro two out d, out e, n\n.end\n{use}")
    assert line == 3 and cause in text


@pytest.mark.parametrize("results", ["u, u", "us[1], us[1]", "us[i], us[i]"])
def test_two_results_of_a_procedure_cannot_share_a_register(errors, results):
    text = f".proc two out integer d, inout integer e\nmov d, e\n.end\ncall two, {results}"
    [(_, line, message)] = errors(text)
    assert line == 4 and "gives `d` and `e` in one register" in message


@pytest.mark.parametrize(("block", "use"), [(".macro", "two"), (".proc", "call two,")])
@pytest.mark.parametrize("second", ["1", "j"])
def test_two_results_in_one_entry_are_an_error_of_the_run(source, block, use, second):
    text = f"""
    .input secret a, bits=8
    .output r
    .integer t[2], bits=8
    .small i, j
    {block} two out integer d, out integer e
        mov d, 5
        mov e, 3
    .end
        bits i, a, 0, 1
        mov j, 1
        {use} t[i], t[{second}]
        isub r, t[0], t[1]
    """
    apart, together = run_cases(source(text), [{"a": 0}, {"a": 1}])
    assert apart.outputs == {"r": 2} and together.code == "same-entry"
