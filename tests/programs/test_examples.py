"""The example programs, and what writing them showed to be easy to get wrong."""

import hashlib
import random

import pytest

from devkit import signing
from devkit.curves import SECP256K1
from devkit.paths import ROOT
from devkit.running import run_cases, run_on_both

EXAMPLES = ROOT / "examples/programs"
P = 2**256 - 2**32 - 977


def test_the_masked_ladder_takes_any_base_but_zero():
    prime, numbers = 2**128 - 15449, random.Random(1)
    bases = [1, 2, prime - 1, *(numbers.randrange(prime) for _ in range(3))]
    exponents = [0, 1, 2**128 - 1, numbers.getrandbits(128)]
    cases = [{"base": base, "exponent": exponent} for base in bases for exponent in exponents]
    refused = [{"base": base, "exponent": 0} for base in (0, prime)]
    *results, zero, large = run_on_both(EXAMPLES / "masked-ladder.uasm", cases + refused)
    powers = [{"result": pow(case["base"], case["exponent"], prime)} for case in cases]
    assert [result.outputs for result in results] == powers
    assert (zero.code, large.code) == ("zero-base", "base-out-of-range")


def test_paillier_encrypts_what_its_key_decrypts():
    p, q, numbers = 2**127 - 1, 2**107 - 1, random.Random(1)
    n, order = p * q, (p - 1) * (q - 1)
    messages = [0, 1, n - 1, numbers.randrange(n)]
    cases = [{"n": n, "message": m, "nonce": numbers.randrange(1, n)} for m in messages]
    refused = [cases[0] | change for change in ({"message": n}, {"nonce": n}, {"nonce": 0})]
    results = run_on_both(EXAMPLES / "paillier.uasm", cases + refused)
    for case, result in zip(cases, results, strict=False):
        ciphertext = result.outputs["ciphertext"]
        assert (
            ciphertext == pow(n + 1, case["message"], n * n) * pow(case["nonce"], n, n * n) % n**2
        )
        assert (pow(ciphertext, order, n * n) - 1) // n * pow(order, -1, n) % n == case["message"]
    assert len({result.cycles for result in results[:4]}) == 1
    codes = ["message-out-of-range", "nonce-out-of-range", "zero-nonce"]
    assert [result.code for result in results[4:]] == codes


def test_secp256k1_doubles_points_of_the_curve():
    ys = {x: pow(x**3 + 7, (P + 1) // 4, P) for x in [*range(1, 7), *range(P - 6, P)]}
    points = [{"x": x, "y": y} for x, y in ys.items() if (y * y - x**3 - 7) % P == 0]
    refused = [points[0] | {"y": 5}, points[0] | {"x": points[0]["x"] + P}]
    *results, off, outside = run_on_both(EXAMPLES / "secp256k1-double.uasm", points + refused)
    for point, result in zip(points, results, strict=True):
        x, y = point.values()
        slope = 3 * x * x * pow(2 * y, -1, P)
        doubled = (slope**2 - 2 * x) % P
        assert result.outputs == {"result_x": doubled, "result_y": (slope * (x - doubled) - y) % P}
    assert len(results) > 3 and len({result.cycles for result in results}) == 1
    assert (off.code, outside.code) == ("not-on-curve", "coordinate-out-of-range")


def tagged(tag, data):
    return int.from_bytes(hashlib.sha256(2 * hashlib.sha256(tag).digest() + data).digest())


def schnorr(private, auxiliary, message):
    n = SECP256K1.order

    def with_even_y(scalar):
        x, y = SECP256K1.times(scalar, SECP256K1.g)
        return (n - scalar if y % 2 else scalar), x.to_bytes(32)

    d, public = with_even_y(private)
    masked = (d ^ tagged(b"BIP0340/aux", auxiliary)).to_bytes(32)
    k, r = with_even_y(tagged(b"BIP0340/nonce", masked + public + message) % n)
    s = (k + tagged(b"BIP0340/challenge", r + public + message) * d) % n
    return {"public": public, "signature": r + s.to_bytes(32)}


def test_schnorr_signatures_follow_bip_340():
    program, n, numbers = EXAMPLES / "schnorr.uasm", SECP256K1.order, random.Random(1)
    cases = [{"private": 3, "auxiliary": bytes(32), "message": bytes(32)}] + [
        {"private": key, "auxiliary": numbers.randbytes(32), "message": numbers.randbytes(length)}
        for key, length in [(n - 3, 32), (5**100, 0), (7**80, 100)]
    ]
    *results, refused = run_cases(f"{program}:sign", [*cases, cases[0] | {"private": n}])
    assert [result.outputs for result in results] == [schnorr(**case) for case in cases]
    assert results[0].outputs["signature"].hex().startswith("e907831f80848d1069a5371b40241036")
    assert results[0].cycles == results[1].cycles and refused.code == "bad-key"

    good = results[0].outputs | {"message": bytes(32)}
    r, s = good["signature"][:32], int.from_bytes(good["signature"][32:])
    ed = 3 * tagged(b"BIP0340/challenge", r + good["public"] + bytes(32))
    at_infinity = 3 * tagged(b"BIP0340/challenge", bytes(32) + good["public"] + bytes(32)) % n
    invalid = [
        {"message": bytes(31)},
        {"public": (5).to_bytes(32)},
        {"signature": r + ((2 * ed - s) % n).to_bytes(32)},  # the point with the odd y
        {"signature": bytes(32) + at_infinity.to_bytes(32)},
        {"signature": good["signature"][1:]},
    ]
    results = run_cases(f"{program}:verify", [good, *(good | change for change in invalid)])
    assert [result.outputs["valid"] for result in results] == [1] + [0] * len(invalid)


def test_a_low_signature_leads_back_to_its_key():
    curve, signer = SECP256K1, EXAMPLES / "ecdsa-low-s.uasm"
    n, private, public = curve.order, 5**100, curve.times(5**100, curve.g)

    def hash_of(message):
        text = b"\x18Bitcoin Signed Message:\n" + bytes([len(message)]) + message
        return int.from_bytes(hashlib.sha256(hashlib.sha256(text).digest()).digest())

    def signed(message):
        r, s = signing.ecdsa(curve, "sha256", private, hash_of(message)).values()
        odd = curve.times((hash_of(message) + r * private) * pow(s, -1, n) % n, curve.g)[1] % 2
        return (odd, s > n // 2), {"r": r, "s": min(s, n - s), "recovery_id": odd ^ (s > n // 2)}

    kinds = {signed(message)[0]: message for message in (b"x" * length for length in range(12))}
    cases = [{"message": message} for message in kinds.values()]
    results = run_cases(signer, [case | {"private": private} for case in cases])
    assert len(cases) == 4 and [r.outputs for r in results] == [signed(**c)[1] for c in cases]

    # No signer ever meets an x that is above the order, but a signature may claim one.
    x, y = next(filter(None, map(curve.point_at, range(n + 1, n + 20))))
    high_x = {"message": b"", "r": x - n, "s": 1, "recovery_id": 2 + y % 2}
    difference = curve.add((x, y), curve.times(-hash_of(b"") % n, curve.g))
    cases = [case | result.outputs for case, result in zip(cases, results, strict=True)]
    bad = [high_x | {"r": 0}, high_x | {"s": n - 1}, high_x | {"r": n - 1}]
    results = run_cases(EXAMPLES / "ecdsa-recover.uasm", [*cases, high_x, *bad])
    assert [r.code or (*r.outputs.values(),) for r in results] == [
        *[public] * 4,
        curve.times(pow(x - n, -1, n), difference),
        *["bad-signature"] * 3,
    ]


def test_a_secret_with_no_modulus_to_go_by_hides_its_length(tmp_path):
    (tmp_path / "p.uasm").write_text(".input secret a, bits=256\n.output r\nimul r, a, a")
    short, long = run_cases(tmp_path / "p.uasm", [{"a": 1}, {"a": 2**256 - 1}])
    assert short.cycles == long.cycles and long.outputs == {"r": (2**256 - 1) ** 2}


@pytest.mark.parametrize(
    "line",
    [
        "prime_inverse x, x, 19",
        "prime_inverse x, x, n",
        "public_power x, x, 17",
        "invert x, i, x, n",
    ],
)
def test_the_library_works_in_place(tmp_path, line):
    (tmp_path / "p.uasm").write_text(
        '.include "power.uasm"\n.include "inverse.uasm"\n.input n\n.output r\n.modulus m\n'
        f".residue x, mod=m\n.small i\nsetmod m, n\nenter x, 5\n{line}\nleave r, x"
    )
    assert run_cases(tmp_path / "p.uasm", [{"n": 19}])[0].outputs == {"r": 4}


def test_the_ring_product_is_the_schoolbook_s():
    q, rng = 12289, random.Random(1)

    def packed(coefficients):
        return sum(c % q << 14 * i for i, c in enumerate(coefficients)).to_bytes(448, "little")

    def product(f, g):
        # x^256 is -1.
        return [
            sum(f[i] * g[n - i] * (1 if i <= n else -1) for i in range(256)) for n in range(256)
        ]

    pairs = [[rng.choices(range(q), k=256) for _ in "fg"], [[q - 1] * 256] * 2]
    cases = [{"a": packed(f), "b": packed(g)} for f, g in pairs]
    results = run_on_both(EXAMPLES / "ring-product.uasm", cases, "--core=hybrid")
    assert [r.outputs["product"] for r in results] == [packed(product(*pair)) for pair in pairs]
