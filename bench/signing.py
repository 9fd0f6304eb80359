"""Counts the cycles of the signers without their check, and of `signer`'s entries."""

import argparse

from bench.records import Figures, record
from tests.support import manual
from tests.support.curves import P256
from tests.support.paths import DOCS
from tests.support.running import run_seeded, text
from tests.support.sequences import run_sequence

PAGE = DOCS / "programs.md"
SIGNERS = {
    "ecdsa-p256-sign": (704_126, 130_000),
    "ed25519-sign": (None, 140_000),
    "ecdsa-p384-sign": (1_697_985, 350_000),
}
"""OTBN's cycles, from OpenTitan's `otbn_intro.md`, and our target on `swift` without the check."""
ENTRIES: dict[str, dict[str, int | bytes]] = {
    "ed25519_public": {},
    "ed25519_sign": {"message": bytes(64)},
    "ecdsa_p256_public": {},
    "ecdsa_p256_sign": {"hash": 2**256 - 1},
    "x25519_agree": {"u": 2**254 + 9},
    "p256_agree": {"x": P256.gx, "y": P256.gy},
}


def measure(on: str) -> Figures:
    def unchecked(program: str) -> int | None:
        return run_seeded(program, 256, "--core=swift", "-DCHECK=0", f"--on={on}").cycles

    cases = [
        {"entry": entry} | {name: text(value) for name, value in inputs.items()}
        for entry, inputs in ENTRIES.items()
    ]
    given = [f"seed={bytes(32).hex()}", f"label={bytes(16).hex()}", "--lock"]
    reports = run_sequence("signer", cases, *given, "--core=swift", f"--on={on}")
    return {
        "signers": {program: unchecked(program) for program in SIGNERS},
        "entries": {entry: each["cycles"] for entry, each in zip(ENTRIES, reports, strict=True)},
    }


def parts(figures: Figures) -> dict[str, str]:
    signers = [
        (f"`{program}`", figures["signers"][program], most, otbn or "")
        for program, (otbn, most) in SIGNERS.items()
    ]
    heads = ["Program", "Cycles without the check", "Limber's target", "OTBN"]
    entries = [(f"`{entry}`", cycles) for entry, cycles in figures["entries"].items()]
    return {
        "signers": manual.table(heads, signers),
        "signer": manual.table(["Entry of `signer`", "Cycles"], entries),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--on", choices=["rtl", "model"], default="rtl")
    figures = measure(parser.parse_args().on)
    record("signing", figures, [["--core=swift"]])
    manual.rewrite(PAGE, parts(figures))


if __name__ == "__main__":
    main()
