"""What each built-in program should give, in Python's integers, and seeded inputs for it."""

import math
import random
from typing import Any

from devkit import signing
from devkit.built_in import EXPONENTIATIONS
from devkit.curves import MULTIPLIERS, P256, VERIFIERS, X_FUNCTIONS

Numbers = dict[str, Any]
"""Operands by name: integers, and strings of bytes."""

CURVES = {
    name: -(-curve.p.bit_length() // 8) * 8 if name in X_FUNCTIONS else curve.p.bit_length()
    for name, curve in (X_FUNCTIONS | MULTIPLIERS | VERIFIERS).items()
} | signing.CURVES
"""The programs on curves, with the bits of their inputs."""
ANY_MODULUS = ["modexp", "modinv-secret"]

P25519 = X_FUNCTIONS["x25519"].p
P, B, ORDER, G = P256.p, P256.b, P256.order, P256.g
add, times, point_at = P256.add, P256.times, P256.point_at
x25519 = X_FUNCTIONS["x25519"].exchange


def miller_rabin(candidate: int, witness: int) -> bool:
    if candidate < 4 or candidate % 2 == 0:
        return candidate in (2, 3)
    twos = ((candidate - 1) & (1 - candidate)).bit_length() - 1
    x = pow(witness, candidate >> twos, candidate)
    squares = (pow(x, 1 << i, candidate) for i in range(twos))
    return witness % candidate == 0 or x == 1 or candidate - 1 in squares


def expected(program: str, case: Numbers) -> Numbers | None:
    """The outputs, or None where the program must refuse the case."""
    if program in signing.PROGRAMS:
        return signing.expected(program, case)
    if program in X_FUNCTIONS:
        return {"result": X_FUNCTIONS[program].exchange(**case)}
    if curve := MULTIPLIERS.get(program):
        point = (case["x"], case["y"])
        product = curve.times(case["scalar"], point) if curve.has(*point) else None
        return product and {"result_x": product[0], "result_y": product[1]}
    if program in VERIFIERS:
        return {"valid": int(VERIFIERS[program].verify(**case))}
    if program == "miller-rabin":
        return {"passed": int(miller_rabin(**case))}
    modulus = case["n" if program.startswith("rsa") else "modulus"]
    if (modulus % 2 == 0 and program not in ANY_MODULUS) or case.get("input", 0) >= modulus:
        return None
    if program in ("rsa-public", "rsa-encrypt"):
        return {"output": pow(case["input"], case["e"], modulus)}
    if program == "rsa-crt":
        d = pow(case["e"], -1, math.lcm(case["p"] - 1, case["q"] - 1))
        return {"output": pow(case["input"], d, modulus)}
    if program == "modmul":
        return {"result": case["a"] * case["b"] % modulus}
    if program in ("modinv", "modinv-secret"):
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
    if program in signing.PROGRAMS:
        return signing.seeded_case(program, bits, rng)
    modulus = full(rng, bits) | 1
    base = rng.getrandbits(bits)
    while math.gcd(base, modulus) != 1:
        base += 1
    if program in EXPONENTIATIONS:
        return {"base": base, "exponent": full(rng, bits), "modulus": modulus}
    if program == "rsa-crt":
        key = rsa_key(rng, bits - bits // 2, bits // 2)
        return key | {"input": base % key["n"]}
    curve = (MULTIPLIERS | VERIFIERS).get(program, P256)
    secret, nonce, digest = (rng.randrange(1, curve.order) for _ in range(3))
    if program in MULTIPLIERS | VERIFIERS:
        key_point, nonce_point = curve.times(secret, curve.g), curve.times(nonce, curve.g)
        assert key_point and nonce_point
        r = nonce_point[0] % curve.order
        s = (digest + r * secret) * pow(nonce, -1, curve.order) % curve.order
        rest = {"scalar": nonce} if program in MULTIPLIERS else {"hash": digest, "r": r, "s": s}
        return {"x": key_point[0], "y": key_point[1]} | rest
    return {
        "modmul": {"a": base, "b": rng.getrandbits(bits), "modulus": modulus},
        "modinv": {"value": base, "modulus": modulus},
        "modinv-secret": {"value": base, "modulus": modulus},
        "rsa-encrypt": {"n": modulus, "e": 65537, "input": base % modulus},
        "rsa-public": {"n": modulus, "e": 65537, "input": base % modulus},
        "miller-rabin": {"candidate": modulus, "witness": base},
        "x25519": {"scalar": secret, "u": digest},
        "x448": {"scalar": rng.getrandbits(448), "u": rng.getrandbits(448)},
    }[program]
