"""The C driver gives each input the size that the command does."""

import ctypes
import itertools
import random
import subprocess

import pytest

from tests.driver.driver_bench import CORE, Driver, Input, number, rsa_key
from tests.support import reference
from tests.support.images import slots_of
from tests.support.running import run_cases

# Its inputs' largest size is no multiple of 32. Its images run on the bench's core too.
ODD_CORE = (*CORE, "--set=max_bits=521")
BY_RULE = 2**32 - 1

PROGRAM = """
.input  secret fixed, like=40, bits=100
.input  plain, bits=100
.input  secret follower, like=fixed, bits=90
.input  secret last, like=follower, bits=100
; These two rules make a circle.
.input  secret early, bits=100
.input  secret late, like=early, bits=100
.modulus m, bits=100
.output of_fixed, of_plain, of_follower, of_last, of_early, of_late, bits=16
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
        setmod  m, late
"""
LENGTHS = {
    "fixed": [0, 40, 41, 64, 65, 97, 100],
    "plain": [0, 33, 100],
    "follower": [1, 41, 64, 65, 90],
    "last": [1, 65, 91, 97],
    "early": [3, 50],
    "late": [20, 41],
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


def test_an_image_s_own_rules_give_the_command_s_sizes(driver, folder):
    slots = slots_of((folder / "own.img").read_bytes())
    cases = [
        {name: 2**length - 1 for name, length in zip(LENGTHS, lengths, strict=True)}
        for lengths in itertools.product(*LENGTHS.values())
    ]
    for case, result in zip(cases, run_cases(folder / "own.uasm", cases, *ODD_CORE), strict=True):
        for names in (list(case), list(reversed(case))):
            inputs = (Input * len(case))(
                *(Input(slots[n], BY_RULE, number(case[n], 3)) for n in names)
            )
            driver.library.settle(inputs, ctypes.c_size_t(len(case)))
            sizes = {f"of_{name}": each.bits for name, each in zip(names, inputs, strict=True)}
            assert sizes == result.outputs, case


def outcome(driver, function, *arguments):
    result = ctypes.create_string_buffer(66)
    error = driver.call(function, result, ctypes.c_size_t(66), *arguments)
    return (int.from_bytes(result.raw), driver.cycles()) if error == "ok" else error


def test_modexp_takes_the_command_s_cycles_up_to_the_core_s_limit(driver):
    lengths = [(1, 1), (89, 89), (90, 90), (97, 128), (513, 1), (1, 513), (521, 521), (1, 522)]
    cases = [{"base": 2**b - 1, "exponent": 2**e - 1, "modulus": 2**89 - 1} for b, e in lengths]
    results = run_cases("fixed-window", cases, *ODD_CORE)
    assert [result.code for result in results] == [None] * 7 + ["too-long"]
    for case, result in zip(cases, results, strict=True):
        expected = "unsupported" if result.code else (pow(*case.values()), result.cycles)
        assert outcome(driver, "modexp", *map(number, case.values())) == expected


def test_rsa_takes_the_command_s_cycles_where_a_part_outgrows_its_prime(driver):
    key = reference.rsa_key(random.Random(1), 130, 150)
    long_dp = key["dp"] + ((key["p"] - 1) << 514 - 130)
    cases = [key | {"dp": dp, "input": 5} for dp in (key["dp"], long_dp)]
    for case, result in zip(cases, run_cases("rsa-crt", cases, *ODD_CORE), strict=True):
        found = outcome(driver, "rsa_private", number(5), rsa_key(case))
        assert found == (result.outputs["output"], result.cycles)
