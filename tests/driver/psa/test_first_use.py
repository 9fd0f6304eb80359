"""One use of each kind of key through PSA. The other tests of the driver are in the long tier."""

import hashlib
import subprocess

import pytest

from devkit import mbedtls, signing
from tests.driver.driver_bench import number
from tests.driver.psa import calls

SEED, LABEL = bytes(range(32)), b"label"
DIGEST = hashlib.sha256(b"message").digest()


@pytest.fixture
def psa(request):
    try:
        mbedtls.fetched()
    except subprocess.CalledProcessError:
        pytest.skip("the pinned Mbed TLS cannot be fetched; give scripts/fetch-mbedtls a copy")
    return calls.Psa(request.getfixturevalue("build").library)


def test_the_core_signs_with_an_ordinary_key_and_then_with_a_locked_one(psa):
    algorithm = calls.DETERMINISTIC_ECDSA | calls.SHA_256
    key = psa.key(calls.SECP_R1, algorithm, SEED)
    psa.use(None)
    in_software = psa.output("sign_hash", key, algorithm, DIGEST)
    psa.use(psa.core)
    assert psa.output("sign_hash", key, algorithm, DIGEST) == in_software
    assert psa.counts() == {"signatures": 1}

    assert psa.library.limber_signer_load(psa.core) == 0
    assert psa.library.limber_signer_seed(psa.core, number(SEED)) == 0
    assert psa.library.limber_lock(psa.core) == 0
    algorithm = calls.ECDSA | calls.SHA_256
    key = psa.key(calls.SECP_R1, algorithm, LABEL, bits=256, lifetime=calls.SIGNER)
    signed = signing.Signer(SEED).ecdsa_p256_sign(LABEL, int.from_bytes(DIGEST))
    expected = signed["r"].to_bytes(32) + signed["s"].to_bytes(32)
    assert psa.output("sign_hash", key, algorithm, DIGEST) == expected
