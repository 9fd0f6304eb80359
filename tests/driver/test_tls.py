"""BearSSL and Mbed TLS on the driver, shaking hands with `openssl` on loopback."""

import functools
import re
import socket
import subprocess

import pytest

ECDHE_RSA, ECDHE_ECDSA = "ECDHE-RSA-AES128-GCM-SHA256", "ECDHE-ECDSA-AES128-GCM-SHA256"
PLAIN_RSA = "AES128-GCM-SHA256"
KEYS = {
    "rsa": ["rsa:2048"],
    "long rsa": ["rsa:3072"],
    "p256": ["ec", "-pkeyopt", "ec_paramgen_curve:P-256"],
    "p384": ["ec", "-pkeyopt", "ec_paramgen_curve:P-384"],
}


@pytest.fixture(scope="module")
def identity(tmp_path_factory):
    """A folder with a key, and its certificate from an authority with the same kind of key."""

    @functools.cache
    def of_kind(kind, _copy=0):
        folder = tmp_path_factory.mktemp("identity")

        def openssl(line, *more):
            subprocess.run(
                ["openssl", *line.split(), *more], cwd=folder, check=True, capture_output=True
            )

        request = "req -x509 -nodes -days 2"
        openssl(f"{request} -subj /CN=authority -keyout ca.key -out ca.pem -newkey", *KEYS[kind])
        signed = "-CA ca.pem -CAkey ca.key -subj /CN=localhost -keyout key.pem -out cert.pem"
        openssl(f"{request} {signed} -newkey", *KEYS[kind])
        for name in ("ca", "cert"):
            openssl(f"x509 -in {name}.pem -outform DER -out {name}.der")
        openssl("pkey -in key.pem -outform DER -out key.der")
        return folder

    return of_kind


def peer(bench, connection, *arguments):
    """What it printed. Its connection is its standard input and output."""
    command = [bench / "peer", *arguments]
    with connection:
        pipes = {"stdin": connection, "stdout": connection, "stderr": subprocess.PIPE}
        return subprocess.run(command, **pipes, text=True, timeout=300).stderr


def as_client(bench, server, authority, cipher, group):
    command = ["openssl", "s_server", "-accept", "127.0.0.1:0", "-naccept", "1", "-rev", "-tls1_2"]
    command += ["-cert", "cert.pem", "-key", "key.pem", "-cipher", cipher, "-groups", group]
    with subprocess.Popen(command, cwd=server, stdout=subprocess.PIPE, text=True) as openssl:
        port = next(
            int(line.split(":")[-1]) for line in openssl.stdout if line.startswith("ACCEPT")
        )
        connection = socket.create_connection(("127.0.0.1", port))
        return peer(bench, connection, "bearssl-client", authority / "ca.der")


@pytest.mark.parametrize(
    ("kind", "cipher", "group", "runs"),
    [
        # The certificate, the server's signature, and two products for the key exchange.
        ("rsa", ECDHE_RSA, "X25519", 4),
        ("p256", ECDHE_ECDSA, "P-256", 4),
        ("rsa", PLAIN_RSA, "X25519", 2),
        # What the core cannot do goes back to the library.
        ("long rsa", ECDHE_RSA, "P-256", 2),
        ("p384", ECDHE_ECDSA, "P-384", 0),
    ],
)
def test_as_a_client_the_core_verifies_and_exchanges_keys(
    bench, identity, kind, cipher, group, runs
):
    printed = as_client(bench, identity(kind), identity(kind), cipher, group)
    assert printed == f"{'hello from limber'[::-1]}\nruns: {runs}\n"


@pytest.mark.parametrize(("kind", "cipher"), [("rsa", ECDHE_RSA), ("p256", ECDHE_ECDSA)])
def test_a_certificate_from_another_authority_of_that_name_is_refused(
    bench, identity, kind, cipher
):
    printed = as_client(bench, identity(kind), identity(kind, 1), cipher, "P-256")
    assert printed == "the handshake failed: 62\n"  # BR_ERR_X509_NOT_TRUSTED


@pytest.mark.parametrize(
    ("library", "kind", "cipher", "group", "runs"),
    [
        ("bearssl", "rsa", ECDHE_RSA, "X25519", 3),
        ("bearssl", "rsa", ECDHE_RSA, "P-256", 3),
        ("bearssl", "rsa", PLAIN_RSA, "P-256", 1),
        ("bearssl", "long rsa", ECDHE_RSA, "P-384", 0),
        ("mbedtls", "rsa", ECDHE_RSA, "P-256", 1),
        ("mbedtls", "rsa", PLAIN_RSA, "P-256", 1),
        ("mbedtls", "long rsa", PLAIN_RSA, "P-256", 0),
    ],
)
def test_as_a_server_the_core_signs_or_decrypts(
    bench, identity, library, kind, cipher, group, runs
):
    folder = identity(kind)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        command = ["openssl", "s_client", "-connect", f"127.0.0.1:{listener.getsockname()[1]}"]
        command += ["-tls1_2", "-cipher", cipher, "-groups", group, "-ign_eof"]
        command += ["-CAfile", folder / "ca.pem", "-verify_return_error"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **pipes) as openssl:
            print("hello from openssl", file=openssl.stdin, flush=True)
            connection = listener.accept()[0]
            connection.setblocking(True)
            printed = peer(
                bench, connection, f"{library}-server", folder / "cert.der", folder / "key.der"
            )
            heard = openssl.communicate(timeout=60)[0]
    assert printed == f"hello from openssl\nruns: {runs}\n"
    assert re.search(rf"Cipher is {cipher}\n.*hello from limber", heard, re.DOTALL)
