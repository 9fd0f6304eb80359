"""`--key` on the files of ML-KEM and ML-DSA."""

import json
import re
import shlex
from dataclasses import replace

import pytest

from devkit import mldsa, mlkem
from devkit.openssl import openssl, post_quantum
from tests.support.key_files import DER, RETYPED, each, generate, public
from tests.support.lattice_keys import FORMS, KEMS, SIGNATURES, lattice_key

HYBRID = "--core=hybrid"
KEM, DSA = lattice_key("ML-KEM-768"), lattice_key("ML-DSA-44")
OTHER_KEM, OTHER_DSA = lattice_key("ML-KEM-768", 1), lattice_key("ML-DSA-44", 1)


@pytest.fixture
def echo(with_keys, source):
    """Runs a program of that scheme, which gives its one input back."""

    def of_input(scheme, name, key):
        strings = f".input {name}, bytes=3168\n.output copy, bytes=3168, like={name}\n"
        return with_keys(source(f'.algorithm "{scheme}"\n{strings}mov copy, {name}\n'), [key])

    return of_input


def outputs(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return {name: bytes.fromhex(text) for name, text in json.loads(done.stdout)["outputs"].items()}


def refusal(done):
    assert done.returncode == 2 and not done.stdout
    message = re.sub(r"\S*/key\d", "", done.stderr)
    assert not re.search(r"[\w+/]{16}", message), "it shows a part of the key"
    return message


@pytest.mark.parametrize("scheme", KEMS + SIGNATURES)
def test_each_scheme_s_public_key(echo, scheme):
    key = lattice_key(scheme)
    assert outputs(echo(scheme, "public", key.public_der())) == {"copy": key.public}


@pytest.mark.parametrize("scheme", KEMS)
@pytest.mark.parametrize("name", ["seed", "private", "public"])
def test_a_private_key_gives_whichever_the_program_takes(echo, scheme, name):
    key = lattice_key(scheme)
    part = {"seed": key.seed, "private": key.expanded, "public": key.public}[name]
    assert outputs(echo(scheme, name, key.private_der())) == {"copy": part}


@pytest.mark.parametrize("form", FORMS[1:])
def test_the_other_forms(echo, form):
    done = echo(KEM.scheme, "seed", KEM.private_pem(form))
    if "seed" in form:
        assert outputs(done) == {"copy": KEM.seed}
    else:
        assert "only the expanded key" in refusal(done)
        assert outputs(echo(KEM.scheme, "private", KEM.private_pem(form))) == {"copy": KEM.expanded}


@each(RETYPED)
def test_a_key_as_it_is_saved(echo, saved):
    assert outputs(echo(KEM.scheme, "private", saved(KEM.private_pem()))) == {"copy": KEM.expanded}


@pytest.mark.parametrize("form", FORMS)
def test_a_verifier_needs_the_public_key_but_takes_it_from_beside_the_private_one(echo, form):
    private = DSA.private_pem(form)
    if form != "oqskeypair":
        assert "pkey -in FILE -pubout" in refusal(echo(DSA.scheme, "public", private))
        private += DSA.public_pem()
    assert outputs(echo(DSA.scheme, "public", private)) == {"copy": DSA.public}


@pytest.mark.parametrize(
    ("name", "key", "message"),
    [
        ("private", KEM.public_pem(), "needs a private key"),
        ("seed", KEM.public_pem(), "needs a private key"),
        ("other", KEM.public_pem(), "an input `public`, `private` or `seed`"),
        ("public", lattice_key("ML-KEM-512").public_pem(), "-512 key, and the program takes an ML"),
        ("public", DSA.public_pem(), "an ML-DSA-44 key, and the program takes an ML-KEM-768 key"),
        ("public", generate("ED25519"), "an Ed25519 key, and the program takes an ML-KEM-768 key"),
        ("private", generate("X25519"), "an X25519 key, and the program takes an ML-KEM-768 key"),
        ("public", replace(KEM, public=KEM.public[1:]).public_pem(), "damaged"),
        ("private", replace(KEM, expanded=KEM.expanded[1:]).private_pem(), "damaged"),
        ("seed", replace(KEM, seed=KEM.seed[1:]).private_pem("seed-only"), "damaged"),
        ("seed", replace(KEM, seed=b"").private_pem("seed-only"), "damaged"),
        ("seed", replace(KEM, seed=OTHER_KEM.seed).private_pem(), "damaged"),
        ("public", replace(KEM, public=OTHER_KEM.public).private_pem("oqskeypair"), "damaged"),
        ("private", KEM.private_der()[:2000], "DER, but damaged"),
        ("private", KEM.private_pem() + OTHER_KEM.public_pem(), "more than one key"),
        ("seed", KEM.private_pem("seed-only") + OTHER_KEM.private_pem(), "more than one key"),
        ("seed", OTHER_KEM.private_pem() + KEM.private_pem("seed-only"), "more than one key"),
        ("seed", KEM.private_pem("seed-only") + OTHER_KEM.public_pem(), "more than one key"),
        ("public", DSA.private_pem() + OTHER_DSA.public_pem(), "more than one key"),
        ("public", DSA.private_pem() + OTHER_DSA.private_pem(), "more than one key"),
        ("private", KEM.private_pem("seed-only"), "ml-kem.output_formats=seed-priv"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_key_that_cannot_be_used(echo, name, key, message):
    assert message in refusal(echo(KEM.scheme, name, key))


@pytest.mark.parametrize(
    ("name", "form", "part", "place"),
    [
        ("private", "seed-priv", "seed", 0),
        ("seed", "seed-priv", "seed", 0),
        ("private", "seed-priv", "expanded", 7),
        ("private", "priv-only", "expanded", 7),
        ("public", "priv-only", "expanded", 1200),
        ("private", "oqskeypair", "expanded", 2340),
    ],
)
def test_a_flipped_bit_is_found(echo, name, form, part, place):
    changed = bytearray(getattr(KEM, part))
    changed[place] ^= 1
    key = replace(KEM, **{part: bytes(changed)})
    assert "damaged" in refusal(echo(KEM.scheme, name, key.private_pem(form)))


def test_a_program_of_another_algorithm_or_of_none(with_keys, source):
    assert "takes an X25519 key" in refusal(with_keys("x25519", [KEM.private_pem()]))
    assert "takes an Ed25519 key" in refusal(with_keys("ed25519-verify", [DSA.public_pem()]))
    unnamed = source(".input public, bytes=2000\nhalt\n")
    assert '`.algorithm "ML-DSA-44"`' in refusal(with_keys(unnamed, [DSA.public_pem()]))


@pytest.mark.parametrize("scheme", KEMS)
def test_a_seed_alone_serves_both_sides_of_an_exchange(with_keys, scheme):
    name, key = scheme.replace("-", "").lower(), lattice_key(scheme)
    seed, case = [key.private_pem("seed-only")], {"public": key.public, "random": bytes(32)}
    sent = outputs(with_keys(f"{name}-encaps", seed, HYBRID, f"random={'00' * 32}"))
    assert sent == mlkem.expected(f"{name}-encaps", case)
    received = with_keys(f"{name}-decaps", seed, HYBRID, f"ciphertext={sent['ciphertext'].hex()}")
    assert outputs(received) == {"secret": sent["secret"]}


@pytest.mark.parametrize("place", [[], ["--on=rtl", "--lock"]], ids=["model", "rtl"])
def test_a_seed_is_expanded_where_the_run_is_and_held_to_the_public_key_beside_it(with_keys, place):
    sent = mlkem.expected("mlkem768-encaps", {"public": KEM.public, "random": bytes(32)})
    options = [HYBRID, *place, f"ciphertext={sent['ciphertext'].hex()}"]
    own, other = ([KEM.private_pem("seed-only") + key.public_pem()] for key in (KEM, OTHER_KEM))
    assert outputs(with_keys("mlkem768-decaps", own, *options)) == {"secret": sent["secret"]}
    assert "more than one key" in refusal(with_keys("mlkem768-decaps", other, *options))


def test_each_built_in_program_names_its_scheme(with_keys):
    for program in [*mlkem.PROGRAMS, *mldsa.SCHEMES]:
        scheme, size = re.match(r"ml(\D+)(\d+)", program).groups()
        other = DSA if scheme == "kem" else KEM
        message = refusal(with_keys(program, [other.private_pem()], HYBRID))
        assert f"takes an ML-{scheme.upper()}-{size} key" in message


def test_the_hybrid_exchange_takes_a_key_of_each_kind(with_keys):
    def hybrid(entry, keys, *values):
        return with_keys(f"{mlkem.HYBRID}:{entry}", keys, HYBRID, *values)

    curve = generate("X25519")
    private, random = [curve, KEM.private_pem("seed-only")], f"random={'01' * 64}"
    assert outputs(hybrid("keygen", private)) == {"public": KEM.public + public(curve, *DER)[-32:]}
    sent = outputs(hybrid("encaps", [KEM.public_pem(), public(curve)], random))
    received = hybrid("decaps", private, f"ciphertext={sent['ciphertext'].hex()}")
    assert outputs(received) == {"secret": sent["secret"]}
    assert "also takes an X25519 public key" in refusal(hybrid("encaps", [KEM.public_pem()]))
    assert "also takes an ML-KEM-768 private key" in refusal(hybrid("decaps", [curve]))
    assert "needs a private key" in refusal(hybrid("decaps", [curve, KEM.public_pem()]))
    assert "and so does" in refusal(hybrid("decaps", [*private, generate("X25519")]))


def new_openssl(*arguments):
    return openssl(*arguments, command=post_quantum())


@pytest.mark.long
@pytest.mark.parametrize("scheme", KEMS + SIGNATURES)
def test_these_files_are_openssl_s(scheme, tmp_path):
    key, path = lattice_key(scheme), tmp_path / "key"
    seeded = ["genpkey", "-algorithm", scheme, "-pkeyopt", f"hexseed:{key.seed.hex()}"]
    for form in FORMS:
        choice = f"{scheme[:6].lower()}.output_formats={form}"
        assert new_openssl(*seeded, "-provparam", choice) == key.private_pem(form)
    path.write_bytes(key.private_der())
    assert new_openssl("pkey", "-in", path, "-pubout", *DER) == key.public_der()


@pytest.mark.long
@pytest.mark.parametrize(
    ("key", "name", "saved"),
    [(KEM, "private", "seed-only"), (DSA, "public", "seed-priv"), (KEM, "private", "encrypted")],
    ids=["seed", "private", "encrypted"],
)
def test_the_advice_gives_a_key_that_is_read(echo, tmp_path, key, name, saved):
    old, new = tmp_path / "old", tmp_path / "new"
    old.write_bytes(key.private_pem(saved if saved in FORMS else "seed-priv"))
    if saved == "encrypted":
        old.write_bytes(new_openssl("pkey", "-in", old, "-aes128", "-passout", "pass:secret"))
    advice = re.search("`openssl (.*)`", refusal(echo(key.scheme, name, old.read_bytes())))[1]
    words = [{"FILE": old, "NEW": new}.get(word, word) for word in shlex.split(advice)]
    new_openssl(*words, "-passin", "pass:secret")
    part = key.expanded if name == "private" else key.public
    assert outputs(echo(key.scheme, name, new.read_bytes())) == {"copy": part}


@pytest.mark.long
def test_a_certificate_gives_its_key(echo, tmp_path):
    (tmp_path / "key").write_bytes(DSA.private_pem())
    certificate = new_openssl("req", "-x509", "-key", tmp_path / "key", "-subj", "/CN=a")
    for saved in (certificate, DSA.private_pem() + certificate):
        assert outputs(echo(DSA.scheme, "public", saved)) == {"copy": DSA.public}
