"""Runs a folder of public test vectors on the model and the RTL, and counts what ran.

Every case runs on the model. The RTL must give the same outputs, errors and cycles on every short
case, and on a seeded case of each usual size; with --all, on every case, which takes hours.
"""

import argparse
import json
import random
import sys
from pathlib import Path

from tests.support import reference
from tests.support.built_in import EXPONENTIATIONS, GENERAL_PRESETS, PROGRAMS, longest_input
from tests.support.curves import VERIFIERS
from tests.support.reference import Numbers
from tests.support.running import run_cases

Vector = tuple[Numbers, Numbers | None]

LONGEST_SEEDED_CYCLES = 50_000_000
FILES = {
    **{name: ["modexp", "modexp-edges", "dh"] for name in EXPONENTIATIONS},
    "rsa-crt": ["rsa"],
    "rsa-public": ["rsa"],
    "miller-rabin": ["primes"],
    "modexp": ["modexp", "modexp-edges", "modexp-even", "dh"],
    "modinv-secret": ["modinv", "modinv-even"],
    **{name: [name.removesuffix("-verify")] for name in VERIFIERS},
}
OUTPUTS = ["result", "output", "result_x", "result_y", "valid"]


def vectors_of(program: str, row: dict[str, str | bool | None]) -> list[Vector]:
    numbers = {
        key: int(value, 16) if isinstance(value, str) else int(value)
        for key, value in row.items()
        if key not in ("id", "source", "d", "prime") and value is not None
    }
    if program == "miller-rabin":
        rng = random.Random(numbers["candidate"])
        bits = max(8, numbers["candidate"].bit_length())
        rounds = [numbers | {"witness": rng.getrandbits(bits)} for _ in range(8)]
        return [(case, reference.expected(program, case)) for case in rounds]
    if program == "rsa-public":
        numbers["input"], numbers["output"] = numbers["output"], numbers["input"]
    outputs = {name: numbers.pop(name) for name in OUTPUTS if name in numbers}
    takes_modulus = program in reference.ANY_MODULUS or numbers.get("modulus", 1) % 2
    return [(numbers, outputs if outputs and takes_modulus else None)]


def sweep(program: str, core: str, published: list[Vector], args: argparse.Namespace) -> int:
    """Prints a line of counts, and returns the number of faults."""
    options = ["--core", core, "--allow-variable-time", *(f"--set={each}" for each in args.set)]
    most = longest_input(program, core)
    sizes = [256] if program in reference.CURVES else [n for n in (1024, 2048, 4096) if n <= most]
    seeded = [reference.seeded_case(program, bits) for bits in sizes]
    fitting = [v for v in published if max(v[0].values()).bit_length() <= most]
    vectors = fitting + [(case, reference.expected(program, case)) for case in seeded]
    model = run_cases(program, [case for case, _ in vectors], *options)
    faults = sum(result.outputs != want for result, (_, want) in zip(model, vectors, strict=True))

    # A refusal reports no cycles, so the model's cycle limit tells which are short.
    short = 300_000 if core == "fast" else 50_000
    limited = run_cases(program, [c for c, _ in fitting], *options, f"--max-cycles={short}")
    chosen = [i for i, result in enumerate(limited) if args.all or result.code != "cycle-limit"]
    long = [
        i for i in range(len(fitting), len(model)) if (model[i].cycles or 0) < LONGEST_SEEDED_CYCLES
    ]
    cases = [vectors[i][0] for i in chosen + long]
    rtl = run_cases(program, cases, *options, "--on", "rtl") if cases else []
    faults += sum(result != model[i] for result, i in zip(rtl, chosen + long, strict=True))
    print(
        f"{program:18} {core:14} model {len(fitting):4} of {len(published):4}, "
        f"rtl {len(chosen):4} + {len(long)} seeded, {faults} faults",
        flush=True,
    )
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cores", nargs="+", default=GENERAL_PRESETS)
    parser.add_argument("--programs", nargs="+", default=list(PROGRAMS))
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--all", action="store_true")
    args = parser.parse_args()
    faults = 0
    for program in args.programs:
        files = (args.folder / f"{name}.jsonl" for name in FILES.get(program, [program]))
        lines = (line for file in files for line in file.read_text().splitlines() if line.strip())
        published = [vector for line in lines for vector in vectors_of(program, json.loads(line))]
        faults += sum(sweep(program, core, published, args) for core in args.cores)
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
