"""The C driver gives a public input the command's size, and a secret one that of its buffer."""

import ctypes
import itertools
import random
import subprocess

import pytest

from devkit import reference
from devkit.running import run_cases
from tests.driver.driver_bench import CORE, Driver, Input, number, rsa_key
from tests.support.images import slots_of

# Its inputs' largest size is no multiple of 32. Its images run on the bench's core too.
ODD_CORE = (*CORE, "--set=max_bits=521")
BY_RULE = 2**32 - 1

PROGRAM = """
.input  secret fixed, like=40, bits=104
.input  plain, bits=100
.input  secret follower, like=fixed, bits=96
.input  secret last, like=follower, bits=104
; These two rules make a circle.
.input  secret early, bits=104
.input  secret late, like=early, bits=104
.input  secret alone, like=alone, bits=100
.input  text, bytes=4
.modulus m, bits=104
.output of_fixed, of_plain, of_follower, of_last, of_early, of_late, of_alone, of_text, bits=16
.small  bits
.macro  show result, input
        mov     bits, size(input)
        mov     result, bits
.end
        show    of_fixed, fixed
        show    of_plain, plain
        show    of_follower, follower
        show    of_last, last
        show    of_early, early
        show    of_late, late
        show    of_alone, alone
        show    of_text, text
        setmod  m, late
"""
# Each buffer's bytes, where no secret is longer than its usual size.
USUAL = {
    "fixed": [0, 4, 5],
    "plain": [0, 5, 12],
    "follower": [1, 5],
    "last": [1, 5],
    "early": [1, 3],
    "late": [3, 13],
    "alone": [1, 12],
    "text": [0, 4],
}
SETTLE = """
#include "limber_crypto.h"
#include "own.h"

void settle(limber_input *inputs, size_t count) {
    static const limber_size_rule rules[] = LIMBER_OWN_SIZE_RULES;
    limber_settle_sizes(rules, sizeof rules / sizeof *rules, inputs, count);
}
"""


@pytest.fixture(scope="module")
def folder(limber, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sizes")
    (folder / "own.uasm").write_text(PROGRAM)
    (folder / "settle.c").write_text(SETTLE)
    limber("verilog", *ODD_CORE, "-o", folder)
    limber("asm", folder / "own.uasm", *ODD_CORE, "--format=c", "-o", folder / "own.h")
    limber("asm", folder / "own.uasm", *ODD_CORE, "-o", folder / "own.img")
    subprocess.run(
        ["cc", "-shared", "-fPIC", *folder.glob("*.c"), "-o", folder / "odd.so"], check=True
    )
    return folder


@pytest.fixture
def driver(library, folder):
    """The driver as it is compiled for `ODD_CORE`."""
    driver = Driver(library)
    driver.library = ctypes.CDLL(str(folder / "odd.so"))
    driver.library.limber_cycles.restype = ctypes.c_uint64
    driver.library.limber_error_name.restype = ctypes.c_char_p
    return driver


def settled(driver, folder, buffers):
    slots = slots_of((folder / "own.img").read_bytes())
    found = []
    for names in (list(buffers), list(reversed(buffers))):
        inputs = (Input * len(names))(
            *(Input(slots[n], BY_RULE, number(buffers[n])) for n in names)
        )
        driver.library.settle(inputs, ctypes.c_size_t(len(names)))
        found.append({name: each.bits for name, each in zip(names, inputs, strict=True)})
    assert found[0] == found[1], "the inputs' order matters"
    return found[0]


def test_full_buffers_of_usual_lengths_get_the_command_s_sizes(driver, folder):
    cases = [
        {name: b"\xff" * length for name, length in zip(USUAL, lengths, strict=True)}
        for lengths in itertools.product(*USUAL.values())
    ]
    numbers = [{n: v if n == "text" else int.from_bytes(v) for n, v in c.items()} for c in cases]
    for case, result in zip(cases, run_cases(folder / "own.uasm", numbers, *ODD_CORE), strict=True):
        sizes = settled(driver, folder, case)
        assert {f"of_{name}": bits for name, bits in sizes.items()} == result.outputs, case


@pytest.mark.parametrize("byte", [b"\0", b"\1", b"\xff"])
def test_a_secret_s_size_follows_its_buffer_and_none_of_its_bytes(driver, folder, byte):
    lengths = {"fixed": 7, "follower": 20, "last": 1, "early": 9, "late": 2, "alone": 6, "text": 5}
    sizes = settled(driver, folder, {name: byte * length for name, length in lengths.items()})
    # A string that is too long keeps its size, and so is refused even if it starts with zeros.
    assert sizes == dict(fixed=56, follower=96, last=96, early=72, late=72, alone=48, text=40)


def outcome(driver, function, *arguments):
    result = ctypes.create_string_buffer(66)
    error = driver.call(function, result, ctypes.c_size_t(66), *arguments)
    return (int.from_bytes(result.raw), driver.cycles()) if error == "ok" else error


def test_modexp_takes_the_command_s_cycles_up_to_the_core_s_limit(driver):
    lengths = [(1, 1), (88, 88), (521, 521), (1, 522)]
    cases = [{"base": 2**b - 1, "exponent": 2**e - 1, "modulus": 2**88 - 1} for b, e in lengths]
    results = run_cases("fixed-window", cases, *ODD_CORE)
    assert [result.code for result in results] == [None] * 3 + ["too-long"]
    for case, result in zip(cases, results, strict=True):
        expected = "unsupported" if result.code else (pow(*case.values()), result.cycles)
        assert outcome(driver, "modexp", *map(number, case.values())) == expected


def test_the_time_of_a_call_follows_no_byte_of_a_long_exponent_or_a_secret_modulus(driver):
    def times(function, cases, expected):
        found = [outcome(driver, function, *(number(v.to_bytes(n)) for v, n in c)) for c in cases]
        assert [result for result, _ in found] == [expected(*(v for v, _ in c)) for c in cases]
        return {cycles for _, cycles in found}

    powers = [[(3, 8), (2**bits - 1, 13), (2**64 - 59, 8)] for bits in (1, 64, 65, 97)]
    assert len(times("modexp", powers, pow)) == 1
    inverses = [[(3, 1), (2**bits, 8)] for bits in (2, 33, 63)]
    assert len(times("modinv_secret", inverses, lambda value, m: pow(value, -1, m))) == 1


def test_rsa_takes_the_command_s_cycles_though_each_part_has_a_byte_for_its_sign(driver):
    case = reference.rsa_key(random.Random(1), 130, 150) | {"input": 5}
    [result] = run_cases("rsa-crt", [case], *ODD_CORE)
    found = outcome(driver, "rsa_private", number(5, 60), rsa_key(case))
    assert found == (result.outputs["output"], result.cycles)


def test_rsa_takes_one_time_however_much_of_its_buffer_a_blinded_exponent_fills(driver):
    key, found = reference.rsa_key(random.Random(1), 130, 150), set()
    for multiple in (0, 1, 2**33, 2**69):
        parts = rsa_key(key)
        parts[4] = number((key["dp"] + multiple * (key["p"] - 1)).to_bytes(25))
        found.add(outcome(driver, "rsa_private", number(5), parts))
    [(signature, _)] = found
    assert pow(signature, key["e"], key["n"]) == 5
