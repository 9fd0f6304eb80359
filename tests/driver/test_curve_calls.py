"""The driver's calls for the longer curves, and for any modulus."""

import ctypes

import pytest

from devkit import reference
from devkit.curves import MULTIPLIERS, X_FUNCTIONS
from tests.driver.driver_bench import number


@pytest.mark.parametrize("name", ["p384", "p521", "secp256k1"])
def test_a_multiple_and_a_signature_with_a_long_hash(driver, name):
    curve = MULTIPLIERS[name]
    bits = curve.p.bit_length()
    length = -(-bits // 8)

    def point(x, y):
        return x.to_bytes(length) + y.to_bytes(length)

    result = ctypes.create_string_buffer(2 * length)
    assert driver.call(name, result, number(3**99), point(*curve.g)) == "ok"
    assert result.raw == point(*curve.times(3**99, curve.g))

    case, valid = reference.seeded_case(f"ecdsa-{name}-verify", bits), ctypes.c_bool(False)
    digest = ((case["hash"] + 1 << 560 - bits) - 1).to_bytes(70)
    numbers = [number(digest), number(case["r"]), number(case["s"]), point(case["x"], case["y"])]
    assert driver.call(f"ecdsa_{name}_verify", ctypes.byref(valid), *numbers) == "ok"
    assert valid.value


def test_x448(driver):
    secret, valid = ctypes.create_string_buffer(56), ctypes.c_bool(False)
    scalar, u = (value.to_bytes(56, "little") for value in (3**270, 5))
    assert driver.call("x448_exchange", ctypes.byref(valid), secret, scalar, u) == "ok"
    assert valid.value
    assert int.from_bytes(secret.raw, "little") == X_FUNCTIONS["x448"].exchange(3**270, 5)


def test_an_even_modulus(driver):
    result, length, modulus = ctypes.create_string_buffer(8), ctypes.c_size_t(8), 10**18
    assert driver.call("modexp_any", result, length, number(7), number(99), number(modulus)) == "ok"
    assert int.from_bytes(result.raw) == pow(7, 99, modulus)
    assert driver.call("modinv_secret", result, length, number(7), number(modulus)) == "ok"
    assert int.from_bytes(result.raw) == pow(7, -1, modulus)
