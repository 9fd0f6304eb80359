"""Keys and values from files, against OpenSSL's own results."""

import hashlib
import json
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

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


def generate(algorithm, *options):
    return openssl("genpkey", "-algorithm", algorithm, *options)


def on_curve(name="P-256"):
    return generate("EC", "-pkeyopt", f"ec_paramgen_curve:{name}")


def public(key, *options):
    return openssl("pkey", "-pubout", *options, input=key)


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


@each(PRIVATE | RETYPED)
def test_a_private_key_as_it_is_saved(run, key, signature, saved):
    assert output(run("rsa-crt", saved(key))) == signature


@each(RETYPED)
def test_an_openssh_key_as_it_is_saved(run, key, signature, saved):
    assert output(run("rsa-crt", saved(ssh_keygen(key=key)[0]))) == signature


@each(
    PUBLIC
    | {
        "pkcs1": lambda key: openssl("rsa", "-RSAPublicKey_out", input=key),
        "pkcs1 der": lambda key: openssl("rsa", "-RSAPublicKey_out", *DER, input=key),
    }
)
def test_any_key_serves_the_public_operation(run, key, signature, saved):
    assert output(run("rsa-public", saved(key), signature)) == MESSAGE


@pytest.fixture
def with_keys(limber, tmp_path):
    def run(program, keys, *values):
        for number, key in enumerate(keys):
            (tmp_path / f"key{number}").write_bytes(key)
        options = [f"--key={tmp_path}/key{number}" for number in range(len(keys))]
        return limber("run", program, *options, *values, "--json", check=False)

    return run


@pytest.fixture
def derive(tmp_path):
    def shared_secret(mine, theirs):
        (tmp_path / "peer").write_bytes(public(theirs))
        arguments = ["-inkey", "/dev/stdin", "-peerkey", tmp_path / "peer"]
        return openssl("pkeyutl", "-derive", *arguments, input=mine)

    return shared_secret


def number(done, name):
    assert done.returncode == 0, done.stdout + done.stderr
    return int(json.loads(done.stdout)["outputs"][name], 16)


COMPRESSED = ["-conv_form", "compressed"]


@each(
    PRIVATE
    | {
        "after its parameters": lambda key: (
            openssl("ecparam", "-name", "prime256v1") + openssl("ec", input=key)
        ),
        "compressed": lambda key: openssl("ec", *COMPRESSED, input=key),
        "with no point": lambda key: openssl("ec", "-no_public", input=key) + public(key),
    }
)
def test_an_exchange_on_p256_is_openssl_s(with_keys, derive, saved):
    mine, theirs = on_curve(), on_curve()
    done = with_keys("p256", [saved(mine), public(theirs)])
    assert number(done, "result_x").to_bytes(32) == derive(mine, theirs)


@pytest.mark.parametrize("scalar", [2**247 + 5, 2**239 + 5, 2**255 + 5], ids=hex)
@each({name: PRIVATE[name] for name in ["pkcs8", "openssh"]})
def test_a_scalar_of_any_length_is_read(with_keys, derive, saved, scalar):
    der = bytes.fromhex(f"30310201010420{scalar:064x}a00a06082a8648ce3d030107")
    mine, theirs = openssl("pkey", "-inform", "DER", input=der), on_curve()
    done = with_keys("p256", [saved(mine), public(theirs)])
    assert number(done, "result_x").to_bytes(32) == derive(mine, theirs)


@each(PUBLIC | {"compressed": lambda key: openssl("ec", "-pubout", *COMPRESSED, input=key)})
def test_any_p256_key_verifies_its_signature(with_keys, saved):
    key, digest = on_curve(), hashlib.sha256(MESSAGE).hexdigest()
    with tempfile.NamedTemporaryFile(buffering=0) as file:
        file.write(key)
        signed = openssl("dgst", "-sha256", "-sign", file.name, input=MESSAGE)
    fields = openssl("asn1parse", "-inform", "DER", input=signed).decode()
    r, s = re.findall(r"INTEGER +:(\w+)", fields)
    done = with_keys("ecdsa-p256-verify", [saved(key)], f"hash=0x{digest}", f"r=0x{r}", f"s=0x{s}")
    assert number(done, "valid") == 1


@each({name: PRIVATE[name] for name in ["pkcs8", "pkcs8 der", "before its public key"]})
def test_an_exchange_on_x25519_is_openssl_s(with_keys, derive, saved):
    mine, theirs = generate("X25519"), generate("X25519")
    done = with_keys("x25519", [public(theirs, *DER), saved(mine)])
    assert number(done, "result").to_bytes(32, "little") == derive(mine, theirs)


def test_a_key_goes_with_typed_values(with_keys):
    key = generate("X25519")
    own = int.from_bytes(public(key, *DER)[-32:], "little")
    assert number(with_keys("x25519", [key], "u=9"), "result") == own
    assert json.loads(with_keys("x25519", [key]).stdout)["code"] == "missing-input"
    key = on_curve()
    x = int.from_bytes(public(key, *DER)[-64:-32])
    assert number(with_keys("p256", [public(key)], "scalar=1"), "result_x") == x


@pytest.mark.parametrize(
    ("program", "names", "message"),
    [
        ("p256", "x25519 p256.pub", "it is an X25519 key, and the program takes a P-256 key"),
        ("p256", "p256 x25519.pub", "it is an X25519 key, and the program takes a P-256 key"),
        ("x25519", "p256 x25519.pub", "it is a P-256 key, and the program takes an X25519 key"),
        ("x25519", "x25519 p256.pub", "it is a P-256 key, and the program takes an X25519 key"),
        ("p256", "rsa", "it is an RSA key, and the program takes a P-256 key"),
        ("rsa-crt", "p256", "it is a P-256 key, and the program takes an RSA key"),
        ("rsa-crt", "rsa.pub", "needs a private key"),
        ("x25519", "x25519.pub", "needs a private key"),
        ("p256", "p256 p256", "give the peer's public key"),
        ("p256", "p256.pub p256.pub", "it gives `x`, and so does"),
    ],
)
def test_a_key_of_the_wrong_kind_is_refused(with_keys, key, program, names, message):
    def new(name):
        kind, _, half = name.partition(".")
        private = {"rsa": key, "p256": on_curve(), "x25519": generate("X25519")}[kind]
        return public(private) if half else private

    done = with_keys(program, [new(name) for name in names.split()])
    assert done.returncode == 2 and message in done.stderr and not done.stdout


def flipped(der, at):
    return der[:at] + bytes([der[at] ^ 1]) + der[at + 1 :]


@pytest.mark.parametrize(
    ("spoilt", "message"),
    [
        (lambda key: generate("ED25519"), "an Ed25519 key"),
        (lambda key: certificate(generate("ED25519")), "an Ed25519 key"),
        (lambda key: ssh_keygen("-t", "ed25519", "-N", "secret")[0], "an Ed25519 key"),
        (lambda key: ssh_keygen("-t", "ed25519")[1], "an Ed25519 key"),
        (lambda key: generate("X448"), "X448"),
        (lambda key: on_curve("P-384"), "curve is P-384"),
        (lambda key: ssh_keygen("-t", "ecdsa", "-b", "521")[0], "curve is P-521"),
        (lambda key: openssl("ec", "-no_public", input=on_curve("secp256k1")), "is secp256k1"),
        (lambda key: public(on_curve("brainpoolP256r1")), "Brainpool"),
        (lambda key: openssl("genrsa", "-primes", "3", "1024"), "over two primes"),
        (lambda key: key[:200] + key[265:], "damaged"),
        (lambda key: key[:200] + b"*" + key[201:], "not base64"),
        (lambda key: key[:900], "END line is missing"),
        (lambda key: key.replace(b"\n", b"\\n"), "line ends are written as"),
        (lambda key: openssl("pkey", *DER, input=key)[:900], "DER, but damaged"),
        (lambda key: flipped(openssl("pkey", *DER, input=key), 100), "damaged"),
        (lambda key: flipped(openssl("ec", *DER, input=on_curve()), 20), "damaged"),
        (lambda key: flipped(public(on_curve(), *DER), 80), "not on P-256"),
        (lambda key: ssh_keygen(key=key)[1][:200], "damaged"),
        (lambda key: key + openssl("genrsa", "1024"), "more than one key"),
        (lambda key: key + public(openssl("genrsa", "1024")), "more than one key"),
        (lambda key: generate("X25519") + public(generate("X25519")), "more than one key"),
        (lambda key: certificate(on_curve()) + key, "the certificate is for another"),
        (lambda key: b"", "no key"),
    ],
)
def test_a_key_that_cannot_be_used_is_named_and_not_shown(run, key, spoilt, message):
    done = run("rsa-crt", spoilt(key))
    assert done.returncode == 2 and "key.pem" in done.stderr and message in done.stderr
    assert not re.search(r"[\w+/]{16}|\d+, \d+", done.stderr.split("key.pem")[1])


SECRET = ["-passout", "pass:secret"]


@each(
    {
        "encrypted": lambda key: openssl("pkey", "-aes128", *SECRET, input=key),
        "encrypted sec1": lambda key: openssl("ec", "-aes128", *SECRET, input=key),
        "encrypted der": lambda key: openssl("pkcs8", "-topk8", *DER, *SECRET, input=key),
        "encrypted openssh": lambda key: ssh_keygen("-N", "secret", key=key)[0],
        "pkcs12": lambda key: openssl("pkcs12", "-export", "-nocerts", *SECRET, input=key),
        "explicit curve": lambda key: openssl("ec", "-param_enc", "explicit", input=key),
        "hybrid point": lambda key: openssl("ec", "-conv_form", "hybrid", input=key),
        "request": lambda key: openssl(
            "req", "-new", "-key", "/dev/stdin", "-subj", "/CN=a", input=key
        ),
        "pkcs7": lambda key: openssl(
            "crl2pkcs7", "-nocrl", "-certfile", "/dev/stdin", input=certificate(key)
        ),
        "rfc 4716": lambda key: (
            b"---- BEGIN SSH2 PUBLIC KEY ----\n%b\n---- END SSH2 PUBLIC KEY ----\n"
            % ssh_keygen(key=key)[1].split()[1]
        ),
    }
)
def test_the_advice_gives_a_key_that_is_read(limber, with_keys, tmp_path, saved):
    key, old, new = on_curve(), tmp_path / "old", tmp_path / "new"
    old.touch(0o600)
    old.write_bytes(saved(key))
    advice = limber("run", "p256", "--key", old, check=False).stderr.split("`")[1]
    paths = {"FILE": old, "COPY": old, "NEW": new}
    command = [paths.get(word, word) for word in shlex.split(advice)]
    if "COPY" in advice:
        command, new = [*command, "-P", "secret"], old
    elif "NEW" in advice:
        command += ["-passin", "pass:secret"]
    printed = subprocess.check_output(command)
    (tmp_path / "point.uasm").write_text(".input x, y\n.output out\nmov out, x\nhalt\n")
    done = with_keys(tmp_path / "point.uasm", [new.read_bytes() if new.exists() else printed])
    assert number(done, "out").to_bytes(32) == public(key, *DER)[-64:-32]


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
