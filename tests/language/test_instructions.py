"""Each instruction against Python, with the RTL agreeing on every kind of engine."""

import random

import pytest

from devkit.reference import full
from devkit.running import run_on_both
from tests.support.tiers import long_except

SMALL = ["--set=max_bits=256", "--set=memory_digits=2048"]
SHAPES = {
    "tiny": ["--core=tiny", *SMALL],
    "compact": ["--core=compact"],
    "fast": [],
    "no-delay": ["--set=delay=0", "--set=stages=3", "--set=digit_bits=17", *SMALL],
    "one-stage": ["--set=stages=1", "--set=digit_bits=5", "--set=read_ports=1", *SMALL],
    "wide-digits": ["--core=compact", "--set=digit_bits=64", "--set=stages=3", *SMALL],
    "systolic": [
        "--core=systolic",
        "--set=share=3",
        "--set=digit_bits=23",
        *SMALL,
        "--set=max_bits=250",
    ],
    "csd": ["--core=multiplierless", "--set=longest_shift=5", "--set=digit_bits=5", *SMALL],
}
IN_TIERS = long_except(SHAPES, "tiny", "compact", "fast", "systolic", "csd")

INTEGERS = """
.input a, b, count, bits=100
.output sum, difference, product, right, left, set, bits=250
.output field, length, less, equal, chosen, moved, bits=250
.integer x, y, bits=100
.small n, s
    bits n, count, 0, 16
    iadd sum, a, b
    isub difference, sum, b
    imul product, a, b
    shr right, a, n
    shl left, a, n
    setbit set, a, n
    bits s, a, n, 13
    mov field, s
    len s, a
    mov length, s
    lt s, a, b
    mov less, s
    sel chosen, s, a, b
    mov x, a
    mov y, b
    swap x, y, s
    mov moved, x
    eq s, a, b
    mov equal, s
"""

RESIDUES = """
.input modulus, a, b, flag
.output sum, difference, halved, doubled, chosen, swapped, indexed, equal
.modulus m
.residue x, y, z, table[3], mod=m
.small f
    bits f, flag, 0, 1
    setmod m, modulus
    enter x, a
    enter y, b
    add z, x, y
    leave sum, z
    sub z, x, y
    leave difference, z
    half z, z
    leave halved, z
  .for i in 0..40
    add z, z, z
    sub z, z, y
  .end
    leave doubled, z
    sel z, f, x, y
    leave chosen, z
    mul table[f], x, y
    mul table[!f], x, x
    mul z, table[0], y
    leave indexed, z
    mul z, y, y
    swap z, x, f
    mul z, z, z
    leave swapped, z
    enter x, a
    eq f, x, y
    mov equal, f
"""


@pytest.fixture
def run(tmp_path):
    def run_text(text, cases, *options, entry=""):
        source = tmp_path / "test.uasm"
        source.write_text(text)
        return run_on_both(f"{source}{entry}", cases, *options)

    return run_text


def number(rng):
    bits = rng.randrange(101)
    return rng.choice([2**bits - 1, 2**bits // 2, rng.getrandbits(bits)])


@pytest.mark.parametrize("shape", IN_TIERS)
def test_integers(run, shape):
    rng = random.Random(shape)
    triples = [(0, 0, 0), (7, 7, 1), *((number(rng), number(rng), i) for i in range(120))]
    results = run(INTEGERS, [{"a": a, "b": b, "count": n} for a, b, n in triples], *SHAPES[shape])
    for (a, b, n), result in zip(triples, results, strict=True):
        want = [a + b, a, a * b, a >> n, a << n, a | 1 << n, a >> n & 0x1FFF, a.bit_length()]
        assert list(result.outputs.values()) == [*want, a < b, a == b, min(a, b), max(a, b)]


@pytest.mark.parametrize("shape", ["systolic", "csd"])
def test_integer_products_longer_than_an_engine_that_holds_them_whole(run, shape):
    rng = random.Random(shape)
    pairs = [(2**250 - 1, 1), (1, 2**250 - 1), (0, 2**250 - 1), (2**125 - 1, 2**125 - 1)]
    pairs += [(rng.getrandbits(bits), rng.getrandbits(250 - bits)) for bits in range(5, 250, 20)]
    cases = [{"a": a, "b": b} for a, b in [*pairs, (2**249, 2**249)]]
    results = run(".input a, b\n.output r\nimul r, a, b\n", cases, *SHAPES[shape])
    assert [r.outputs or r.code for r in results] == [*({"r": a * b} for a, b in pairs), "overflow"]


@pytest.mark.parametrize("direction", ["", ", from_top"])
@pytest.mark.parametrize("source", ["a", "copy", "0x1b2d3"])
def test_a_loop_over_bits_sees_each_once_in_order(run, source, direction):
    text = (
        f".input a, bits=99\n.output r\n.integer copy, bits=99\nmov copy, a\nmov r, 1\n"
        f".for bit in {source}{direction}\niadd r, r, r\n.when bit\niadd r, r, 1\n.end\n.end\n"
    )
    values = [0, *(full(random.Random(bits), bits) for bits in (1, 15, 16, 17, 32, 33, 70))]
    for value, result in zip(values, run(text, [{"a": a} for a in values]), strict=True):
        value = 0x1B2D3 if source[0] == "0" else value
        size = -(-value.bit_length() // 18) * 18 if source == "copy" else value.bit_length()
        bits = bin(value | 1 << size)[3:]
        assert result.outputs == {"r": int("1" + (bits if direction else bits[::-1]), 2)}


def test_the_body_of_a_loop_over_a_constant_s_bits_is_known_to_run(run):
    assert run(".output r\n.for bit in 5, from_top\nmov r, bit\n.end\n", [{}])[0].outputs == {
        "r": 1
    }


def test_a_loop_over_a_variable_s_bits_sees_it_change(run):
    text = (
        ".output r\n.integer v\nmov v, 1\nmov r, 0\n.for bit in v\n.when bit\niadd r, r, 1\n.end\n"
    )
    assert run(text + "mov v, 7\n.end\n", [{}])[0].outputs == {"r": 3}


@pytest.mark.parametrize(
    ("body", "is_refused"),
    [
        ("shr v, v, 1", True),
        (".when bit\nshl v, v, 1\n.end", True),
        ("shr r, v, 1\nshr r, r, 1", False),
        ("shr v, v, 1\nshl v, v, 1", False),
        (".when bit\nshr v, v, 1\njmp done\n.end", False),
    ],
)
def test_a_loop_s_bits_cannot_be_shifted_under_it(limber, source, body, is_refused):
    text = f".output r\n.integer v\nmov v, 6\n.for bit in v\n{body}\n.end\ndone: mov r, v"
    done = limber("check", source(text), check=False)
    assert done.returncode == is_refused == ("inside a loop over its bits" in done.stderr)


@pytest.mark.parametrize("shape", IN_TIERS)
def test_residues(run, shape):
    rng = random.Random(shape)
    cases = []
    for i in range(60):
        m, a = number(rng) | 1, number(rng)
        cases.append({"modulus": m, "a": a, "b": number(rng) if i % 5 else a + m, "flag": i % 2})
    for case, result in zip(cases, run(RESIDUES, cases, *SHAPES[shape]), strict=True):
        m, a, b, flag = case.values()
        half = (a - b) * (m + 1) // 2
        want = [a + b, a - b, half, (half - b) * 2**40 + b, a if flag else b]
        want += [a * a if flag else b**4, a * b * (a if flag else b)]
        assert list(result.outputs.values()) == [*(value % m for value in want), (a - b) % m == 0]


FORMULAS = ["a + b", "a - b", "a & b | 9", "a ^ ~b", "a * 37", "a / 7", "a % 7", "a / 256", "b % 8"]
FORMULAS += ["a << 3", "a >> 5", "min(a, b)", "max(a, 300)", "a < b", "a <= b", "a > 255", "a >= b"]
FORMULAS += ["a == b", "a != b", "-a", "1000 - a", "a && b", "a || b", "!a"]


@pytest.mark.parametrize("formula", FORMULAS)
def test_small_formulas(run, formula):
    text = (
        ".input x, y\n.output value, truth\n.small a, b\nbits a, x, 0, 16\nbits b, y, 0, 16\n"
        f"mov truth, 0\n.when {formula}\nmov truth, 1\n.end\nmov a, {formula}\nmov value, a\n"
    )
    python = {"a && b": "bool(a and b)", "a || b": "bool(a or b)", "!a": "not a"}
    pairs = [(a, b) for a in (0, 1, 256, 40000, 65535) for b in (0, 256, 65535)]
    for (a, b), result in zip(pairs, run(text, [{"x": a, "y": b} for a, b in pairs]), strict=True):
        value = eval(python.get(formula, formula).replace("/", "//"), {"a": a, "b": b}) % 65536
        assert result.outputs == {"value": value, "truth": value != 0}


@pytest.mark.parametrize(
    ("line", "fits", "too_much"),
    [
        ("iadd r, a, 1", 2**36 - 2, 2**36 - 1),
        ("isub r, 5, a", 5, 6),
        ("imul r, a, a", 2**18 - 1, 2**18),
        ("shl r, a, 7", 2**29 - 1, 2**29),
        ("shl r, a, 65535", 0, 1),
        ("shr r, a, 1", 2**37 - 1, 2**37),
        ("mov r, a", 2**36 - 1, 2**36),
        ("sel r, 1, a, 0", 2**36 - 1, 2**36),
    ],
)
@pytest.mark.parametrize("width", [36, 200])
def test_overflow_is_an_error(run, line, fits, too_much, width):
    cases = [{"a": value} for value in (fits, too_much)]
    results = run(f".input a, bits={width}\n.output r, bits=36\n{line}\n", cases)
    codes = [
        "too-long" if value >> width else code
        for value, code in [(fits, None), (too_much, "overflow")]
    ]
    assert [result.code for result in results] == codes


def test_a_bad_index_is_an_error(run):
    text = (
        ".input a\n.output r\n.modulus m\n.residue t[2], mod=m\n.small i\nbits i, a, 0, 16\n"
        "setmod m, 7\nenter t[i], 9\nleave r, t[i]\n"
    )
    results = run(text, [{"a": 2}, {"a": 65535}, {"a": 1}])
    assert [(r.code, r.outputs) for r in results] == [("bad-index", None)] * 2 + [(None, {"r": 2})]


def test_reading_a_table_entry_that_was_never_written_is_an_error(run):
    text = (
        ".input a, b\n.output r\n.modulus m\n.residue t[3], mod=m\n.small i\nbits i, a, 0, 2\n"
        "setmod m, 7\nenter t[0], 2\nadd t[1], t[0], t[0]\n"
        ".when size(b)\nsetmod m, 11\nenter t[0], 3\n.end\nmul t[i], t[i], t[0]\nleave r, t[i]\n"
    )
    results = run(text, [{"a": a, "b": b} for a, b in [(1, 0), (2, 0), (0, 1), (1, 1)]])
    assert [r.outputs or r.code for r in results] == [
        {"r": 1},
        "unset-entry",
        {"r": 9},
        "unset-entry",
    ]


def test_setmod_in_a_loop_voids_a_table_declared_after_it(run):
    text = (
        ".input a\n.output r\n.modulus m\n.small i\nbits i, a, 0, 1\n.for j in 0..2\nsetmod m, 7\n"
        ".residue t[2], mod=m\nenter t[j], 3\nleave r, t[min(i, j)]\n.end\n"
    )
    results = run(text, [{"a": 1}, {"a": 0}])
    assert [result.outputs or result.code for result in results] == [{"r": 3}, "unset-entry"]


def test_a_secret_goes_by_its_own_entrys_modulus(run):
    text = ".input secret key\n.output r\n.modulus m\n"
    text += ".proc bind\nsetmod m, (1 << 89) - 1\nmov r, size(key)\n.end\n"
    text += ".entry a\ncall bind\n.end\n.entry b\ncall bind\n.end\n"
    text += (
        ".entry c\n.input n\n.input secret other, like=key\nsetmod m, n\nmov r, size(other)\n.end\n"
    )
    sizes = [
        run(text, [{"key": 1, "n": 257, "other": 1}], entry=f":{e}")[0].outputs["r"] for e in "abc"
    ]
    assert sizes == [89, 89, 9]


def test_entries_share_an_image(run):
    text = """
    .input a
    .output r
    .entry double
        call twice
    .end
    .entry offset
        .input b
        call twice
        iadd r, r, b
    .end
    .proc twice
        iadd r, a, a
    .end
    """
    assert run(text, [{"a": 4}], entry=":double")[0].outputs == {"r": 8}
    assert run(text, [{"a": 4, "b": 1}], entry=":offset")[0].outputs == {"r": 9}


def test_an_endless_loop_meets_the_cycle_limit(run):
    text = ".input a\n.output r\n.while size(a)\n.end\nmov r, a\n"
    results = run(text, [{"a": 1}, {"a": 0}], "--max-cycles=5000")
    assert [result.code for result in results] == ["cycle-limit", None]


@pytest.mark.parametrize(
    ("rows", "predict"),
    [
        ("row a=a, b=b, d=d, write", lambda a, b: a + b),
        ("row a=a, b=b, b_sign=minus, d=d, write", lambda a, b: a - b),
        ("row a=a, b=b, shift=one, d=d, write", lambda a, b: (a + b) // 2),
        ("row a=a, b=a, d=d, write\nrow a=d, b=b, d=d, write", lambda a, b: 2 * a + b),
        (
            "row a=b, b=a, b_sign=minus, d=d\nrow a=a, b=b, carry, d=d, write",
            lambda a, b: a + b + 1,
        ),
    ],
)
def test_the_control_store_drives_the_datapath(limber, run, tmp_path, rows, predict):
    """One Verilog and one program compute whatever the routine behind `iadd` says."""
    program = ".input a, b, bits=1000\n.output r\niadd r, a, b\n"
    a, b = 3**500, 5**300
    [result] = run(f".routine sum\n{rows}\n.end\n{program}", [{"a": a, "b": b}])
    assert result.outputs == {"r": predict(a, b)}

    (tmp_path / "plain.uasm").write_text(program)
    plain, changed = (
        limber("asm", tmp_path / f"{n}.uasm", "--format=hex") for n in ("plain", "test")
    )
    assert plain.stdout == changed.stdout


def hazardous_program(rng, length):
    """Random lines on few registers, each with the Python that does the same."""
    lines = []
    for _ in range(length):
        d, a, b = (rng.choice(["x", "y", "z", "t[f]", "t[g]", "t[0]"]) for _ in range(3))
        u, v, w = (rng.choice("uv") for _ in range(3))
        p, q = rng.sample("xyz", 2)
        n = rng.randrange(70)
        choices = [(f"mul {d}, {a}, {b}", f"{d} = {a} * {b} % m")] * 12 + [
            (f"add {d}, {a}, {b}", f"{d} = ({a} + {b}) % m"),
            (f"sub {d}, {a}, {b}", f"{d} = ({a} - {b}) % m"),
            (f"half {d}, {a}", f"{d} = {a} * (m + 1) // 2 % m"),
            (f"sel {d}, f, {a}, {b}", f"{d} = {a} if f else {b}"),
            (f"swap {p}, {q}, g", f"{p}, {q} = ({q}, {p}) if g else ({p}, {q})"),
            (f"enter {d}, {u}", f"{d} = {u} % m"),
            (f"leave {u}, {a}", f"{u} = {a}"),
            (f"iadd {u}, {v}, {w}", f"{u} = {v} + {w}"),
            (f"shr {u}, {v}, {n}", f"{u} = {v} >> {n}"),
            (f"bits f, {u}, {n}, 1", f"f = {u} >> {n} & 1"),
            (f"lt g, {u}, {v}", f"g = int({u} < {v})"),
            (f"mov {d}, {a}", f"{d} = {a}"),
        ]
        lines.append(rng.choice(choices))
    return lines


@pytest.mark.parametrize("shape", IN_TIERS)
def test_close_hazards(run, shape):
    rng = random.Random(shape)
    names = ["x", "y", "z", "t[0]", "t[1]"]
    for _ in range(8):
        lines = [("mov u, a\nmov v, m\nmov f, 0\nmov g, 1", "u, v, f, g, t = a, m, 0, 1, [0, 0]")]
        lines += [
            (f"shr u, a, {i}\nenter {r}, u", f"u = a >> {i}; {r} = u % m")
            for i, r in enumerate(names)
        ]
        lines += hazardous_program(rng, 40)
        lines += [(f"leave r{i}, {r}", f"r{i} = {r}") for i, r in enumerate(names)]
        text = ".input m, a\n.output r0, r1, r2, r3, r4, u, v\n.modulus n\n.small f, g\n"
        text += ".residue x, y, z, t[2], mod=n\nsetmod n, m\n" + "\n".join(
            line for line, _ in lines
        )
        cases = [{"m": full(rng, bits) | 1, "a": full(rng, 200)} for bits in (3, 40, 110, 160, 230)]
        for case, result in zip(cases, run(text, cases, *SHAPES[shape]), strict=True):
            values = dict(case)
            exec("\n".join(python for _, python in lines), values)
            assert result.outputs == {name: values[name] for name in result.outputs}


def test_a_row_can_wait_for_the_whole_product(run):
    text = (
        ".input n\n.output r\n.modulus m\n.residue x, mod=m\n"
        "setmod m, n\nenter x, 3\nmul x, x, x\nhalf x, x\nleave r, x\n"
    )
    halve = "row a=a, m=modulus, m_when=odd, shift=one, e=shape, repeat=e, d=d, write"
    case = {"n": 2**521 - 1}
    [plain] = run(text, [case], "--no-optimise")
    [patient] = run(f".routine residue_half\n{halve}, wait=done\n.end\n{text}", [case])
    assert patient.outputs == plain.outputs == {"r": 2**520 + 4}
    assert patient.cycles == plain.cycles + 11  # the digits that a plain row overlaps
