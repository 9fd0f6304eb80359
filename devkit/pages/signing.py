"""The cycles of signing in docs/programs.md."""

from devkit import manual
from devkit.paths import DOCS
from devkit.records import Figures

PAGE = DOCS / "programs.md"
SIGNERS = {
    "ecdsa-p256-sign": (704_126, 130_000),
    "ed25519-sign": (None, 140_000),
    "ecdsa-p384-sign": (1_697_985, 350_000),
}
"""OTBN's cycles, from OpenTitan's `otbn_intro.md`, and our target on `swift` without the check."""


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
