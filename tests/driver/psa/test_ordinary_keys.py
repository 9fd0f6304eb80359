"""What Mbed TLS's suites leave out: each curve and padding against the library, and bad input."""

import ctypes
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from devkit import openssl, reference
from devkit.curves import P256
from tests.driver.psa import calls
from tests.driver.psa.build import Build
from tests.driver.psa.calls import Psa, Refused

pytestmark = pytest.mark.long

DIGEST = bytes(range(32))
WEIERSTRASS = {
    "p256": (calls.SECP_R1, 32, calls.SHA_256),
    "p384": (calls.SECP_R1, 48, calls.SHA_384),
    "p521": (calls.SECP_R1, 66, calls.SHA_512),
    "secp256k1": (calls.SECP_K1, 32, calls.SHA_256),
}
MONTGOMERY = {"x25519": (calls.MONTGOMERY, 32), "x448": (calls.MONTGOMERY, 56)}


@pytest.fixture
def psa(build: Build) -> Psa:
    return Psa(build.library)


def secret(length: int, seed: int = 0) -> bytes:
    return b"\1" + random.Random(seed).randbytes(length - 1)


def rsa_pair(folder: Path, bits: int, **changes: int) -> tuple[dict[str, int], bytes]:
    keys = (reference.rsa_key(random.Random(n), bits - bits // 2, bits // 2) for n in range(99))
    key = next(key for key in keys if key["n"].bit_length() == bits)
    key = key | {"d": pow(key["e"], -1, (key["p"] - 1) * (key["q"] - 1))} | changes
    parts = (key[name] for name in ["n", "e", "d", "p", "q", "dp", "dq", "qinv"])
    return key, openssl.integers(folder / "pair", 0, *parts).read_bytes()


@pytest.mark.parametrize("name", WEIERSTRASS | MONTGOMERY)
def test_public_keys_and_secrets_are_the_library_s(psa: Psa, name: str) -> None:
    kind, length, *_ = (WEIERSTRASS | MONTGOMERY)[name]
    ours, theirs = (psa.key(kind, calls.ECDH, secret(length, seed)) for seed in (1, 2))
    psa.use(None)
    public, peer = psa.output("export_public_key", ours), psa.output("export_public_key", theirs)
    agreed = psa.output("raw_key_agreement", calls.ECDH, theirs, public)
    assert psa.counts() == {"handed_back": 3}

    psa.use(psa.core)
    assert psa.output("export_public_key", ours) == public
    assert psa.output("raw_key_agreement", calls.ECDH, ours, peer) == agreed
    assert psa.counts() == {"public_keys": 1, "agreements": 1}


@pytest.mark.parametrize("name", WEIERSTRASS)
def test_a_signature_is_the_library_s(psa: Psa, name: str) -> None:
    kind, length, digest = WEIERSTRASS[name]
    alg, hashed = calls.DETERMINISTIC_ECDSA | digest, b"\xff" * min(length, 64)
    key = psa.key(kind, alg, secret(length))
    psa.use(None)
    signature = psa.output("sign_hash", key, alg, hashed)
    public = psa.public_key(kind, alg, psa.output("export_public_key", key))

    psa.use(psa.core)
    assert psa.output("sign_hash", key, alg, hashed) == signature
    assert psa.verifies(public, alg, hashed, signature)
    assert not psa.verifies(public, alg, hashed, bytes(length) + signature[length:])
    assert psa.counts() == {"signatures": 1, "verifications": 2}


@pytest.mark.parametrize(
    ("kind", "digest"), [(calls.BRAINPOOL, calls.SHA_256), (calls.SECP_R1, calls.SHA_384)]
)
def test_another_curve_or_nonce_goes_back_to_the_library(psa: Psa, kind: int, digest: int) -> None:
    alg = calls.DETERMINISTIC_ECDSA | digest
    assert len(psa.output("sign_message", psa.key(kind, alg, secret(32)), alg, b"text")) == 64
    assert psa.counts() == {"handed_back": 1}


def point(x: int, y: int) -> bytes:
    return b"\4" + x.to_bytes(32) + y.to_bytes(32)


@pytest.mark.parametrize(
    ("kind", "peer"),
    [
        (calls.SECP_R1, point(1, 1)),
        (calls.SECP_R1, point(0, 0)),
        (calls.SECP_R1, point(P256.p, P256.point_at(0)[1])),
        (calls.SECP_R1, b"\2" + point(*P256.g)[1:]),
        (calls.SECP_R1, point(*P256.g)[:-1]),
        (calls.SECP_R1, b""),
        (calls.MONTGOMERY, bytes(32)),
        (calls.MONTGOMERY, (1).to_bytes(32, "little")),
        (calls.MONTGOMERY, b"\x09"),
    ],
    ids=range(9),
)
def test_a_bad_peer_is_refused(psa: Psa, kind: int, peer: bytes) -> None:
    with pytest.raises(Refused, match="invalid-argument"):
        psa.output("raw_key_agreement", calls.ECDH, psa.key(kind, calls.ECDH, secret(32)), peer)
    assert "agreements" not in psa.counts()


# With 512 bits, PSS has to shorten its salt.
@pytest.mark.parametrize("bits", [512, 600])
@pytest.mark.parametrize("padding", [calls.V15, calls.PSS])
def test_rsa_agrees_with_the_library(psa: Psa, tmp_path: Path, bits: int, padding: int) -> None:
    alg = padding | calls.SHA_256
    key = psa.key(calls.RSA, alg, rsa_pair(tmp_path, bits)[1])
    on_core = psa.output("sign_hash", key, alg, DIGEST)
    assert psa.counts() == {"signatures": 1}
    psa.use(None)
    assert psa.verifies(key, alg, DIGEST, on_core)
    in_software = psa.output("sign_hash", key, alg, DIGEST)
    psa.use(psa.core)
    assert psa.verifies(key, alg, DIGEST, in_software)
    assert not psa.verifies(key, alg, DIGEST[::-1], in_software)
    assert psa.counts() == {"verifications": 2}


def test_an_rsa_signature_that_is_not_below_n_gets_the_library_s_status(
    psa: Psa, tmp_path: Path
) -> None:
    alg, (numbers, pair) = calls.V15 | calls.SHA_256, rsa_pair(tmp_path, 512)
    key, statuses = psa.key(calls.RSA, alg, pair), set()
    for core in (None, psa.core):
        psa.use(core)
        for signature in (numbers["n"].to_bytes(64), b"\xff" * 64):
            with pytest.raises(Refused) as refusal:
                psa.call("verify_hash", key, alg, DIGEST, signature)
            statuses.add(refusal.value.args)
    assert len(statuses) == 1


@pytest.mark.parametrize("padding", [calls.V15, calls.PSS, calls.PSS_ANY_SALT])
def test_every_byte_of_an_rsa_block_counts(psa: Psa, tmp_path: Path, padding: int) -> None:
    alg, (numbers, pair) = padding | calls.SHA_256, rsa_pair(tmp_path, 600)
    key, n = psa.key(calls.RSA, alg, pair), numbers["n"]
    block = pow(int.from_bytes(psa.output("sign_hash", key, alg, DIGEST)), numbers["e"], n)
    for bit in [None, *range(0, 600, 8)]:
        changed = block if bit is None else block ^ 1 << bit
        signature = pow(changed, numbers["d"], n).to_bytes(75)
        assert psa.verifies(key, alg, DIGEST, signature) == (bit is None)


def test_a_damaged_rsa_key_gives_no_signature(psa: Psa, tmp_path: Path) -> None:
    alg = calls.V15 | calls.SHA_256
    key = psa.key(calls.RSA, alg, rsa_pair(tmp_path, 600, dq=12345)[1])
    with pytest.raises(Refused, match="corruption-detected"):
        psa.output("sign_hash", key, alg, DIGEST)


def test_a_core_that_does_not_finish_is_a_failure_and_no_fallback(psa: Psa) -> None:
    psa.library.limber_set_timeout(psa.core, ctypes.c_uint64(100))
    with pytest.raises(Refused, match="hardware-failure"):
        psa.output("export_public_key", psa.key(calls.MONTGOMERY, calls.ECDH, secret(32)))
    assert psa.counts() == {}


def test_threads_take_turns_on_the_core(psa: Psa) -> None:
    kinds = [calls.MONTGOMERY, calls.SECP_R1] * 2
    keys = [psa.key(kind, calls.ECDH, secret(32, seed)) for seed, kind in enumerate(kinds)]
    with ThreadPoolExecutor(len(keys)) as threads:
        together = list(threads.map(lambda key: psa.output("export_public_key", key), keys))
    assert psa.counts() == {"public_keys": 4}
    psa.use(None)
    assert together == [psa.output("export_public_key", key) for key in keys]
