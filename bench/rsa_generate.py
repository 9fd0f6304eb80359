"""Prints the cycles that `rsa-generate` takes on the model, as the mean of seeded keys."""

import argparse
import statistics

from devkit import rsa_keys
from devkit.running import run_cases

E = 65537


def cycles(core: str, length: int, count: int) -> list[int]:
    """For the seeds 0, 1, 2 and so on, as 32 bytes. Each key must be right."""
    seeds = [number.to_bytes(32) for number in range(count)]
    cases = [{"seed": seed, "length": length, "e": E} for seed in seeds]
    results = run_cases("rsa-generate", cases, "--core", core, f"--max-cycles={2**40}")
    assert [r.outputs for r in results] == [rsa_keys.key_from_seed(s, length, E) for s in seeds]
    return [result.cycles for result in results if result.cycles]


def row(core: str, length: int, count: int) -> str:
    counts = cycles(core, length, count)
    figures = (statistics.mean(counts), min(counts), max(counts))
    return (
        f"| `{core}` | {length} | " + " | ".join(f"{each / 1e6:.1f} M" for each in figures) + " |"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cores", nargs="+", default=["fast", "swift", "max"])
    parser.add_argument("--length", type=int, default=2048)
    parser.add_argument("--seeds", type=int, default=20)
    args = parser.parse_args()
    print("| Core | Bits | Mean | Least | Most |\n|---|--:|--:|--:|--:|")
    for core in args.cores:
        print(row(core, args.length, args.seeds), flush=True)
