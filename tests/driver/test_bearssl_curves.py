"""BearSSL's hooks for the NIST curves, held against the library's own arithmetic."""

import ctypes
import hashlib

import pytest

from tests.driver.driver_bench import Driver, Number, number
from tests.support.curves import MULTIPLIERS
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
