"""Keys from OpenSSL and OpenSSH, in each form that people save them in."""

import subprocess
import tempfile
from pathlib import Path

import pytest


def openssl(*arguments, input=b""):
    return subprocess.run(
        ["openssl", *arguments], input=input, capture_output=True, check=True
    ).stdout


def generate(algorithm, *options):
    return openssl("genpkey", "-algorithm", algorithm, *options)


def on_curve(name="P-256"):
    return generate("EC", "-pkeyopt", f"ec_paramgen_curve:{name}")


def public(key, *options):
    return openssl("pkey", "-pubout", *options, input=key)


def explicit(key):
    return openssl("ec", "-param_enc", "explicit", input=key)


def hybrid(key):
    return openssl("ec", "-conv_form", "hybrid", input=key)


def certificate(key, *options):
    return openssl("req", "-x509", "-key", "/dev/stdin", "-subj", "/CN=a", *options, input=key)


def ssh_keygen(*options, key=None):
    """The private key and its `.pub` line: a new key, or `key` in OpenSSH's own form."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "id")
        command, line = ["ssh-keygen", "-q", "-f", path], None
        if key:
            path.touch(0o600)
            path.write_bytes(key)
            line = subprocess.check_output([*command, "-y"])
            command.append("-p")
        subprocess.run([*command, "-N", "", *options], check=True)
        return path.read_bytes(), line or path.with_suffix(".pub").read_bytes()


def ssh_certificate(key):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "ca").touch(0o600)
        Path(folder, "ca").write_bytes(ssh_keygen("-t", "ed25519")[0])
        Path(folder, "id.pub").write_bytes(ssh_keygen(key=key)[1])
        subprocess.run(
            ["ssh-keygen", "-q", "-s", "ca", "-I", "a", "id.pub"], cwd=folder, check=True
        )
        return Path(folder, "id-cert.pub").read_bytes()


def each(functions):
    return pytest.mark.parametrize("saved", functions.values(), ids=functions)


DER = ["-outform", "DER"]
RETYPED = {
    "from windows": lambda pem: b"\xef\xbb\xbf\r\n" + pem.replace(b"\n", b" \r\n").rstrip(),
    "in utf-16": lambda pem: pem.decode().replace("\n", "\r\n").encode("utf-16"),
    "with blank lines": lambda pem: pem.replace(b"\n", b"\n\n"),
    "with cr cr lf": lambda pem: pem.replace(b"\n", b"\r\r\n"),
    "indented": lambda pem: b"key: |\n\t " + pem.replace(b"\n", b"\n\t "),
    "in a letter": lambda pem: b"0 \xe9: the key\n\n" + pem + b"\n-- \nA.\n",
    "on one line": lambda pem: pem.replace(b"\n", b" "),
}
PRIVATE = {
    "pkcs8": lambda key: key,
    "traditional": lambda key: openssl("pkey", "-traditional", input=key),
    "mislabelled": lambda key: key.replace(b"PRIVATE KEY", b"RSA PRIVATE KEY"),
    "pkcs8 der": lambda key: openssl("pkcs8", "-topk8", "-nocrypt", *DER, input=key),
    "der and a newline": lambda key: openssl("pkey", *DER, input=key) + b"\n",
    "openssh": lambda key: ssh_keygen(key=key)[0],
    "openssh and its line": lambda key: b"".join(ssh_keygen(key=key)),
    "with text": lambda key: openssl("pkey", "-text", input=key),
    "before its public key": lambda key: key + public(key),
    "after its public key": lambda key: public(key) + key,
    "before its chain": lambda key: key + certificate(key) + certificate(on_curve()),
    "after its certificate": lambda key: certificate(key) + key,
    "after a damaged certificate": lambda key: (
        b"-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n" + key
    ),
}
PUBLIC = {
    "private": lambda key: key,
    "pem": public,
    "der": lambda key: public(key, *DER),
    "openssh": lambda key: ssh_keygen(key=key)[1],
    "authorized": lambda key: b"# mine\nno-pty " + ssh_keygen(key=key)[1].rstrip() + b" a: b\r\n",
    "openssh certificate": ssh_certificate,
    "certificate": lambda key: certificate(key, "-text"),
    "der certificate": lambda key: certificate(key, *DER),
    "long serial number": lambda key: certificate(key, "-set_serial", "0x" + "7f" * 30),
    "trusted": lambda key: openssl("x509", "-addtrust", "serverAuth", input=certificate(key)),
    "chain": lambda key: certificate(key) + certificate(generate("ED25519")),
}
