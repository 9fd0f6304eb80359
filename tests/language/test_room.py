"""Tables, structs, procedures, constants and byte strings, and programs that need room."""

import json
import re

import pytest

from devkit.isa import ISA
from devkit.running import run_cases, run_on_both

HEAD = ".input a, n\n.output r\n.modulus m, bits=40\n.small s\n"


@pytest.fixture
def source(tmp_path):
    def write(text):
        (tmp_path / "a.uasm").write_text(text)
        return tmp_path / "a.uasm"

    return write


def results(path, cases, *options):
    """Each case's outputs or error, on which the RTL and the second judge agree."""
    found = run_on_both(path, cases, *options)
    assert run_cases(path, cases, *options, "--check-secrets") == found
    return [each.code or [*each.outputs.values()] for each in found]


def words(limber, path):
    return int(re.search(r"(\d+) of \d+ program words", limber("check", path).stdout)[1])


def test_dead_registers_are_used_again(source):
    step = ".macro step\n.residue y, z, mod=m\n.small t\nlen t, a\n"
    step += "add y, x, x\nsel z, t, y, x\nmul x, y, z\n.end\n"
    steps = "step\n" * 120
    text = f"{HEAD}.residue x, mod=m\n{step}setmod m, n\nenter x, a\n{steps}leave r, x"
    x = 3
    for _ in range(120):
        x = 4 * x * x % 1000003
    assert results(source(text), [{"a": 3, "n": 1000003}]) == [[x]]


@pytest.mark.parametrize("entries", [3, 100, 110, 300])
def test_tables_of_residues_of_any_length(source, entries):
    text = f"""{HEAD}.input secret k, like=16
    .residue x[{entries}], y[{entries}], z[{entries}], mod=m
        setmod m, n
    .for i in 1..{entries}
        mov r, i
        enter x[i], r
        add y[i], x[i], 1
        mul z[i], x[i], y[i]
    .end
    .assert z[2] == 6
        bits s, k, 0, 16
        leave r, z[s]
    """
    cases = [{"a": 0, "n": 1000003, "k": k} for k in (1, entries - 1, 0, entries)]
    assert results(source(text), cases) == [
        [2],
        [entries * (entries - 1)],
        "unset-entry",
        "bad-index",
    ]


def test_a_table_s_words_do_not_follow_its_length(limber, source):
    def text(entries):
        return f"{HEAD}.residue t[{entries}], mod=m\nsetmod m, n\nenter t[1], a\nleave r, t[1]"

    assert words(limber, source(text(4))) == words(limber, source(text(128)))
    assert words(limber, source(text(200))) == words(limber, source(text(1000)))


def test_a_procedure_that_entries_share_prepares_only_each_one_s_tables(source):
    entry = (
        ".entry e{}\n.residue t[120], mod=m\ncall bind\nenter t[119], a\nleave r, t[119]\n.end\n"
    )
    path = source(f"{HEAD}.proc bind\nsetmod m, n\n.end\n" + "".join(map(entry.format, range(3))))
    found = [run_on_both(f"{path}:e{n}", [{"a": 5, "n": 11}])[0] for n in range(3)]
    assert [each.outputs["r"] for each in found] == [5] * 3
    [alone] = run_cases(
        source(f"{HEAD}.proc bind\nsetmod m, n\n.end\n{entry.format(0)}"), [{"a": 5, "n": 11}]
    )
    assert max(each.cycles for each in found) < alone.cycles + 100


def test_tables_of_smalls_and_integers_start_as_zeros(source):
    text = """
    .input secret k, like=16
    .input a
    .output count, kept, untouched
    .small counts[300], i
    .integer numbers[4], bits=100
        bits i, k, 0, 16
        mov counts[i], counts[i] + 7
        mov counts[299], counts[299] + 1
        swap i, counts[i], 1
        mov count, counts[299] + i
        iadd numbers[i & 3], a, a
        imul numbers[3], numbers[3], 3
        mov kept, numbers[3]
        mov untouched, numbers[1]
    .assert numbers[1] == 0 && numbers[3] == kept
    """
    cases = [{"k": 299, "a": 9}, {"k": 5, "a": 2**70}, {"k": 300, "a": 1}, {"k": 5, "a": 2**120}]
    assert results(source(text), cases) == [[307, 0, 0], [8, 3 * 2**71, 0], "bad-index", "overflow"]


def test_tables_of_constants_and_constants_as_residues(source):
    text = """
    .const P = (1 << 61) - 1, THIRD = inverse(3, P)
    .input secret k, like=4
    .input n
    .output small, big, residue, entered
    .modulus field, value=P
    .modulus m
    .residue x, mod=field
    .residue y, mod=m
    .table squares, powers
    .table inverses, mod=field
    .repeat i in 0..16
        .append squares, i * i
        .append powers, pow(3, 9 * i, 1 << 200)
        .append inverses, -pow(i + 1, -1, P)
    .end
    .small i
        bits i, k, 0, 4
        mov small, squares[i] + count(squares)
        mov big, powers[i]
        setmod field, P
        mul x, inverses[i], THIRD
        sub x, 0, x
        leave residue, x
        setmod m, n
        mov y, 100
        mul y, y, squares[3]
        leave entered, y
    """
    p = 2**61 - 1
    right = [
        [k * k + 16, pow(3, 9 * k, 2**200), pow(3 * k + 3, -1, p), 900 % 101] for k in (0, 7, 15)
    ]
    for core in ("fast", "tiny"):
        assert (
            results(source(text), [{"k": k, "n": 101} for k in (0, 7, 15)], "--core", core) == right
        )


FP2 = """
.input a, b, n
.output real, imaginary, bits
.modulus m, bits=40
.struct complex re, im
.struct pair complex first, complex second
.residue complex x, powers[3], mod=m
.residue pair both, mod=m
.small length
.proc times out complex d, complex u, complex v, inout small count, mod=m
    .residue t, mod=m
    mul d.re, u.re, v.re
    mul t, u.im, v.im
    sub d.re, d.re, t
    mul d.im, u.re, v.im
    mul t, u.im, v.re
    add d.im, d.im, t
    mov count, count + 1
.end
    setmod m, n
    enter x.re, a
    enter x.im, b
    mov powers[0], x
    mov length, 0
.while length < 2
    call times, powers[length + 1], powers[length], x, length
.end
    mov both.first, powers[2]
    call times, both.second, x, x, length
    swap both.first, both.second, 1
    sel x, 1, both.second, x
    leave real, x.re
    leave imaginary, x.im
    mov bits, length
"""


def test_structs_pass_through_procedures_and_tables(limber, source):
    assert results(source(FP2), [{"a": 2, "b": 3, "n": 101}]) == [[-46 % 101, 9, 3]]
    profile = limber("run", source(FP2), "a=2", "b=3", "n=101", "--profile").stdout
    assert re.search(r"entry or procedure\n(.*\n)*.* 3  times\n", profile)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("x, x, length", "x, length", "takes 4 operands, not 3"),
        ("x, x, length", "x, x.re, length", "cannot be the operand `v`"),
        ("mov powers[0], x", "add powers[0], x, x", "is given a struct"),
        ("mov powers[0], x", "mov both, x", "the same fields"),
        ("x.im, b", "x.j, b", "`x.j` is not defined"),
        ("mul d.im, u.re, v.im", "", "may be read here before it is written"),
        ("bits=40", "value=103", "can be set only to that constant"),
        (".input a,", ".input secret a,", None),
    ],
)
def test_their_mistakes_are_named(limber, source, old, new, said):
    done = limber("check", source(FP2.replace(old, new)), check=False)
    assert done.returncode == (said is not None) and (said or "") in done.stderr


def test_inputs_and_outputs_count_by_entry(limber, source):
    def text(entries):
        entry = ".entry e{0}\n.input a, b, c, d, e, bits={1}\n.output p, q, r, s\n"
        body = "iadd p, a, e\nmov q, b\nmov r, c\nmov s, d\n.end\n"
        return "".join((entry + body).format(n, 8 + 30 * n) for n in range(entries))

    listing = limber("disasm", source(text(3))).stdout
    assert listing.count(".input  a, slot=0") == 3
    # Only the last entry's inputs fill their slots, and so need no check of their length.
    too_long = ISA["errors"]["too-long"]["code"]
    assert len(re.findall(rf"insist .*, {too_long}\b", listing)) == 10
    path, case = source(text(6)), {"a": 1, "b": 2, "c": 3, "d": 4, "e": 2**150}
    assert results(f"{path}:e5", [case]) == [[2**150 + 1, 2, 3, 4]]
    assert results(f"{path}:e0", [case | {"e": 255}, case | {"e": 256}]) == [
        [256, 2, 3, 4],
        "too-long",
    ]
    limber("disasm", path)


STRINGS = """
.input secret message, bytes=1024
.output copy, bytes=1024, like=message
.output head, bytes=4
.integer piece, bits=100
.small at
    clear copy
    mov at, 0
.while at < size(message)
    extract piece, message, at, 99
    deposit copy, piece, at
    mov at, at + 99
.end
    extract head, message, size(message) - min(size(message), 32), 32
"""


@pytest.mark.parametrize("core", ["fast", "tiny"])
def test_byte_strings_keep_their_length_whatever_max_bits_is(limber, source, core):
    messages = ["", "00", "0000ff0001", (bytes(range(256)) * 4).hex()]
    cases = "\n".join(json.dumps({"message": m, "copy": m}) for m in messages)
    machine = source(STRINGS).with_name("machine.uasm")
    limber("disasm", source(STRINGS), "--core", core, "-o", machine)
    for program, how in [(source(STRINGS), "--check-secrets"), (machine, "--on=rtl")]:
        done = limber(
            "run", program, "--cases=/dev/stdin", "--json", "--core", core, how, input=cases
        )
        outputs = [json.loads(line)["outputs"] for line in done.stdout.splitlines()]
        assert outputs == [{"copy": m, "head": m[:8].zfill(8)} for m in messages]


@pytest.mark.parametrize(
    ("values", "said"),
    [
        (["message=0x00"], "no 0x"),
        (["message=abc"], "whole bytes"),
        (["message=zz"], "in hex"),
        ([f"message={'00' * 1025}"], "too-long"),
        (["message=00 AB:\r\ncd", "copy=abcd"], "not as expected: copy"),
    ],
)
def test_a_bad_byte_string_is_named(limber, source, values, said):
    done = limber("run", source(STRINGS), *values, check=False)
    assert done.returncode == 1 and said in done.stdout + done.stderr


def test_fields_and_low_products_at_every_offset(source):
    text = ".input a, at, count\n.output field, low, bits=90\n.small i, n\n"
    text += "bits i, at, 0, 16\nbits n, count, 0, 16\n"
    path, a = source(text + "extract field, a, i, n\nimullow low, a, a, n"), 7**50
    pairs = [
        (at, count) for at in (0, 1, 17, 18, 19, 130, 65535) for count in (0, 1, 17, 18, 37, 90)
    ]
    right = [[(a >> at) % 2**count, a * a % 2**count] for at, count in pairs]
    cases = [{"a": a, "at": at, "count": count} for at, count in [*pairs, (0, 91)]]
    assert results(path, cases) == [*right, "overflow"]


def test_a_program_that_does_not_fit_says_where_its_room_went(limber, source):
    halves = "half x, x\n" * 900
    body = f".residue x, mod=m\n.macro lots\n{halves}.end\n.proc long\nlots\n.end\n"
    path = source(f"{HEAD}{body}setmod m, n\nenter x, a\ncall long\nleave r, x")
    said = limber("check", path, "--core=tiny", check=False).stderr
    assert re.search(r"90\d  long\n", said) and re.search(r"90\d  .*a.uasm:909: lots\n", said)
    path = source(f"{HEAD}.integer big[40]\nmov r, big[0]")
    said = limber("check", path, check=False).stderr
    assert re.search(r"9120  .*a.uasm:5: \.integer big\[40\]\n", said)


OUTGROWN = {
    "mov r, u": lambda u: u,
    "iadd r, u, u": lambda u: 2 * u,
    "imul r, u, u": lambda u: u * u,
    "shl r, u, 3": lambda u: u << 3,
    "shr r, u, 3": lambda u: u >> 3,
    "extract r, u, 8, 16": lambda u: u >> 8,
    "imullow r, u, u, 40": lambda u: u * u,
    "setmod m, 65537\nenter x, u\nleave r, x": lambda u: u % 65537,
    "mov t[1], u\nmov r, t[1]": lambda u: u,
    "mov r, 0\n.for bit in u, from_top\niadd r, r, r\nmov t[0], bit\niadd r, r, t[0]\n.end": int,
    "mov r, 0\n.times u\nmov r, u\nhalt\n.end": int,
}


@pytest.mark.parametrize("core", ["tiny", "fast", "max"])
def test_a_value_over_its_bits_is_right_or_an_overflow(source, core):
    head = ".input a\n.output r\n.integer u, t[2], bits=9\n.modulus m\n.residue x, mod=m\n"
    values = [511, 512, 0xFFFF, 0x1FFFF, 0x3FFFF]
    for line, right in OUTGROWN.items():
        path = source(f"{head}mov u, a\n{line}\n")
        found = run_cases(path, [{"a": a} for a in values], f"--core={core}")
        assert found[0].code is None
        for result, a in zip(found, values, strict=True):
            assert result.code == "overflow" or result.outputs == {"r": right(a)}, line
