"""The hashes, the signers and `signer`'s keys in plain Python, and seeded inputs for them."""

import hashlib
import hmac
import random
from collections.abc import Iterator
from typing import Any

from devkit import rsa_keys
from devkit.curves import ED25519, MULTIPLIERS, P256, X_FUNCTIONS, Weierstrass

Values = dict[str, Any]

HASHES = ["sha256", "sha384", "sha512"]
ECDSA = {
    f"ecdsa-{name}-sign": (curve, {"p384": "sha384", "p521": "sha512"}.get(name, "sha256"))
    for name, curve in MULTIPLIERS.items()
}
CURVES = {name: curve.order.bit_length() for name, (curve, _) in ECDSA.items()}
CURVES |= {"ed25519-sign": 256, "ed25519-verify": 256}
PROGRAMS = [*HASHES, *CURVES]


def hkdf(digest: str, salt: bytes, secret: bytes, info: bytes, length: int) -> bytes:
    key, blocks = hmac.digest(salt, secret, digest), [b""]
    while len(b"".join(blocks)) < length:
        blocks.append(hmac.digest(key, blocks[-1] + info + bytes([len(blocks)]), digest))
    return b"".join(blocks)[:length]


def candidates(digest: str, order: int, key: int, hash: int) -> Iterator[int]:
    """RFC 6979's nonces, with those that are out of range."""
    bits, size = order.bit_length(), hashlib.new(digest).digest_size
    both = b"".join(number.to_bytes(-(-bits // 8)) for number in (key, hash % order))
    k, v = bytes(size), b"\x01" * size
    for tail in (b"\x00" + both, b"\x01" + both):
        k = hmac.digest(k, v + tail, digest)
        v = hmac.digest(k, v, digest)
    while True:
        drawn = b""
        while 8 * len(drawn) < bits:
            drawn += (v := hmac.digest(k, v, digest))
        yield int.from_bytes(drawn) >> 8 * len(drawn) - bits
        k = hmac.digest(k, v + b"\x00", digest)
        v = hmac.digest(k, v, digest)


def with_nonce(curve: Weierstrass, key: int, hash: int, nonce: int) -> Values | None:
    point = curve.times(nonce, curve.g) if 0 < nonce < curve.order else None
    r = point[0] % curve.order if point else 0
    s = r and (hash + r * key) * pow(nonce, -1, curve.order) % curve.order
    return {"r": r, "s": s} if s else None


def ecdsa(curve: Weierstrass, digest: str, key: int, hash: int) -> Values | None:
    if not 0 < key < curve.order:
        return None
    tries = (with_nonce(curve, key, hash, k) for k in candidates(digest, curve.order, key, hash))
    return next(filter(None, tries))


def encoded(point: tuple[int, int]) -> bytes:
    return (point[1] | point[0] % 2 << 255).to_bytes(32, "little")


def sha512_number(data: bytes) -> int:
    return int.from_bytes(hashlib.sha512(data).digest(), "little")


def ed25519(seed: bytes, message: bytes) -> Values:
    scalar = sha512_number(seed) & 2**254 - 8 | 2**254
    public = encoded(ED25519.times(scalar, ED25519.g))
    nonce = sha512_number(hashlib.sha512(seed).digest()[32:] + message) % ED25519.order
    commitment = encoded(ED25519.times(nonce, ED25519.g))
    response = (nonce + sha512_number(commitment + public + message) * scalar) % ED25519.order
    return {"public": public, "signature": commitment + response.to_bytes(32, "little")}


def expected(program: str, case: Values) -> Values | None:
    """For `ed25519-verify`, only of a seeded case, which is valid."""
    if program in HASHES:
        return {"digest": hashlib.new(program, case["message"]).digest()}
    if program in ECDSA:
        return ecdsa(*ECDSA[program], **case)
    return ed25519(**case) if program == "ed25519-sign" else {"valid": 1}


def seeded_case(program: str, bits: int, rng: random.Random) -> Values:
    """A hash's message has that many bits, and one for Ed25519 has 64 bytes."""
    if program in HASHES:
        return {"message": rng.randbytes(bits // 8)}
    if program in ECDSA:
        order = ECDSA[program][0].order
        return {"key": rng.randrange(1, order), "hash": rng.getrandbits(order.bit_length())}
    case = {"seed": rng.randbytes(32), "message": rng.randbytes(64)}
    return case if program == "ed25519-sign" else ed25519(**case) | {"message": case["message"]}


class Signer:
    """What docs/signing.md says that each entry of `signer` gives."""

    def __init__(self, seed: bytes) -> None:
        self.seed = seed

    def derived(self, purpose: str, label: bytes, length: int = 32, more: bytes = b"") -> bytes:
        info = purpose.encode() + b"\0" + more + label
        return hkdf("sha256", b"limber signer 1", self.seed, info, length)

    def p256_key(self, purpose: str, label: bytes) -> int:
        return int.from_bytes(self.derived(purpose, label, 48)) % P256.order

    def p256_point(self, purpose: str, label: bytes, point: tuple[int, int]) -> Values:
        product = P256.times(self.p256_key(purpose, label), point)
        assert product
        return {"x": product[0], "y": product[1]}

    def ed25519_sign(self, label: bytes, message: bytes) -> Values:
        return ed25519(self.derived("sign ed25519", label), message)

    def ed25519_public(self, label: bytes) -> Values:
        return {"public": self.ed25519_sign(label, b"")["public"]}

    def ecdsa_p256_public(self, label: bytes) -> Values:
        return self.p256_point("sign p256", label, P256.g)

    def ecdsa_p256_sign(self, label: bytes, hash: int) -> Values | None:
        return ecdsa(P256, "sha256", self.p256_key("sign p256", label), hash)

    def x25519_agree(self, label: bytes, u: int) -> Values:
        scalar = int.from_bytes(self.derived("agree x25519", label), "little")
        return {"result": X_FUNCTIONS["x25519"].exchange(scalar, u)}

    def x25519_public(self, label: bytes) -> Values:
        return self.x25519_agree(label, 9)

    def p256_public(self, label: bytes) -> Values:
        return self.p256_point("agree p256", label, P256.g)

    def p256_agree(self, label: bytes, x: int, y: int) -> Values:
        return {"result": self.p256_point("agree p256", label, (x, y))["x"]}

    def rsa_key(self, label: bytes, length: int, e: int) -> Values:
        stream_key = self.derived("sign rsa", label, more=length.to_bytes(2) + e.to_bytes(32))
        return rsa_keys.key_from_stream(stream_key, length, e)
