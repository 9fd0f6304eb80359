"""BearSSL's hooks for the NIST curves, held against the library's own arithmetic."""

import ctypes
import hashlib
import subprocess

import pytest

from devkit.curves import MULTIPLIERS
from tests.driver.driver_bench import Driver, Number, number
from tests.driver.test_crypto_calls import BEAR_X25519, BearCurves
from tests.support.tiers import long_except

# BearSSL's number for each curve, and the hash that goes with it.
CURVES = {"p256": (23, "sha256"), "p384": (24, "sha384"), "p521": (25, "sha512")}


class Key(ctypes.Structure):
    """A br_ec_private_key or a br_ec_public_key."""

    _fields_ = (("curve", ctypes.c_int), ("value", Number))


class Hooks:
    def __init__(self, driver: Driver, name: str, secret: int) -> None:
        self.library, (identifier, self.hash) = driver.library, CURVES[name]
        self.library.limber_bearssl_use(driver.core)
        self.library.br_ec_get_default.restype = ctypes.c_void_p
        self.software = ctypes.c_void_p(self.library.br_ec_get_default())
        curve = MULTIPLIERS[name]
        length = (curve.order.bit_length() + 7) // 8
        point = b"".join(part.to_bytes(length) for part in curve.times(secret or 1, curve.g))
        self.private = Key(identifier, number(secret, 1))
        self.public = Key(identifier, number(b"\4" + point))

    def sign(self, function: str, digest: bytes) -> bytes:
        hasher = ctypes.c_char.in_dll(self.library, f"br_{self.hash}_vtable")
        room = ctypes.create_string_buffer(139)
        arguments = [ctypes.byref(hasher), digest, ctypes.byref(self.private), room]
        length = getattr(self.library, function)(self.software, *arguments)
        return room.raw[:length]

    def verify(self, digest: bytes, signature: bytes) -> int:
        hashed = [digest, ctypes.c_size_t(len(digest))]
        signed = [signature, ctypes.c_size_t(len(signature))]
        key = ctypes.byref(self.public)
        return self.library.limber_bearssl_ecdsa_verify(self.software, *hashed, key, *signed)


@pytest.mark.parametrize("name", long_except(CURVES, "p256"))
def test_the_core_signs_as_the_library_does_and_verifies(driver: Driver, name: str) -> None:
    hooks = Hooks(driver, name, 3**150)
    digest = hashlib.new(hooks.hash, b"message").digest()
    signature = hooks.sign("limber_bearssl_ecdsa_sign", digest)
    assert driver.cycles() > 0
    assert signature == hooks.sign("br_ecdsa_i31_sign_asn1", digest) != b""
    assert hooks.verify(digest, signature) == 1
    assert hooks.verify(digest[::-1], signature) == 0


def test_a_key_of_zero_signs_nothing(driver: Driver) -> None:
    assert Hooks(driver, "p256", 0).sign("limber_bearssl_ecdsa_sign", bytes(range(32))) == b""


def test_a_locked_core_leaves_signing_to_the_library(driver: Driver) -> None:
    hooks, digest = Hooks(driver, "p384", 5), bytes(range(48))
    assert driver.call("lock") == "ok"
    signature = hooks.sign("limber_bearssl_ecdsa_sign", digest)
    assert signature == hooks.sign("br_ecdsa_i31_sign_asn1", digest) != b""
    assert driver.cycles() == 0


OTHER_ORDER = """
#include <bearssl.h>

static uint32_t mul(unsigned char *point, size_t length, const unsigned char *scalar, size_t bytes,
                    int curve) {
    unsigned char reversed[32];
    for (size_t i = 0; i < bytes; i++) reversed[i] = scalar[bytes - 1 - i];
    return br_ec_c25519_i31.mul(point, length, reversed, bytes, curve);
}

const br_ec_impl *br_ec_get_default(void) {
    static br_ec_impl other;
    other = br_ec_c25519_i31;
    other.mul = mul;
    return &other;
}
"""


def test_x25519_reads_its_scalar_in_the_library_s_order(driver: Driver, bench, tmp_path) -> None:
    (tmp_path / "other.c").write_text(OTHER_ORDER)
    sources = [bench / "limber_bearssl.c", tmp_path / "other.c", bench / "obj_dir/bench.so"]
    command = ["cc", "-shared", "-fPIC", "-Wl,-Bsymbolic", *sources, "-lbearssl"]
    subprocess.run([*command, "-o", tmp_path / "other.so"], check=True)

    def product(library, curves):
        getattr(library, curves).restype = ctypes.POINTER(BearCurves)
        point = ctypes.create_string_buffer(b"\x09", 32)
        multiply = getattr(library, curves)().contents.mul
        assert multiply(point, 32, bytes(range(32)), 32, BEAR_X25519) == 1
        return point.raw

    products = set()
    for library in (driver.library, ctypes.CDLL(str(tmp_path / "other.so"))):
        library.limber_bearssl_use(driver.core)
        products.add(on_core := product(library, "limber_bearssl_ec"))
        assert driver.cycles() > 0 and on_core == product(library, "br_ec_get_default")
    assert len(products) == 2
