"""The driver's call for each operation, and the libraries' glue, on the Verilated core."""

import ctypes
import random

import pytest

from devkit import reference
from tests.driver.driver_bench import CORE, Input, Number, Output, number, rsa_key
from tests.support.images import slots_of


class BearKey(ctypes.Structure):
    _fields_ = (
        ("n_bitlen", ctypes.c_uint32),
        *((name, Number) for name in ("p", "q", "dp", "dq", "qinv")),
    )


BEAR_X25519 = 29
BYTES = (ctypes.c_char_p, ctypes.c_size_t)


class BearCurves(ctypes.Structure):
    _fields_ = (
        ("supported_curves", ctypes.c_uint32),
        *((name, ctypes.c_void_p) for name in ("generator", "order", "xoff")),
        ("mul", ctypes.CFUNCTYPE(ctypes.c_uint32, *BYTES, *BYTES, ctypes.c_int)),
    )


def point(x, y):
    return x.to_bytes(32) + y.to_bytes(32)


def call(driver, function, length, *arguments):
    """The error's name, or the result of a call that takes its buffer and that buffer's length."""
    result = ctypes.create_string_buffer(length)
    error = driver.call(function, result, ctypes.c_size_t(length), *arguments)
    return int.from_bytes(result.raw) if error == "ok" else error


def modexp(driver, base, exponent, modulus, length=32):
    return call(driver, "modexp", length, number(base), number(exponent), number(modulus, 300))


def rsa_private(driver, key, value):
    return call(driver, "rsa_private", 40, number(value), rsa_key(key))


def test_modexp_takes_any_operands_and_hides_a_short_exponent(driver):
    cycles = set()
    for base, exponent in [(0, 0), (3, 1), (2**88 - 2, 2**88 - 1)]:
        assert modexp(driver, base, exponent, 2**89 - 1) == pow(base, exponent, 2**89 - 1)
        cycles.add(driver.cycles())
    assert len(cycles) == 1
    assert modexp(driver, 3**400, 5**300, 2**89 - 1) == pow(3**400, 5**300, 2**89 - 1)


def test_errors_are_told_from_work_for_software(driver):
    assert modexp(driver, 2, 3, 10) == "even-modulus"
    assert modexp(driver, 2, 3, 2**2048 + 1) == modexp(driver, 2, 2**2048, 7) == "unsupported"
    assert modexp(driver, 2, 80, 2**89 - 1, length=10) == "short-buffer"
    driver.library.limber_set_timeout(driver.core, ctypes.c_uint64(1000))
    assert modexp(driver, 2, 3, 2**89 - 1) == "cycle-limit"


def test_the_time_that_a_call_may_take_grows_with_its_numbers(driver):
    driver.library.bench_add_cycles(driver.core)
    key, room, seed = (Number * 7)(), ctypes.create_string_buffer(2048), number(bytes(32))

    def generate(bits):
        # An even e ends the run at once.
        return driver.call("rsa_generate", key, room, bits, number(2), seed)

    assert [generate(1024), generate(2048)] == ["cycle-limit", "program-error"]
    assert modexp(driver, 2, 3, 2**1023) == "cycle-limit"
    assert modexp(driver, 2, 3, 2**1024) == "even-modulus"
    driver.library.limber_set_timeout(driver.core, ctypes.c_uint64(2**31))
    assert generate(2048) == "cycle-limit"


def test_rsa_both_ways_and_with_a_bad_key(driver):
    key = reference.rsa_key(random.Random(1), 130, 150)
    signature = rsa_private(driver, key, 3**100)
    assert (
        call(driver, "rsa_public", 35, number(signature), number(key["n"], 3), number(65537))
        == 3**100
    )
    assert rsa_private(driver, key | {"dq": key["dq"] ^ 2}, 3**100) == "program-error"
    assert rsa_private(driver, key, key["n"]) == "program-error"


def test_x25519_is_little_endian_and_may_work_in_place(driver):
    case = reference.seeded_case("x25519", 256)
    u = ctypes.create_string_buffer(case["u"].to_bytes(32, "little"), 32)
    assert driver.call("x25519", u, case["scalar"].to_bytes(32, "little"), u) == "ok"
    assert int.from_bytes(u.raw, "little") == reference.x25519(**case)


# Points of orders 2, 4, 4 and 8.
SMALL_ORDER = [0, 1, 2**255 - 20, 0xB8495F16056286FDB1329CEB8D09DA6AC49FF1FAE35616AEB8413B7C7AEBE0]


@pytest.mark.parametrize("u", [9, *SMALL_ORDER])
def test_an_exchange_whose_secret_is_zero_is_refused(driver, u):
    library, valid = driver.library, ctypes.c_bool(u != 9)
    scalar, peer = bytes(range(32)), u.to_bytes(32, "little")
    secret = ctypes.create_string_buffer(32)
    assert driver.call("x25519_exchange", ctypes.byref(valid), secret, scalar, peer) == "ok"
    assert valid.value == (u == 9)

    library.limber_bearssl_use(driver.core)
    library.limber_bearssl_ec.restype = ctypes.POINTER(BearCurves)
    multiply = library.limber_bearssl_ec().contents.mul
    # BearSSL itself takes the shorter scalar.
    for length in (32, 31):
        point = ctypes.create_string_buffer(peer, 32)
        assert multiply(point, 32, scalar, length, BEAR_X25519) == (u == 9)


def test_p256_and_its_refusal_of_a_point_off_the_curve(driver):
    result = ctypes.create_string_buffer(64)
    assert driver.call("p256", result, number(3**99, 40), point(*reference.G)) == "ok"
    assert result.raw == point(*reference.times(3**99, reference.G))
    assert driver.call("p256", result, number(5), point(1, 1)) == "program-error"


def test_ecdsa_cuts_a_long_hash_and_refuses_a_long_r(driver):
    case = reference.seeded_case("ecdsa-p256-verify", 256)

    def verify(digest, r):
        valid = ctypes.c_bool(True)
        numbers = [number(digest), number(r, 1), number(case["s"])]
        assert (
            driver.call(
                "ecdsa_p256_verify", ctypes.byref(valid), *numbers, point(case["x"], case["y"])
            )
            == "ok"
        )
        return valid.value

    digest = case["hash"].to_bytes(32)
    assert verify(digest + b"and sixteen more", case["r"])
    assert not verify(digest[1:] + b"!", case["r"]) and not verify(digest, case["r"] + 2**256)


def test_a_user_s_image_runs_between_built_in_calls(limber, driver, tmp_path):
    limber("asm", "modmul", *CORE, "-o", tmp_path / "mine.img")
    image = (tmp_path / "mine.img").read_bytes()
    slots, values = slots_of(image), {"a": 12, "b": 13, "modulus": 101}
    inputs = (Input * 3)(*(Input(slots[name], 8, number(value)) for name, value in values.items()))
    result = ctypes.create_string_buffer(1)
    output = Output(slots["result"], ctypes.addressof(result), 1)

    assert modexp(driver, 2, 5, 13) == 6 and driver.load(image) == "ok"
    arguments = [0, inputs, ctypes.c_size_t(3), ctypes.byref(output), ctypes.c_size_t(1)]
    assert (driver.call("call", *arguments), result.raw[0]) == ("ok", 12 * 13 % 101)
    assert modexp(driver, 2, 5, 13) == 6


def test_a_core_whose_time_follows_secrets_gets_no_program_that_has_them(limber, tmp_path):
    limber("verilog", "--core=multiplierless", "-o", tmp_path)
    header = (tmp_path / "limber_programs.h").read_text()
    assert "LIMBER_RSA_CRT_IMAGE 0\n" in header and "LIMBER_RSA_ENCRYPT_IMAGE 0\n" in header
    assert "LIMBER_RSA_PUBLIC_IMAGE limber_" in header


@pytest.mark.parametrize("e", [3, 17, 65537, 2**32 - 5])
def test_e_is_recovered_from_any_prime(library, e):
    rng = random.Random(e)
    library.limber_public_exponent.restype = ctypes.c_uint32
    primes = [p for bits in (121, 128, 257) * 8 if (p := reference.prime(rng, bits)) % e != 1]
    assert {p % 4 for p in primes} == {1, 3}
    for p in primes:
        assert library.limber_public_exponent(number(p, 1), number(pow(e, -1, p - 1))) == e


@pytest.mark.parametrize("prime_bits", [256, 1040], ids=["on the core", "in software"])
def test_bearssl_s_private_operation_never_skips_its_check(driver, prime_bits):
    library, key = driver.library, reference.rsa_key(random.Random(1), prime_bits, prime_bits)
    bear = BearKey(2 * prime_bits, *(number(key[name]) for name in ("p", "q", "dp", "dq", "qinv")))
    message, added = (3**100).to_bytes(prime_bits // 4), ctypes.create_string_buffer(1024)
    library.limber_bearssl_add_key.restype = ctypes.c_bool

    def private():
        x = ctypes.create_string_buffer(message, len(message))
        right = library.limber_bearssl_rsa_private(x, ctypes.byref(bear))
        return right, pow(int.from_bytes(x.raw), 65537 if right else 1, key["n"])

    library.limber_bearssl_use(driver.core)
    assert private() == (0, 3**100)
    for _ in range(2):
        assert library.limber_bearssl_add_key(added, ctypes.byref(bear))
    assert private() == (1, 3**100)
    bear.dq = number(key["dq"] ^ 2)
    assert private() == (0, 3**100)
    assert not library.limber_bearssl_add_key(added, ctypes.byref(bear))


@pytest.mark.parametrize(
    ("block", "message"),
    [
        (b"\0\2" + b"p" * 8 + b"\0mess\0age", b"mess\0age"),
        (b"\0\2" + b"p" * 61 + b"\0", b""),
        (b"\0\2" + b"p" * 499 + b"\0ten bytes!", b"ten bytes!"),
        (b"\0\2" + b"p" * 8 + b"\0eleven long", None),
        (b"\0\2" + b"p" * 7 + b"\0message", None),
        (b"\0\2" + b"p" * 9, None),
        (b"\0\1" + b"p" * 8 + b"\0message", None),
        (b"\1\2" + b"p" * 8 + b"\0message", None),
    ],
    ids=range(8),
)
def test_padding_is_taken_off_only_if_it_is_right(library, block, message):
    buffer, found = ctypes.create_string_buffer(block, len(block)), ctypes.c_size_t(99)
    sizes = [ctypes.c_size_t(len(block)), ctypes.c_size_t(10)]
    right = library.limber_pkcs1_unpad(buffer, *sizes, ctypes.byref(found))
    assert (right, found.value) == ((0, 0) if message is None else (-1, len(message)))
    assert buffer.raw == (message or b"").ljust(len(block), b"\0")
