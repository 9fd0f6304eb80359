"""Counts the cycles of the signers without their check, and of `signer`'s entries."""

import argparse

from devkit import manual
from devkit.curves import P256
from devkit.pages.signing import PAGE, SIGNERS, parts
from devkit.records import Figures, record
from devkit.running import run_seeded, run_sequence, text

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--on", choices=["rtl", "model"], default="rtl")
    figures = measure(parser.parse_args().on)
    record("signing", figures, [["--core=swift"]])
    manual.rewrite(PAGE, parts(figures))


if __name__ == "__main__":
    main()
