"""Any byte string can be hashed, and the hashes' macros refuse to be used out of order."""

import hashlib
import hmac
import itertools
import random

import pytest

from devkit import signing
from devkit.running import run_cases

RNG = random.Random(3)
CORES = [
    "--core=fast",
    "--core=compact --set=hash_unit=true --set=program_words=2048",
    "--core=compact --set=hash_unit=true --set=program_words=2048 --set=digit_bits=17",
]


@pytest.mark.parametrize("order", ["big", "little"])
@pytest.mark.parametrize(("name", "core"), list(zip(signing.HASHES, CORES, strict=True)))
def test_a_computed_string_is_hashed_as_its_bytes(source, name, core, order):
    text = f"""
    .include "hashes/{name}.uasm"
    .input secret message, bytes=600, endian={order}
    .output one, two, mac, bytes={name}.DIGEST_BYTES, endian={order}
    .output derived, bytes=70, endian={order}
    .integer counter, bytes=9
        mov counter, 1
        {name}.start
        {name}.absorb message
        {name}.finish one
        {name}.start
        {name}.absorb one
        {name}.absorb hex("0000")
        {name}.absorb counter
        {name}.finish two
        {name}.hmac_key message
        {name}.hmac_start
        {name}.absorb "text"
        {name}.hmac_finish mac
        {name}.hmac_key "salt"
        {name}.hkdf_extract two
        {name}.hkdf_expand derived, 70, one
    """

    def expected(message):
        one = hashlib.new(name, message).digest()
        two = hashlib.new(name, one + (1).to_bytes(11)).digest()
        mac, derived = (
            hmac.digest(message, b"text", name),
            signing.hkdf(name, b"salt", two, one, 70),
        )
        return {"one": one, "two": two, "mac": mac, "derived": derived}

    zero_first = (m for n in itertools.count() if not expected(m := b"%d" % n)["one"][0])
    messages = [next(zero_first), *(RNG.randbytes(n) for n in (0, 64, 65, 128, 600))]
    cases = [{"message": message} for message in messages]
    results = run_cases(source(text), cases, "--check-secrets", *core.split())
    assert [result.outputs for result in results] == list(map(expected, messages))


@pytest.mark.parametrize(("name", "count"), [("sha256", 513), ("sha384", 490), ("sha512", 2000)])
def test_hkdf_gives_more_than_an_integer_holds(source, name, count):
    text = f"""
    .include "hashes/{name}.uasm"
    .input secret seed, bytes=32
    .output derived, bytes={count}
        {name}.hmac_key ""
        {name}.hkdf_extract seed
        {name}.hkdf_expand derived, {count}, "info"
    """
    [result] = run_cases(source(text), [{"seed": b"seed"}], "--check-secrets")
    assert result.outputs == {"derived": signing.hkdf(name, b"", b"seed", b"info", count)}


@pytest.mark.parametrize("order", ["big", "little"])
def test_eddsa_signs_a_digest_and_verifies_its_own_results(source, order):
    text = f"""
    .include "hashes/sha256.uasm"
    .include "eddsa.uasm"
    .input secret seed, bytes=32, endian={order}
    .output public, bytes=32, endian={order}
    .output signature, bytes=64, endian={order}
    .output valid
    .integer digest, bytes=32
        sha256.start
        sha256.absorb "abc"
        sha256.finish digest
        eddsa.sign public, signature, seed, digest, 0
        reveal public, "it is released"
        reveal signature, "so is this"
        eddsa.verify valid, public, sha256("abc"), signature
    """
    seed, digest = RNG.randbytes(32), hashlib.sha256(b"abc").digest()
    [built_in] = run_cases("ed25519-sign", [{"seed": seed, "message": digest}], "-DCHECK=0")
    signed, short = run_cases(source(text), [{"seed": seed}, {"seed": seed[1:]}], "--core=max")
    assert signed.outputs == built_in.outputs | {"valid": 1}
    assert short.code == "wrong-length"


def test_eddsa_verifies_strings_with_room_to_spare(source):
    text = """
    .include "eddsa.uasm"
    .input public, signature, bytes=65
    .output valid
    .integer roomy, bytes=600, like=signature
        mov roomy, signature
        eddsa.verify valid, public, "abc", roomy
    """
    [signed] = run_cases("ed25519-sign", [{"seed": bytes(32), "message": b"abc"}], "-DCHECK=0")
    longer = [signed.outputs | {name: value + b"\0"} for name, value in signed.outputs.items()]
    results = run_cases(source(text), [signed.outputs, *longer])
    assert [result.outputs["valid"] for result in results] == [1, 0, 0]


def test_a_second_module_keeps_a_second_message_open(source):
    text = """
    .include "hashes/sha256.uasm"
    .module other
        .include "hashes/sha256.uasm"
    .end
    .output digest, bytes=32
        sha256.start
        sha256.absorb "outer"
        other.sha256.start
        other.sha256.finish digest
        sha256.absorb digest
        sha256.finish digest
    """
    [result] = run_cases(source(text), [{}])
    assert result.outputs["digest"] == hashlib.sha256(b"outer" + hashlib.sha256().digest()).digest()


def test_a_stream_fills_a_string_of_either_order(source):
    text = """
    .include "stream.uasm"
    .output big, bytes=40
    .output little, bytes=40, endian=little
        stream.start 5
        stream.take big, 320
        stream.start 5
        stream.take little, 320
    """
    blocks = b"".join(hmac.digest((5).to_bytes(32), i.to_bytes(4), "sha256") for i in range(2))
    [result] = run_cases(source(text), [{}])
    assert result.outputs == {"big": blocks[:40], "little": blocks[:40]}


def test_a_table_s_entry_is_a_string_and_may_be_a_macro_s_result_too(source):
    text = """
    .include "hashes/sha256.uasm"
    .output digest, bytes=32
    .integer chain[3], bytes=32
    .macro hash_of out d, string s
        clear d
        sha256.start
        sha256.absorb s
        sha256.finish d
    .end
    .for i in 0..2
        hash_of chain[i + 1], chain[i]
    .end
        mov digest, chain[2]
        hash_of digest, digest
    """
    expected = bytes(32)
    for _ in range(3):
        expected = hashlib.sha256(expected).digest()
    assert run_cases(source(text), [{}])[0].outputs == {"digest": expected}


def test_a_count_of_bytes_does_not_wrap_around(source):
    text = """
    .include "hashes/sha256.uasm"
    .input key_bytes, message_bytes
    .output mac, bytes=32
    .small count
        bits count, key_bytes, 0, 16
        sha256.hmac_key_number 0, count
        bits count, message_bytes, 0, 16
        sha256.hmac_start
        sha256.absorb_number 0, count
        sha256.hmac_finish mac
    """
    cases = [{"key_bytes": a, "message_bytes": b} for a, b in [(1, 2), (8193, 2), (1, 8194)]]
    right, *refused = run_cases(source(text), cases)
    assert right.outputs == {"mac": hmac.digest(bytes(1), bytes(2), "sha256")}
    assert [result.code for result in refused] == ["too-long"] * 2


def test_nonces_for_an_order_longer_than_a_block(source):
    order = 2**521 - 1
    text = f"""
    .include "hashes/sha256.uasm"
    .input key, hash
    .output first, second
        sha256.nonce_start key, hash, {order}
        sha256.nonce_next first, {order}
        sha256.nonce_skip
        sha256.nonce_next second, {order}
    """
    cases = [{"key": a, "hash": b} for a, b in [(order - 1, 5), (order, 5), (5, order)]]
    right, *refused = run_cases(source(text), cases)
    nonces = signing.candidates("sha256", order, order - 1, 5)
    assert right.outputs == {"first": next(nonces), "second": next(nonces)}
    assert [result.code for result in refused] == ["not-reduced"] * 2


HEAD = """\
.include "stream.uasm"
.include "eddsa.uasm"
.input m, bytes=200
.input a, bits=100
.integer d, bytes=32
.integer e, bytes=64
.integer u, bits=256
.small f
mov f, size(m)
"""

# Each line that must be refused starts with `!`.
MISUSES = [
    ("!h.absorb m | h.finish d", "begin one with `start`"),
    ("h.start | h.finish d | !h.absorb_number d, 32 | h.finish d", "no message is open"),
    ("h.start | h.finish d | !h.finish d", "no message is open"),
    (".when f | h.start | .end | !h.absorb m", "no message is open"),
    ("h.start | .for i in 0..2 | !h.absorb m | h.finish d | .end", "no message is open"),
    (".proc p | h.start | h.finish d | .end | h.start | call p | !h.absorb m", "no message"),
    (".proc p | !h.absorb m | .end | h.start | call p | h.finish d | call p", "no message"),
    ("sha512.start | eddsa.public_key d, a | !sha512.finish e", "eddsa.public_key d, a"),
    ("h.start | h.hmac_key m | !h.finish d", "no message is open"),
    ("stream.start a | h.start | stream.take u, 8 | !h.finish d", "no message is open"),
    ('h.hmac_key "k" | h.hmac_start | !h.finish d', "ends with `hmac_finish`"),
    ('h.hmac_key "k" | h.start | !h.hmac_finish d', "ends with `finish`"),
    ('h.hmac_key "k" | h.hmac_start | h.hmac_key "l" | !h.hmac_finish d', "has been replaced"),
    ("!h.hkdf_extract m", "needs an HMAC key"),
    ("h.hmac_key m | h.nonce_start 1, 1, 7 | !h.hmac_start", "h.nonce_start 1, 1, 7"),
    ("h.hmac_key m | stream.start a | !h.hkdf_expand d, 32, m", "has been replaced"),
    ("stream.start a | h.hmac_key m | !stream.take u, 8", "`stream.start`"),
    ("h.nonce_start 1, 1, 7 | h.hmac_key m | !h.nonce_next u, 7", "`nonce_start`"),
    ("h.nonce_start 1, 1, 7 | h.nonce_next u, 7 | !h.nonce_next u, 7", "`nonce_skip`"),
    ("h.nonce_start 1, 1, 7 | !h.nonce_skip", "no nonce to skip"),
    ("h.nonce_start 1, 1, 7 | !h.nonce_next u, 11", "not the order"),
    ("!h.nonce_start 0, 0, 1", "no nonce lies"),
    ("h.start | !h.absorb a", "`bytes=N`"),
    ("h.start | !h.absorb 0x6162", "`bytes(NUMBER, COUNT)`"),
    ("mov u, a | h.hmac_key m | !h.hkdf_extract u", "`bytes=N`"),
    ("mov u, a | !eddsa.sign d, e, a, u, 0", "`bytes=N`"),
    ("h.start | !h.finish e", "wrong length"),
    ("sha512.start | !sha512.finish u", "no room"),
    ("h.hmac_key m | !h.hkdf_expand u, 513, m", "`bytes=513`"),
    ("h.hmac_key m | !h.hkdf_expand d, 8001, m", "from 1 to 8,000 bytes"),
    ("!h.hmac_key_number a, 65", "at most one hash block"),
    ("!eddsa.sign e, e, a, m, 0", "in one register"),
    ('!eddsa.public_key d, "short"', "wrong length"),
]


@pytest.mark.parametrize(("lines", "message"), MISUSES)
def test_a_misuse_is_refused_on_its_line(limber, source, lines, message):
    text, message = (each.replace("h.", "sha256.") for each in (lines, message))
    lines = (HEAD + text.replace(" | ", "\n")).splitlines()
    [wrong] = [number for number, line in enumerate(lines, 1) if line.startswith("!")]
    done = limber("check", source("\n".join(lines).replace("!", "")), "--core=max", check=False)
    assert done.returncode == 1 and message in done.stderr and done.stderr.count("error:") == 1
    assert f"p.uasm:{wrong}:" in done.stderr.splitlines()[1]
