"""The C driver's calls take the command's cycles, and their time follows no secret's length."""

import ctypes
import random
import subprocess

import pytest

from devkit import reference
from devkit.running import run_cases
from tests.driver.driver_bench import CORE, Driver, number, rsa_key

# Its inputs' largest size is no multiple of 32. Its images run on the bench's core too.
ODD_CORE = (*CORE, "--set=max_bits=521")


@pytest.fixture(scope="module")
def folder(limber, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sizes")
    limber("verilog", *ODD_CORE, "-o", folder)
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
