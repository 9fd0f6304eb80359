"""Mbed TLS 3.6 with the PSA driver, shaking hands in TLS 1.3 with `openssl` on loopback."""

import re
from collections.abc import Callable
from pathlib import Path

import pytest

from devkit import openssl, signing
from tests.driver.psa.build import Build, counts
from tests.driver.tls_peers import as_client, as_server

pytestmark = pytest.mark.long

Identity = Callable[..., Path]
HEARD = re.compile(r"TLSv1\.3, Cipher is .*hello from limber", re.DOTALL)


@pytest.fixture(scope="module")
def peer(build: Build) -> Path:
    return build.program("peer", ["harness/peer.c"])


@pytest.mark.parametrize(
    ("kind", "group", "key_shares"),
    # The client offers X25519 first, and makes a second share if the server asks for another group.
    [("p256", "X25519", 1), ("rsa", "P-256", 2), ("p384", "X448", 2)],
)
def test_as_a_client(
    peer: Path, identity: Identity, kind: str, group: str, key_shares: int
) -> None:
    folder = identity(kind)
    printed = as_client([peer, "client", folder / "ca.pem"], folder, "-tls1_3", "-groups", group)
    assert printed.startswith("hello from limber"[::-1])
    assert counts(printed) == {"public_keys": key_shares, "agreements": 1, "verifications": 2}


@pytest.mark.parametrize("kind", ["p256", "rsa"])
def test_a_certificate_from_another_authority_of_that_name_is_refused(
    peer: Path, identity: Identity, kind: str
) -> None:
    printed = as_client([peer, "client", identity(kind, 1) / "ca.pem"], identity(kind), "-tls1_3")
    assert printed.startswith(f"the handshake failed: {-0x2700}\n")  # X509_CERT_VERIFY_FAILED
    assert counts(printed)["verifications"] == 1


@pytest.mark.parametrize(("kind", "group"), [("p256", "X25519"), ("rsa", "P-384")])
def test_as_a_server(peer: Path, identity: Identity, kind: str, group: str) -> None:
    folder = identity(kind)
    command = [peer, "server", folder / "cert.pem", folder / "key.pem"]
    printed, heard = as_server(command, folder, "-tls1_3", "-groups", group)
    assert printed.startswith("hello from openssl") and HEARD.search(heard)
    assert counts(printed) == {"public_keys": 1, "agreements": 1, "signatures": 1}


def test_as_a_server_whose_key_is_locked_in(peer: Path, identity: Identity, tmp_path: Path) -> None:
    seed, label, authority = "a seed of no fewer than 32 bytes", "server", identity("p256")
    point = signing.Signer(seed.encode()).ecdsa_p256_public(label.encode())
    key, certificate = openssl.curve_key(tmp_path / "key", "p256", **point), tmp_path / "cert.pem"
    issuer = ["-CA", authority / "ca.pem", "-CAkey", authority / "ca.key"]
    subject = ["-subj", "/CN=localhost", "-force_pubkey", key]
    openssl.openssl("x509", "-new", *issuer, *subject, "-out", certificate)

    command = [peer, "signer-server", certificate, seed, label]
    printed, heard = as_server(command, authority, "-tls1_3")
    assert printed.startswith("hello from openssl") and HEARD.search(heard)
    # A locked core takes no other image, so the key exchange is the library's.
    assert counts(printed) == {"public_keys": 1, "signatures": 1, "handed_back": 2}
