"""Lists the results whose Verilog has changed since they were measured. Exits 1 if any has."""

import argparse
import sys
from pathlib import Path

from devkit.records import RESULTS, changed_cores


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="*", type=Path, default=sorted(RESULTS.glob("*.json")))
    changes = {result.stem: changed_cores(result) for result in parser.parse_args().results}
    stale = {name: cores for name, cores in changes.items() if cores}
    for name, cores in stale.items():
        print(f"{name} is stale: run `scripts/python -m bench.{name}`. These cores have changed:")
        print(*(f"  {core}" for core in cores), sep="\n")
    print(f"{len(stale)} of {len(changes)} results are stale")
    return int(bool(stale))


if __name__ == "__main__":
    sys.exit(main())
