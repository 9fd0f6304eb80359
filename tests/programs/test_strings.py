"""Byte strings: their exact lengths, their constants, and the instructions that take long ones."""

import hashlib
import random

import pytest

from devkit.running import run_cases, run_on_both

RNG = random.Random(2)

# Digits of 16, 17, 18 and 64 bits. On `orup` and `tiny`, shorter strings are long.
CORES = [f"--core={name}" for name in ["tiny", "orup", "fast", "karatsuba"]]


def outcomes(results):
    return [result.outputs or result.code for result in results]


@pytest.mark.parametrize("core", CORES)
def test_a_value_that_outgrows_a_string_is_an_overflow(source, core):
    text = """
    .input m, bytes=8
    .input a, b, c, d, e
    .output fixed, bytes=4
    .output following, bytes=8, like=m
    .output little, bytes=4, endian=little
    .output sizes
    .integer variable, table[2], bytes=3
    .integer shadow, bytes=8, like=following
        mov fixed, a
        mov following, b
        iadd little, c, 1
        shl variable, d, 1
        mov table[1], e
        mov shadow, m
        mov sizes, size(fixed) + size(variable) + size(table[1]) + 100 * size(shadow)
    """
    most = {"m": b"\1\2", "a": 2**32 - 1, "b": 2**16 - 1, "c": 2**32 - 2, "d": 2**23 - 1}
    most["e"] = 2**24 - 1
    small = dict.fromkeys("abcde", 1) | {"m": b"\0\0\0"}
    too_large = [most | {name: most[name] + 1} for name in "abcde"]
    assert outcomes(run_cases(source(text), [most, small, *too_large], core)) == [
        {"fixed": b"\xff" * 4, "following": b"\xff\xff", "little": b"\xff" * 4, "sizes": 1680},
        {"fixed": b"\0\0\0\1", "following": b"\0\0\1", "little": b"\2\0\0\0", "sizes": 2480},
        *["overflow"] * 5,
    ]


LONG = """
.input secret a, b, bytes=700
.output copy, bytes=700, like=b
.output short, bytes=3
.output joined, bytes=1400
.output equal
.small same
    eq same, a, b
    mov equal, same
    mov copy, a
    mov short, b
    clear joined
    deposit joined, a, 8
    deposit joined, b, 0
"""


def long_cases():
    a = RNG.randbytes(700)
    yield from ({"a": x, "b": x} for x in [b"", b"\0\0\7", bytes(697) + b"abc"])
    yield from ({"a": x, "b": b"\0" + x} for x in [b"", b"ab", bytes(600)])
    yield from ({"a": (1 << bit).to_bytes(700), "b": bytes(700)} for bit in range(0, 5600, 431))
    yield {"a": a, "b": bytes(699) + b"\1"}
    yield {"a": a, "b": bytes(699)}
    yield {"a": b"", "b": b"\1" + bytes(699)}
    yield {"a": b"", "b": b"\1\0\0\0"}


def long_outcome(a, b):
    x, y = int.from_bytes(a), int.from_bytes(b)
    if x >> 8 * len(b) or y >> 24:
        return "overflow"
    joined = (x << 8 >> 8 * len(b) << 8 * len(b) | y).to_bytes(1400)
    return {"copy": x.to_bytes(len(b)), "short": y.to_bytes(3), "joined": joined, "equal": a == b}


@pytest.mark.parametrize("core", CORES)
def test_long_strings_are_copied_compared_and_joined(source, core):
    cases = list(long_cases())
    results = run_cases(source(LONG), cases, core, "--check-secrets")
    assert outcomes(results) == [long_outcome(**case) for case in cases]
    assert len({result.cycles for result in results[6:19]}) == 1


def test_long_strings_on_the_hardware_from_a_disassembly(limber, source):
    cases = list(long_cases())[::4]
    machine = source(limber("disasm", source(LONG)).stdout)
    assert outcomes(run_on_both(machine, cases)) == [long_outcome(**case) for case in cases]


def test_an_integer_that_outgrew_its_bits_does_not_pass_into_a_long_string(source):
    text = ".input a\n.output r, bytes=513\n.integer u\nshl u, a, 100\nmov r, u"
    results = run_cases(source(text), [{"a": 2**4003}, {"a": 2**4004}], "--core=karatsuba")
    assert outcomes(results) == [{"r": (2**4103).to_bytes(513)}, "overflow"]


def test_a_loop_over_a_string_sees_each_of_its_bits_as_it_is_then(source):
    text = """
    .output r
    .integer s, bytes=3
    .small passes, ones
        mov s, 1
        mov passes, 0
        mov ones, 0
    .for bit in s
        mov passes, passes + 1
        mov ones, ones + bit
        mov s, 7
    .end
        mov r, 100 * passes + ones
    """
    assert outcomes(run_cases(source(text), [{}])) == [{"r": 2403}]


def test_clear_takes_about_a_cycle_a_digit(source):
    [result] = run_cases(source(".output r, bytes=3309\nclear r"), [{}])
    assert result.outputs == {"r": bytes(3309)} and result.cycles < 2200


@pytest.mark.parametrize("length", [40, 700])
def test_an_integer_is_deposited_only_onto_zeros(source, length):
    text = f"""
    .input secret old, new, bits=100, like=100
    .input at
    .output r, bytes={length}
    .small position
        bits position, at, 0, 16
        clear r
        deposit r, old, 50
        deposit r, new, position
    """
    cases = [
        {"old": 1 << bit, "new": new, "at": at}
        for bit in (0, 3, 4, 99)
        for new in (0, 1, 8, 1 << 99)
        for at in (0, 46, 47, 50, 51, 54, 149, 150, 8 * length - 4, 8 * length - 3)
    ]

    def expected(old, new, at):
        if (old << 50 >> at) % (1 << new.bit_length()):
            return "bits-in-use"
        whole = old << 50 | new << at
        return "overflow" if whole >> 8 * length else {"r": whole.to_bytes(length)}

    results = run_cases(source(text), cases, "--check-secrets")
    assert outcomes(results) == [expected(**case) for case in cases]


@pytest.mark.parametrize("core", CORES)
def test_constants(source, core):
    text = """
    .const NAME = "né", TAG = sha256(NAME), FILLED = join(bytes(0, 599), hex("0_1"))
    .input guess, bytes=600
    .output joined, bytes=38
    .output little, bytes=3, endian=little
    .output wide, bytes=112
    .output facts
    .small is_name, is_filled
        mov joined, join(hex("00 ff"), NAME, "", TAG, bytes(7, 1))
        mov little, NAME
        mov wide, join(sha384(""), sha512(TAG))
        eq is_name, NAME, "né"
        .assert is_name
        eq is_name, guess, NAME
        eq is_filled, FILLED, guess
        mov facts, is_name + 2 * is_filled + 4 * size(NAME) + number("ab") * (NAME != "ne")
        .assert little == NAME
    """
    name, filled = "né".encode(), (1).to_bytes(600)
    tag = hashlib.sha256(name).digest()
    wide = hashlib.sha384().digest() + hashlib.sha512(tag).digest()
    same = {"joined": b"\0\xff" + name + tag + b"\7", "little": name, "wide": wide}
    guesses = {name: 1, b"\0" + name: 0, filled: 2, filled[1:]: 0}
    assert outcomes(run_cases(source(text), [{"guess": each} for each in guesses], core)) == [
        same | {"facts": 96 + 0x6162 + found} for found in guesses.values()
    ]


def test_bytes_keep_their_order_between_strings(source):
    text = """
    .include "strings.uasm"
    .input big, bytes=600
    .output little, bytes=600, like=big, endian=little
    .output back, bytes=600, like=big
    .output of_big, of_little
    .output text, bytes=3, endian=little
        copy_bytes little, big
        copy_bytes back, little
        leading_bits of_big, big, 521
        leading_bits of_little, little, 521
        copy_bytes text, "abc"
    """
    strings = [RNG.randbytes(length) for length in (0, 1, 63, 64, 65, 66, 600)]
    results = run_cases(source(text), [{"big": each} for each in strings])
    for string, result in zip(strings, results, strict=True):
        first = int.from_bytes(string) >> max(0, 8 * len(string) - 521)
        assert list(result.outputs.values()) == [string, string, first, first, b"abc"]


@pytest.mark.parametrize("constant", [b"", b"a", b"abcd", b"ab" * 300])
def test_leading_bits_of_a_constant_are_its_first(source, constant):
    text = f"""
    .include "strings.uasm"
    .output little, bytes=2, endian=little
    .output big, bytes=2
        leading_bits little, hex("{constant.hex()}"), 16
        leading_bits big, hex("{constant.hex()}"), 16
    """
    first = constant[:2].rjust(2, b"\0")
    assert outcomes(run_cases(source(text), [{}])) == [{"little": first[::-1], "big": first}]


PASSING_ON = """.include "integer.uasm"
.output r, bytes=4, endian={order}
.integer big, bytes=4
.integer t
.proc put integer a
    mov r, a
.end
.macro copied a
    mov t, a
    mov r, t
.end
mov big, 0
"""


@pytest.mark.parametrize(
    "line", ["bitwise_or r, big, {}", "call put, {}", "copied {}", "iadd r, big, {}"]
)
def test_a_constant_of_no_clear_byte_order_is_refused(limber, source, line):
    def program(order, constant):
        return source(PASSING_ON.format(order=order) + line.format(constant))

    done = limber("check", program("little", '"abcd"'), check=False)
    assert done.returncode == 1 and "no clear byte order" in done.stderr
    assert "p.uasm:13:" in done.stderr
    for order, constant in [("big", '"abcd"'), ("little", 'number(reversed("abcd"))')]:
        assert outcomes(run_cases(program(order, constant), [{}])) == [{"r": b"abcd"}]


def test_x25519_takes_a_constant_only_with_its_byte_order(limber, source):
    # The first vector of RFC 7748, section 5.2.
    k = 'hex("a546e36bf0527c9d3b16154b82465edd62144c0ac1fc5a18506a2244ba449ac4")'
    u = 'hex("e6db6867583030db3594c1a424b15f7c726624ec26b3353b10a903a6d0ab1c4c")'
    shared = bytes.fromhex("c3da55379de9c6908e94ea4df28d084f32eccf03491c71f754b4075577a28552")
    text = '.include "curves/curve25519.uasm"\n.output r\ncurve25519.exchange r, {}, {}'
    little_k, little_u = (f"number(reversed({each}))" for each in (k, u))
    for operands in [(k, little_u), (little_k, u)]:
        done = limber("check", source(text.format(*operands)), check=False)
        assert done.returncode == 1 and "number(reversed(STRING))" in done.stderr
    results = run_cases(source(text.format(little_k, little_u)), [{}])
    assert outcomes(results) == [{"r": int.from_bytes(shared, "little")}]


@pytest.mark.parametrize("operands", ["big, k, k", "r, big, k", "r, k, big"])
def test_x25519_refuses_a_big_endian_string(limber, source, operands):
    text = f"""
    .include "curves/curve25519.uasm"
    .input k, bytes=32, endian=little
    .integer big, bytes=32
    .integer r
        mov big, k
        curve25519.exchange {operands}
    """
    done = limber("check", source(text), check=False)
    assert done.returncode == 1 and "`big` is big-endian" in done.stderr


def test_a_table_of_constants_takes_no_string(limber, source):
    done = limber("check", source('.table t\n.append t, "abcd"'), check=False)
    assert done.returncode == 1 and "`number(STRING)`" in done.stderr


def test_a_string_takes_no_size_but_its_own(limber, source):
    run = ("run", source(".input m, bytes=8\n.output r\nmov r, m"), "m=0102")
    assert "r = 0x102" in limber(*run, "--bits=m=16").stdout
    done = limber(*run, "--bits=m=64", check=False)
    assert done.returncode and "a string of 16 bits, not 64" in done.stderr


def test_a_trace_and_print_show_bytes(limber, source):
    text = """
    .input m, bytes=9
    .integer t, bytes=9, like=m, endian=little
        mov t, m
        .print m, t, size(t), hex("000a")
    """
    done = limber("run", source(text), "m=000102", "--trace")
    said = done.stdout + done.stderr
    assert 'm = 000102, t = 020100, size(t) = 24, hex("000a") = 000a' in said
    assert said.count("t = 020100") == 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('mov s, "abc"', "has 4 bytes, but this constant has 3"),
        (r'mov s, "ab\n"', "no escapes"),
        (r'.const X = sha256("a\0")', "no escapes"),
        ('.const X = "a" + "b"', "`join` joins strings"),
        ('.const X = hex("0x12")', "with no 0x"),
        ('.const X = hex("123")', "whole bytes"),
        (".const X = bytes(256, 1)", "does not fit 1 bytes"),
        (".const X = bytes(0, 1 << 40)", "at most 8000 bytes"),
        ('.const X = join(bytes(0, 8000), "a")', "at most 8000 bytes"),
        ('.const X = join("a", 1)', "`bytes(NUMBER, COUNT)`"),
        (".const X = sha256(m)", "sha256.start"),
        (".integer t, like=m", "only with `bytes=`"),
        (".integer t, bytes=3, like=s", "more than `bytes=`"),
        (".integer t[2], bytes=600", "at most 512 bytes"),
        (".integer t, bytes=3, like=m", "`m` can have 4 bytes"),
        ("eq f, m, s", "differ in byte order"),
    ],
)
def test_refusals(limber, source, line, message):
    head = ".input m, bytes=4, endian=little\n.output s, bytes=4\n.small f\nmov s, m\n"
    done = limber("check", source(head + line), check=False)
    assert done.returncode == 1 and message in done.stderr and "p.uasm:5:" in done.stderr
