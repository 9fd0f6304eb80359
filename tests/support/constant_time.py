"""Measures that secrets of one size all take the same cycles on the RTL."""

import argparse
import random
import sys

from devkit import reference, signing
from devkit.built_in import PROGRAMS_WITH_SECRETS
from devkit.reference import Numbers
from devkit.running import run_cases
from tests.support.tiers import part_of

BITS = 96


def secrets(rng: random.Random, bits: int, count: int) -> list[int]:
    """All zeros, all ones, ever more leading zeros, and random ones."""
    leading_zeros = [rng.getrandbits(rng.randrange(1, bits)) for _ in range(count // 4)]
    special = [0, 2**bits - 1, 1, *leading_zeros]
    return special + [rng.getrandbits(bits) for _ in range(count - len(special))]


def rsa_case(rng: random.Random, secret: int, position: int) -> Numbers:
    """A fresh key each time, whose primes leave more or less of their declared size empty."""
    short_by = position % 3 * 7
    key = reference.rsa_key(rng, BITS // 2 - short_by, BITS // 2 + short_by)
    return key | {"input": secret % key["n"]}


def cases_for(program: str, count: int) -> tuple[list[Numbers], list[str]]:
    rng = random.Random(program)
    if program in signing.ECDSA:
        public, order = reference.seeded_case(program, 256), signing.ECDSA[program][0].order
        keys = [order - 1, *secrets(rng, order.bit_length(), count - 1)]
        return [public | {"key": key} for key in keys], []
    if program in signing.PROGRAMS:
        public = reference.seeded_case(program, 256)
        name = "message" if program in signing.HASHES else "seed"
        return [public | {name: secret.to_bytes(32)} for secret in secrets(rng, 256, count)], []
    if program in reference.CURVES:
        public = reference.seeded_case(program, 256)
        scalars = secrets(rng, reference.CURVES[program], count)
        return [public | {"scalar": secret} for secret in scalars], []
    values = secrets(rng, BITS, count)
    if program == "rsa-crt":
        cases = [rsa_case(rng, value, position) for position, value in enumerate(values)]
        # With an input of 1, even exponents of all zeros and all ones pass the check.
        for case, exponent in zip(cases[-2:], (0, 2**64 - 1), strict=True):
            case |= {"input": 1, "dp": exponent, "dq": exponent, "qinv": exponent}
        return cases, ["--bits=p=64", "--bits=q=64"]
    if program == "rsa-encrypt":
        n = reference.full(rng, BITS) | 1
        return [{"n": n, "e": 65537, "input": value} for value in values], []
    if program == "modinv-secret":
        moduli = [modulus or 1 for modulus in rng.sample(values, count)]
        cases = [{"value": v, "modulus": m} for v, m in zip(values, moduli, strict=True)]
        return cases, [f"--bits=modulus={BITS}"]
    modulus = (reference.full(rng, BITS) | 1) << 9 * (program == "modexp")
    pairs = zip(rng.sample(values, count), values, strict=True)
    return [{"base": b, "exponent": e, "modulus": modulus} for b, e in pairs], []


def distinct_cycles(program: str, core: str, count: int, on_rtl: bool = True) -> set[int]:
    cases, options = cases_for(program, count)
    options += ["--core", core, *(["--on=rtl"] if on_rtl else ["--check-secrets"])]
    results = run_cases(program, cases, *options)
    assert [r.outputs for r in results] == [reference.expected(program, case) for case in cases]
    counts = {result.cycles for result in results if result.cycles}

    # A refusal reports no cycles, so find them from the limit that it just meets.
    refused = [case for case, result in zip(cases, results, strict=True) if result.code]
    for limit, cut_short in [(max(counts), False), (max(counts) - 1, True)] if refused else []:
        again = run_cases(program, refused, *options, f"--max-cycles={limit}")
        assert all((result.code == "cycle-limit") == cut_short for result in again)
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--secrets", type=int, default=200)
    parser.add_argument("--model", action="store_true", help="run under the second judge instead")
    parser.add_argument("--cores", nargs="+", default=["fast", "max"])
    parser.add_argument("--programs", nargs="+", default=PROGRAMS_WITH_SECRETS)
    parser.add_argument("--part", default="1/1", metavar="K/N", help="every Nth program")
    args = parser.parse_args()
    count = args.secrets
    varies = False
    for program in part_of(args.programs, args.part):
        for core in args.cores:
            counts = distinct_cycles(program, core, count, not args.model)
            print(f"{program:20} {core:5} {count} secrets, cycles {sorted(counts)}", flush=True)
            varies |= len(counts) != 1
    return int(varies)


if __name__ == "__main__":
    sys.exit(main())
