"""What each built-in program should give, in Python's integers, and seeded inputs for it."""

import math
import random

from tests.support.built_in import EXPONENTIATIONS

Numbers = dict[str, int]
Point = tuple[int, int] | None

CURVES = ["x25519", "p256", "ecdsa-p256-verify"]

P25519 = 2**255 - 19
P = 2**256 - 2**224 + 2**192 + 2**96 - 1
B = 0x5AC635D8AA3A93E7B3EBBD55769886BC651D06B0CC53B0F63BCE3C3E27D2604B
ORDER = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551
G = (
    0x6B17D1F2E12C4247F8BCE6E563A440F277037D812DEB33A0F4A13945D898C296,
    0x4FE342E2FE1A7F9B8EE7EB4A7C0F9E162BCE33576B315ECECBB6406837BF51F5,
)


def miller_rabin(candidate: int, witness: int) -> bool:
    if candidate < 4 or candidate % 2 == 0:
        return candidate in (2, 3)
    twos = ((candidate - 1) & (1 - candidate)).bit_length() - 1
    x = pow(witness, candidate >> twos, candidate)
    squares = (pow(x, 1 << i, candidate) for i in range(twos))
    return witness % candidate == 0 or x == 1 or candidate - 1 in squares


def on_curve(x: int, y: int) -> bool:
    return x < P and y < P and (y * y - x**3 + 3 * x - B) % P == 0


def point_at(x: int) -> Point:
    y = pow(x**3 - 3 * x + B, (P + 1) // 4, P)
    return (x, y) if on_curve(x, y) else None


def add(a: Point, b: Point) -> Point:
    if a is None or b is None:
        return a or b
    if a[0] == b[0] and (a[1] + b[1]) % P == 0:
        return None
    rise, run = (3 * a[0] ** 2 - 3, 2 * a[1]) if a == b else (b[1] - a[1], b[0] - a[0])
    slope = rise * pow(run, -1, P)
    x = (slope * slope - a[0] - b[0]) % P
    return x, (slope * (a[0] - x) - a[1]) % P


def times(scalar: int, point: Point) -> Point:
    total = None
    for bit in bin(scalar)[2:]:
        total = add(add(total, total), point if bit == "1" else None)
    return total


def verify(hash: int, r: int, s: int, x: int, y: int) -> bool:
    if not (0 < r < ORDER and 0 < s < ORDER and on_curve(x, y)):
        return False
    w = pow(s, -1, ORDER)
    total = add(times(hash * w % ORDER, G), times(r * w % ORDER, (x, y)))
    return total is not None and total[0] % ORDER == r


def x25519(scalar: int, u: int) -> int:
    """By Montgomery's own formulas for x-only doubling and differential addition."""
    u %= 2**255
    low, high = (1, 0), (u, 1)
    for bit in bin(scalar % 2**254 & ~7 | 2**254)[2:]:
        (a, b), (c, d) = low, high
        total = ((a * c - b * d) ** 2 % P25519, u * (a * d - b * c) ** 2 % P25519)
        x, z = high if bit == "1" else low
        twice = (
            (x * x - z * z) ** 2 % P25519,
            4 * x * z * (x * x + 486662 * x * z + z * z) % P25519,
        )
        low, high = (total, twice) if bit == "1" else (twice, total)
    return low[0] * pow(low[1], P25519 - 2, P25519) % P25519


def expected(program: str, case: Numbers) -> Numbers | None:
    """The outputs, or None where the program must refuse the case."""
    if program == "x25519":
        return {"result": x25519(case["scalar"], case["u"])}
    if program == "p256":
        point = (case["x"], case["y"])
        product = times(case["scalar"], point) if on_curve(*point) else None
        return product and {"result_x": product[0], "result_y": product[1]}
    if program == "ecdsa-p256-verify":
        return {"valid": int(verify(**case))}
    if program == "miller-rabin":
        return {"passed": int(miller_rabin(**case))}
    modulus = case["n" if program.startswith("rsa") else "modulus"]
    if modulus % 2 == 0 or case.get("input", 0) >= modulus:
        return None
    if program == "rsa-public":
        return {"output": pow(case["input"], case["e"], modulus)}
    if program == "rsa-crt":
        d = pow(case["e"], -1, math.lcm(case["p"] - 1, case["q"] - 1))
        return {"output": pow(case["input"], d, modulus)}
    if program == "modmul":
        return {"result": case["a"] * case["b"] % modulus}
    if program == "modinv":
        invertible = math.gcd(case["value"], modulus) == 1
        return {"result": pow(case["value"], -1, modulus)} if invertible else None
    return {"result": pow(case["base"], case["exponent"], modulus)}


def full(rng: random.Random, bits: int) -> int:
    return rng.getrandbits(bits) | 1 << bits - 1


SMALL_PRIMES = math.prod(n for n in range(3, 2000, 2) if all(n % d for d in range(3, n, 2)))


def prime(rng: random.Random, bits: int) -> int:
    """With its top two bits set, so that two of them make a key of their summed length."""
    while True:
        n = rng.getrandbits(bits) | 3 << bits - 2 | 1
        coprime = math.gcd(n, SMALL_PRIMES) == 1 and n % 65537 != 1
        if coprime and all(miller_rabin(n, witness) for witness in (2, 3, 5, 7)):
            return n


def rsa_key(rng: random.Random, p_bits: int, q_bits: int) -> Numbers:
    p, q, e = prime(rng, p_bits), prime(rng, q_bits), 65537
    dp, dq = pow(e, -1, p - 1), pow(e, -1, q - 1)
    return {"n": p * q, "e": e, "p": p, "q": q, "dp": dp, "dq": dq, "qinv": pow(q, -1, p)}


def seeded_case(program: str, bits: int, seed: int = 0) -> Numbers:
    """A typical case. The curves have one size."""
    rng = random.Random(f"{bits}-{seed}")
    modulus = full(rng, bits) | 1
    base = rng.getrandbits(bits)
    while math.gcd(base, modulus) != 1:
        base += 1
    if program in EXPONENTIATIONS:
        return {"base": base, "exponent": full(rng, bits), "modulus": modulus}
    if program == "rsa-crt":
        key = rsa_key(rng, bits - bits // 2, bits // 2)
        return key | {"input": base % key["n"]}
    secret, nonce, digest = (rng.randrange(1, ORDER) for _ in range(3))
    if program in ("p256", "ecdsa-p256-verify"):
        key_point, nonce_point = times(secret, G), times(nonce, G)
        assert key_point and nonce_point
        r = nonce_point[0] % ORDER
        s = (digest + r * secret) * pow(nonce, -1, ORDER) % ORDER
        rest = {"scalar": nonce} if program == "p256" else {"hash": digest, "r": r, "s": s}
        return {"x": key_point[0], "y": key_point[1]} | rest
    return {
        "modmul": {"a": base, "b": rng.getrandbits(bits), "modulus": modulus},
        "modinv": {"value": base, "modulus": modulus},
        "rsa-public": {"n": modulus, "e": 65537, "input": base % modulus},
        "miller-rabin": {"candidate": modulus, "witness": base},
        "x25519": {"scalar": secret, "u": digest},
    }[program]
