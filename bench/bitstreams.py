"""Places and routes every board's SoC, and rewrites their table in docs/performance.md.

Exits 1 if most of the seeds miss a board's clocks.
"""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor

from devkit import manual
from devkit.measures.socs import BUILDS, MAJORITY, SEEDS, Build, is_decided
from devkit.pages.bitstreams import PAGE, parts
from devkit.records import Figures, measured, record_parts
from devkit.running import report


def measure(build: Build) -> Figures:
    """Routes one seed after another, until most of the three have met the clocks or missed them."""
    routes: list[Figures] = []
    met: list[bool] = []
    for seed in SEEDS:
        if not is_decided(met):
            routes.append(report("boot", *build.flags, f"--seed={seed}"))
            met.append(routes[-1]["bitstream"] is not None)
    return {
        "resources": routes[0]["resources"],
        "capacities": routes[0]["capacities"],
        "clocks": [route["clocks"] for route in routes],
        "met": met,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "words",
        nargs="*",
        help="build only the boards whose flags hold one of these, such as 85F",
    )
    words = parser.parse_args().words
    chosen = [name for name in BUILDS if not words or any(word in name for word in words)]
    figures = measured("bitstreams")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        figures |= zip(chosen, pool.map(lambda name: measure(BUILDS[name]), chosen), strict=True)
    figures = record_parts("bitstreams", figures, {name: [BUILDS[name].verilog] for name in chosen})
    manual.rewrite(PAGE, parts(figures))
    missed = [name for name in chosen if sum(figures[name]["met"]) < MAJORITY]
    print(*(f"{name} misses timing" for name in missed), sep="\n", file=sys.stderr)
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
