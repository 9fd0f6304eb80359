"""Measures area times cycles under the plain control. Exits 1 if a bound is passed."""

import argparse
import sys

from devkit import manual
from devkit.measures.paper_rows import Design
from devkit.pages.least import BITS, PAGE, PAPER, PAPER_LUTS, parts
from devkit.records import Figures, record
from devkit.running import report, run_seeded

LEAST = Design("least")
LONG = Design("least", ("digit_bits=17", "delay=1", "stages=13", "read_ports=2"))
DESIGNS = [LEAST, LONG]


def measure(design: Design, on: str) -> Figures:
    area = report("synth", "--device=xc7", *design.options)["resources"]
    return area | {"cycles": run_seeded("ladder", BITS, *design.options, f"--on={on}").cycles}


def faults(figures: Figures) -> list[str]:
    least, long = figures[LEAST.name], figures[LONG.name]
    assert PAPER.cycles and PAPER.multipliers
    bounds = {
        "least takes at most 800 LUT6": least["LUT6"] <= 800,
        "least takes fewer multiplier-cycles than the paper": (
            least["multipliers"] * least["cycles"] < PAPER.multipliers * PAPER.cycles
        ),
        "the long ring takes fewer LUT6-cycles than the paper": (
            long["LUT6"] * long["cycles"] < PAPER_LUTS * PAPER.cycles
        ),
    }
    return [bound for bound, holds in bounds.items() if not holds]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--on", choices=["rtl", "model"], default="rtl")
    on = parser.parse_args().on
    figures = {design.name: measure(design, on) for design in DESIGNS}
    record("least", figures, [design.options for design in DESIGNS])
    manual.rewrite(PAGE, parts(figures))
    untrue = faults(figures)
    print(*(f"untrue: {fault}" for fault in untrue), sep="\n", file=sys.stderr)
    return int(bool(untrue))


if __name__ == "__main__":
    sys.exit(main())
