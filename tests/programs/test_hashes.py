"""The hash unit and the library on it, against Python's hashlib and hmac."""

import hashlib
import hmac
import random

import pytest

from devkit import signing
from devkit.openssl import openssl
from devkit.running import run_cases, run_checked, run_on_both
from tests.support.tiers import long

RNG = random.Random(1)

# Around the lengths at which the padding takes another block.
LENGTHS = [0, 1, 55, 56, 63, 64, 65, 111, 112, 119, 120, 127, 128, 129, 1024]

# Digits that share 1, 2, 4 and 8 bits with a byte, and the narrowest and the widest.
OTHER_CORES = [
    f"--core=compact --set=hash_unit=true {more}"
    for more in [
        "--set=digit_bits=8",
        "--set=digit_bits=17 --set=stages=1 --set=read_ports=1",
        "--set=digit_bits=12 --set=control=hardwired",
        "--set=digit_bits=64 --set=vault=false",
    ]
]


@pytest.mark.parametrize("core", ["--core=fast", *map(long, OTHER_CORES)])
@pytest.mark.parametrize("name", signing.HASHES)
def test_every_kind_of_padding(name, core):
    messages = [RNG.randbytes(length) for length in LENGTHS] + [bytes(70), b"\xff" * 200]
    run_checked(name, [{"message": message} for message in messages], *core.split())


def test_a_longer_message_is_refused():
    assert run_cases("sha256", [{"message": bytes(1025)}])[0].code == "too-long"


@pytest.mark.parametrize("name", ["sha256", "sha512"])
def test_a_block_takes_under_a_thousand_cycles_on_the_unit(limber, name):
    profile = limber("run", name, "message=", "--profile").stdout
    [line] = [line for line in profile.splitlines() if line.endswith(f"  {name}")]
    cycles, _, _, runs, _ = line.split()
    assert runs == "1" and 700 < int(cycles) <= 1000


@pytest.mark.parametrize("name", signing.HASHES)
def test_pieces_join_at_any_byte(source, name):
    text = f"""
    .include "hashes/{name}.uasm"
    .input first, second, bytes=200
    .input number
    .output digest, bytes={name}.DIGEST_BYTES
        {name}.start
        {name}.absorb first
        {name}.absorb_number number, 40
        {name}.absorb second
        {name}.finish digest
    """
    cases = [
        {"first": RNG.randbytes(length), "number": RNG.getrandbits(300), "second": RNG.randbytes(9)}
        for length in range(140)
    ]
    *results, refused = run_cases(source(text), [*cases, cases[0] | {"number": 2**320}])
    whole = (case["first"] + case["number"].to_bytes(40) + case["second"] for case in cases)
    assert [r.outputs["digest"] for r in results] == [hashlib.new(name, m).digest() for m in whole]
    assert refused.code == "too-long"


def test_a_message_past_the_count_of_bits_is_refused(source):
    text = """
    .include "hashes/sha512.uasm"
    .input message, bytes=4200
    .output digest, bytes=64
        sha512.start
        sha512.absorb message
        sha512.absorb message
        sha512.finish digest
    """
    halves = [RNG.randbytes(length) for length in (4000, 4096, 4200)]
    longest, *refused = run_cases(source(text), [{"message": half} for half in halves])
    assert longest.outputs["digest"] == hashlib.sha512(2 * halves[0]).digest()
    assert [result.code for result in refused] == ["too-long"] * 2


@pytest.mark.parametrize("name", signing.HASHES)
def test_hmac_and_hkdf(source, name):
    text = f"""
    .include "hashes/{name}.uasm"
    .input secret salt, message, bytes=300
    .input info, bytes=100
    .output mac, bytes={name}.DIGEST_BYTES
    .output derived, bytes=150
        {name}.hmac_key salt
        {name}.hmac_start
        {name}.absorb message
        {name}.hmac_finish mac
        {name}.hkdf_extract message
        {name}.hkdf_expand derived, 150, info
    """
    cases = [
        {"salt": RNG.randbytes(n), "message": RNG.randbytes(300 - n), "info": RNG.randbytes(n // 3)}
        for n in (0, 1, 32, 63, 64, 65, 127, 128, 129, 300)
    ]
    expected = [
        {
            "mac": hmac.digest(case["salt"], case["message"], name),
            "derived": signing.hkdf(name, case["salt"], case["message"], case["info"], 150),
        }
        for case in cases
    ]
    assert [r.outputs for r in run_cases(source(text), cases, "--check-secrets")] == expected
    assert run_on_both(source(text), cases[5:6])[0].outputs == expected[5]


def test_the_python_hkdf_is_openssl_s():
    options = {"digest": "SHA256", "hexkey": "0b0c", "hexsalt": "01", "hexinfo": "f0f1"}
    flags = [part for key, value in options.items() for part in ("-kdfopt", f"{key}:{value}")]
    theirs = openssl("kdf", "-binary", "-keylen", 70, *flags, "HKDF")
    assert theirs == signing.hkdf("sha256", b"\1", b"\x0b\x0c", b"\xf0\xf1", 70)


def test_a_stream_drops_the_rest_of_a_block(source):
    text = """
    .include "stream.uasm"
    .input secret seed, bits=256
    .output first, second
        stream.start seed
        stream.take first, 300
        stream.take second, 7
    """
    blocks = b"".join(hmac.digest((5).to_bytes(32), i.to_bytes(4), "sha256") for i in range(3))
    [result] = run_cases(source(text), [{"seed": 5}], "--check-secrets")
    assert result.outputs == {"first": int.from_bytes(blocks) >> 468, "second": blocks[64] >> 1}


@pytest.mark.parametrize("core", ["--core=fast", *map(long, OTHER_CORES)])
def test_reverse_and_slice(source, core):
    text = """
    .input a, top
    .input string, bytes=600
    .output whole, part, of_integer, of_string
    .small position
        reverse whole, a, 64
        reverse part, a, 5
        bits position, top, 0, 16
        slice of_integer, a, position, 100
        slice of_string, string, position, 100
    """
    string = RNG.randbytes(590)
    tops = [0, 1, 17, 99, 100, 101, 600, 4719, 4720, 4800, 4900, 65535]
    cases = [{"a": RNG.getrandbits(9 * top % 700), "top": top, "string": string} for top in tops]

    def expected(a, top, string):
        low = (a % 2**512).to_bytes(64, "little")
        slices = [(number << 100 >> top) % 2**100 for number in (a, int.from_bytes(string))]
        return [int.from_bytes(low), int.from_bytes(low[:5]), *slices]

    results = run_on_both(source(text), cases, *core.split())
    assert [list(r.outputs.values()) for r in results] == [expected(**case) for case in cases]


def test_a_hash_waits_for_products_and_sums_and_they_for_it(source):
    text = """
    .input a, bits=255
    .output result
    .modulus m, value=(1 << 255) - 19
    .residue x, y, mod=m
    .integer state, bits=512
    .small low
        setmod m, (1 << 255) - 19
        enter x, a
        mov state, a
        mul y, x, x
        add x, x, x
        reverse state, state, 32
        mul x, x, y
        reverse state, state, 32
        bits low, state, 0, 9
        sub y, x, y
        leave result, y
        iadd result, result, state
    """
    a, p = 3**150, 2**255 - 19
    [result] = run_on_both(source(text), [{"a": a}])
    assert result.outputs == {"result": (2 * a**3 - a * a) % p + a}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("reverse r, a, 8", ["--core=compact"], "this core has no hash unit"),
        ("reverse r, a, 8", ["--set=digit_bits=7"], "digits of at least 8 bits"),
        ("mov r, a\ncompress512 r, a, 0", ["--set=max_bits=1000"], "less than the block"),
        ("reverse r, a, 65", [], "at most 64 bytes"),
        (".integer s, bits=255\nmov s, a\ncompress256 s, a, 0", [], "too short"),
        (".routine sha256\nrow a=a, d=d, write\n.end", [], "as they are built in"),
        (".routine sum\nrow hash=reverse, b=a, d=d\n.end", [], "as they are built in"),
        (
            ".instruction x out integer d, integer a\nrow hash=reverse, b=a, d=d\n.end",
            [],
            "built in",
        ),
    ],
)
def test_refusals(limber, source, text, options, message):
    done = limber(
        "check", source(f".input a\n.output r\n{text}\nmov r, a\n"), *options, check=False
    )
    assert done.returncode == 1 and message in done.stderr


@pytest.mark.parametrize("secret", ["state", "block", "pad"])
def test_a_hash_of_a_secret_is_secret(limber, source, secret):
    text = f"""
    .input secret k
    .output r
    .integer state, block
    .small pad, low
        mov state, 1
        mov block, 2
        mov pad, 3
        {"bits pad, k, 0, 8" if secret == "pad" else f"mov {secret}, k"}
        compress256 state, block, pad
        bits low, state, 0, 1
        reveal low, "gone"
        br low, done
    done: mov r, state
    """
    refused = limber("check", source(text.replace('reveal low, "gone"', "")), check=False)
    assert refused.returncode == 1 and "secret" in refused.stderr

    machine = limber("disasm", source(text)).stdout
    kept = "".join(line for line in machine.splitlines(True) if ".reveal" not in line)
    assert run_cases(source(kept), [{"k": 5}], "--check-secrets")[0].code == "secret-leak"
