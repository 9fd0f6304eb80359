"""The image `signer`: its keys are those that the manual states, and OpenSSL takes them."""

import hashlib
import json

import pytest

from devkit import openssl
from devkit.curves import P256
from devkit.paths import ROOT
from devkit.running import run_sequence, text, value_of
from devkit.signing import Signer
from tests.support.sequences import results
from tests.support.tiers import long

PINNED = ROOT / "tests/released/signer-1"
SEED = bytes.fromhex((PINNED / "seed.txt").read_text())
LABEL = b"test"


def locked(cases, *options, seed=SEED):
    """The outputs of each case, or its error's code."""
    lines = [{k: v if k == "entry" else text(v) for k, v in case.items()} for case in cases]
    reports = run_sequence("signer", lines, f"seed={seed.hex()}", "--lock", *options)
    return [
        each if isinstance(each, str) else {name: value_of(value) for name, value in each.items()}
        for each in results(reports)
    ]


def pinned(name):
    """Each case, with its outputs."""
    for line in map(json.loads, (PINNED / name).read_text().splitlines()):
        inputs, outputs = (
            {k: value_of(v) for k, v in line[part].items()} for part in ("in", "out")
        )
        yield {"entry": line["entry"]} | inputs, outputs


@pytest.mark.parametrize(
    "options", ["--core=swift --check-secrets", "--core=max", long("--core=swift --on=rtl")]
)
def test_the_released_keys_stay(options):
    cases, outputs = zip(*pinned("curves.jsonl"), strict=True)
    assert locked(cases, *options.split()) == list(outputs)


@pytest.mark.parametrize("runner", ["--check-secrets", long("--on=rtl")])
def test_the_released_rsa_keys_stay(runner):
    cases, outputs = zip(*pinned("rsa.jsonl"), strict=True)
    assert locked(cases, "--core=max", runner) == list(outputs)


def test_python_gives_them_from_the_manual_s_words():
    signer = Signer(SEED)
    for case, outputs in pinned("curves.jsonl"):
        assert getattr(signer, case.pop("entry"))(**case) == outputs
    for case, outputs in pinned("rsa.jsonl"):
        if case.pop("entry") == "rsa_generate":
            n, e = signer.rsa_key(**case)["n"], case["e"]
            assert outputs == {"n": n}
        else:
            assert pow(outputs["output"], e, n) == case["input"]


def test_openssl_accepts_its_signatures(tmp_path):
    digest = hashlib.sha256(b"a message").digest()
    cases = [
        {"entry": "ed25519_sign", "message": digest},
        {"entry": "ecdsa_p256_public"},
        {"entry": "ecdsa_p256_sign", "hash": int.from_bytes(digest)},
        {"entry": "rsa_generate", "length": 1024, "e": 65537},
        {"entry": "rsa_sign", "input": int.from_bytes(b"\1" + b"\xff" * 93 + b"\0" + digest)},
    ]
    ed, point, pair, key, power = locked([case | {"label": LABEL} for case in cases], "--core=max")
    openssl.verify_ed25519(tmp_path, digest, **ed)
    openssl.verify_ecdsa(openssl.curve_key(tmp_path / "key", "p256", **point), digest, **pair)
    numbers = openssl.integers(tmp_path / "numbers", key["n"], 65537).read_bytes()
    rsa = openssl.public_key(tmp_path / "key", numbers, "rsaEncryption")
    openssl.verify(rsa, digest, power["output"].to_bytes(128))


def test_it_signs_a_message_as_long_as_a_login_with_a_certificate():
    longest = {"label": LABEL, "message": bytes(range(256)) * 10}
    cases = [longest, longest | {"message": bytes(2561)}]
    signed = locked([case | {"entry": "ed25519_sign"} for case in cases], "--core=swift")
    assert signed == [Signer(SEED).ed25519_sign(**longest), "too-long"]


def test_openssl_agrees_on_its_secrets(tmp_path):
    def their_key(name, *options):
        openssl.openssl("genpkey", "-algorithm", *options, "-out", tmp_path / name)
        return openssl.openssl("pkey", "-in", tmp_path / name, "-pubout", "-outform", "DER")

    def their_secret(name, ours):
        files = ["-inkey", tmp_path / name, "-peerkey", ours, "-peerform", "DER"]
        return openssl.openssl("pkeyutl", "-derive", *files)

    u = their_key("x25519", "X25519")[-32:]
    point = their_key("p256", "EC", "-pkeyopt", "group:P-256")[-64:]
    cases = [
        {"entry": "x25519_public"},
        {"entry": "x25519_agree", "u": int.from_bytes(u, "little")},
        {"entry": "p256_public"},
        {"entry": "p256_agree", "x": int.from_bytes(point[:32]), "y": int.from_bytes(point[32:])},
    ]
    our_u, first, our_point, second = locked([c | {"label": LABEL} for c in cases], "--core=swift")
    ours = openssl.public_key(tmp_path / "key", our_u["result"].to_bytes(32, "little"), "X25519")
    assert their_secret("x25519", ours) == first["result"].to_bytes(32, "little")
    ours = openssl.curve_key(tmp_path / "key", "p256", **our_point)
    assert their_secret("p256", ours) == second["result"].to_bytes(32)


def test_refusals():
    generate = {"entry": "rsa_generate", "label": LABEL, "length": 256, "e": 3}
    sign = {"entry": "rsa_sign", "label": LABEL, "input": 1}
    steps = [
        (sign, "missing-input"),
        (generate, {"n": Signer(SEED).rsa_key(LABEL, 256, 3)["n"]}),
        (sign | {"label": b"other"}, "other-key"),
        (sign | {"input": 2**256}, "input-out-of-range"),
        (sign, {"output": 1}),
        (generate | {"e": 4}, "bad-exponent"),
        (sign, "missing-input"),
        ({"entry": "x25519_agree", "label": LABEL, "u": 1}, "low-order-point"),
        ({"entry": "p256_agree", "label": LABEL, "x": P256.gx, "y": 1}, "not-on-curve"),
        ({"entry": "ed25519_public", "label": bytes(257)}, "too-long"),
    ]
    cases, expected = zip(*steps, strict=True)
    assert locked(cases, "--core=max") == list(expected)
    public = {"entry": "ed25519_public", "label": LABEL}
    assert locked([public], "--core=swift", seed=bytes(31)) == ["bad-seed"]


@pytest.mark.parametrize("core", ["swift", "max"])
def test_the_assembler_finds_no_output_that_gives_a_key_away(limber, core):
    assert limber("check", "signer", "--core", core).stderr == ""


def test_it_keeps_the_queue_on_swift(limber):
    assert limber("asm", "signer", "--core=swift", "--format=listing").stderr == ""
