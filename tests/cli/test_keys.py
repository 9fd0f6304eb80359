"""Keys and values from files, against OpenSSL's own results."""

import json
import subprocess

import pytest

MESSAGE = b"\0" + bytes(range(1, 256))


def openssl(*arguments, input=b""):
    return subprocess.run(
        ["openssl", *arguments], input=input, capture_output=True, check=True
    ).stdout


@pytest.fixture(scope="module")
def key():
    return openssl("genpkey", "-algorithm", "RSA", "-pkeyopt", "rsa_keygen_bits:2048")


@pytest.fixture(scope="module")
def signature(key, tmp_path_factory):
    path = tmp_path_factory.mktemp("key") / "key.pem"
    path.write_bytes(key)
    return openssl(
        "pkeyutl", "-decrypt", "-inkey", path, "-pkeyopt", "rsa_padding_mode:none", input=MESSAGE
    )


@pytest.fixture
def run(limber, tmp_path):
    def with_key(program, text, value=MESSAGE, *options):
        (tmp_path / "key.pem").write_bytes(text)
        (tmp_path / "input.txt").write_bytes(f"\ufeff 0x{value.hex()}\r\n\r\n".encode())
        arguments = ["--key", tmp_path / "key.pem", f"input=@{tmp_path / 'input.txt'}", "--json"]
        return limber("run", program, *arguments, *options, check=False)

    return with_key


def output(done):
    return int(json.loads(done.stdout)["outputs"]["output"], 16).to_bytes(256)


def test_a_raw_signature_on_the_rtl_is_openssl_s(run, key, signature):
    assert output(run("rsa-crt", key, MESSAGE, "--on=rtl")) == signature


@pytest.mark.parametrize(
    "saved",
    [
        lambda key: openssl("pkey", "-traditional", input=key),
        lambda key: openssl("pkey", "-text", input=key),
        lambda key: b"\xef\xbb\xbf\r\n" + key.replace(b"\n", b" \r\n").rstrip(),
        lambda key: b"-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n" + key,
    ],
    ids=["pkcs1", "with text", "from windows", "after a certificate"],
)
def test_a_private_key_as_it_is_saved(run, key, signature, saved):
    assert output(run("rsa-crt", saved(key))) == signature


@pytest.mark.parametrize("form", ["-pubout", "-RSAPublicKey_out", "-traditional"])
def test_any_key_serves_the_public_operation(run, key, signature, form):
    assert output(run("rsa-public", openssl("rsa", form, input=key), signature)) == MESSAGE


ENCRYPT = ["-aes128", "-passout", "pass:secret"]


@pytest.mark.parametrize(
    ("spoilt", "message"),
    [
        (lambda key: openssl("pkey", *ENCRYPT, input=key), "encrypted"),
        (lambda key: openssl("pkey", "-traditional", *ENCRYPT, input=key), "encrypted"),
        (lambda key: openssl("pkey", "-outform", "DER", input=key), "no key in PEM"),
        (lambda key: openssl("genpkey", "-algorithm", "X25519"), "not an RSA key"),
        (lambda key: openssl("genrsa", "-primes", "3", "1024"), "over two primes"),
        (lambda key: key[:200] + key[265:], "damaged"),
        (lambda key: key + key, "more than one key"),
        (lambda key: b"", "no key"),
    ],
)
def test_a_key_that_cannot_be_used_is_named_and_not_shown(run, key, spoilt, message):
    done = run("rsa-crt", spoilt(key))
    assert done.returncode == 2 and "key.pem" in done.stderr and message in done.stderr
    assert len(done.stderr.split("key.pem")[1]) < 70


def test_a_key_neither_overrides_a_value_nor_goes_unused(limber, run, key, tmp_path):
    assert json.loads(run("rsa-crt", key, MESSAGE, "e=3").stdout)["code"] == "repeated-input"
    done = limber("run", "ladder", "--key", tmp_path / "key.pem", check=False)
    assert done.returncode == 2 and "--key is for" in done.stderr


def test_a_file_that_is_missing_or_holds_no_number(limber, tmp_path):
    values = ["base=2", "modulus=7", f"exponent=@{tmp_path / 'exponent'}"]
    assert "cannot read" in limber("run", "ladder", *values, check=False).stderr
    (tmp_path / "exponent").write_text("31337\n31337\n")
    done = limber("run", "ladder", *values, check=False)
    assert "`exponent` has a space" in done.stderr and "31337" not in done.stderr
