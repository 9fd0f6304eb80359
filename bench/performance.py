"""Measures the tuned presets, and writes docs/performance.{md,svg} and the README's figures.

Cycles come from the RTL that is placed and routed, and clocks and area from nextpnr.
Exits 1 if a target is missed.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from bench import headlines, paper_rows
from bench.records import Figures, amend, measured, record
from bench.targets import (
    DEVICES,
    SIZES,
    cycle_targets,
    floor,
    fpga_targets,
    milliseconds,
    multiplier_cycles,
    run_of,
)
from tests.support import manual
from tests.support.built_in import PRESETS
from tests.support.paths import DOCS
from tests.support.running import ECP5_CELLS, report, run_seeded

PAGE = DOCS / "performance.md"
NO_VAULT = "--set=vault=false"
NO_SIGNING = ["--set=hash_unit=false", "--set=written_keys=false"]
CORES = [[f"--core={core}", ECP5_CELLS] for core in DEVICES]
CORES += [["--core=fast", *changes, ECP5_CELLS] for changes in ([NO_VAULT], NO_SIGNING)]
MEASURED_ALONE = ["fast", "max"]
SEEDS = [1, 2, 3]
RUNS = [
    *(("fixed-window", bits) for bits in SIZES),
    *(("rsa-crt", bits) for bits in SIZES[1:]),
    ("rsa-public", 2048),
    ("x25519", 256),
    ("p256", 256),
    ("ecdsa-p256-verify", 256),
    ("p384", 384),
]
CURVES = {"x25519": 256, "p256": 256, "ecdsa-p256-verify": 256, "p384": 384}
BAR_WIDTH = 0.21
PLOTTED_PAPERS = ["Suzuki", "San and At"]
OTBN_CYCLES = [
    ("RSA-2048 public key", 132_028, "rsa-public", 2048),
    ("RSA-2048 private key, without CRT", 18_889_021, "fixed-window", 2048),
    ("X25519", 114_488, "x25519", 256),
    ("P-256 scalar multiplication", 670_089, "p256", 256),
    ("ECDSA P-256 verification", 420_220, "ecdsa-p256-verify", 256),
]
"""From OpenTitan's `hw/ip/otbn/doc/otbn_intro.md`, with our program for each."""


def runs(core: str, on: str) -> list[Figures]:
    def one(program: str, bits: int) -> Figures:
        result = vars(run_seeded(program, bits, "--core", core, ECP5_CELLS, "--on", on))
        counts = ["cycles", "setup_cycles", "products", "cycles_per_product"]
        return {"program": program, "bits": bits} | {key: result[key] for key in counts}

    return [one(*run) for run in RUNS]


def area(core: str, *changes: str) -> dict[str, int]:
    return report("synth", f"--device=ecp5-{DEVICES[core]}", f"--core={core}", *changes)[
        "resources"
    ]


def measure(core: str, socs: list[Figures], on: str) -> Figures:
    return {
        "device": f"ECP5-{DEVICES[core]}",
        "multipliers": PRESETS[core]["multipliers"],
        "mhz": socs[0]["clocks"]["core"]["mhz"],
        "routed_mhz": {str(soc["seed"]): soc["clocks"]["core"]["routed_mhz"] for soc in socs},
        "meets_timing": 2 * sum(soc["bitstream"] is not None for soc in socs) > len(socs),
        "alone": area(core) if core in MEASURED_ALONE else None,
        "in_soc": socs[0]["resources"],
        "runs": runs(core, on),
    }


def openssl() -> Figures:
    """Milliseconds of one processor core for each operation."""

    def rates(algorithm: str) -> list[float]:
        command = ["openssl", "speed", "-mr", "-seconds", "2", algorithm]
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        return [
            float(rate)
            for rate in re.findall(r"^\+F\d+:\d+:\d+:(.*)$", printed, re.M)[0].split(":")
        ]

    private, public, *_ = rates("rsa2048")
    per_second = {"rsa-crt": private, "rsa-public": public}
    per_second |= {"x25519": rates("ecdhx25519")[0], "p256": rates("ecdhp256")[0]}
    version = subprocess.run(["openssl", "version"], capture_output=True, text=True, check=True)
    processor = re.search(r"^model name\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.M)
    return {
        "version": " ".join(version.stdout.split()[:2]),
        "processor": processor[1] if processor else os.uname().machine,
        "ms": {program: round(1000 / rate, 4) for program, rate in per_second.items()},
    }


def shown(number: float) -> str:
    return f"{number:,.0f}" if number >= 1000 else f"{number:.3g}"


def parts(figures: Figures) -> dict[str, str]:
    targets = [
        (
            t.measure,
            t.unit,
            t.best_other,
            shown(t.most),
            shown(t.ours) + ("" if t.met else ", missed"),
        )
        for t in cycle_targets(figures) + fpga_targets(figures)
    ]
    profile = [
        (f"`{core}`", f"`{program}`", bits, run["cycles"], run["setup_cycles"], run["products"],
         f"{run['cycles_per_product']:,.1f}", shown(milliseconds(figures, core, program, bits)))
        for core in DEVICES
        for program, bits in RUNS
        for run in [run_of(figures, core, program, bits)]
    ]  # fmt: skip
    clocks = [
        (
            f"`{core}`",
            each["device"],
            shown(each["mhz"]),
            *(each["routed_mhz"].get(str(seed), "") for seed in SEEDS),
        )
        for core in DEVICES
        for each in [figures[core]]
    ]
    areas = [(f"`{core}`", *figures[core]["alone"].values()) for core in MEASURED_ALONE]
    areas.append(("`fast`, without its vault", *figures["without_vault"].values()))
    areas.append(
        ("`fast`, without its hash unit and written keys", *figures["without_signing"].values())
    )
    areas += [(f"`{core}`, with its SoC", *figures[core]["in_soc"].values()) for core in DEVICES]
    otbn = [
        (
            name,
            f"`{program}`",
            theirs,
            *(run_of(figures, core, program, bits)["cycles"] for core in DEVICES),
        )
        for name, theirs, program, bits in OTBN_CYCLES
    ]
    software = figures["openssl"]
    ratios = [
        (
            f"`{program}`",
            shown(ms),
            *(shown(milliseconds(figures, core, program, bits) / ms) for core in DEVICES),
        )
        for program, ms in software["ms"].items()
        for bits in [2048 if program.startswith("rsa") else 256]
    ]
    cores = [f"`{core}`" for core in DEVICES]
    heads = ["Core", "Program", "Bits", "Cycles", "Set-up", "Products", "Cycles each", "ms"]
    return {
        "targets": manual.table(
            ["Measure", "Unit", "Best other design", "Target", "Limber"], targets, 3
        ),
        "profile": manual.table(heads, profile, 2),
        "clocks": manual.table(
            ["Core", "FPGA", "Runs at", *(f"Seed {s}" for s in SEEDS)], clocks, 2
        ),
        "area": manual.table(["Core", *figures["without_vault"]], areas),
        "otbn": manual.table(["Operation", "Our program", "OTBN", *cores], otbn, 2),
        "openssl": f"{software['version']} on one core of an {software['processor']}:\n\n"
        + manual.table(
            ["Operation", "OpenSSL, ms", *(f"{core}, times that" for core in cores)], ratios
        ),
    }


def plot(figures: Figures) -> Figure:
    figure = Figure(figsize=(13, 3.8), layout="constrained")
    work, time, curves = figure.subplots(1, 3)
    for place, core in enumerate(DEVICES):
        ratios = [multiplier_cycles(figures, core, bits) / floor(bits) for bits in SIZES]
        work.plot(SIZES, ratios, "o-", label=core)
        times = [milliseconds(figures, core, "rsa-crt", bits) for bits in SIZES[1:]]
        time.plot(SIZES[1:], times, "o-", label=f"{core}, {figures[core]['device']}")
        times = [milliseconds(figures, core, *run) for run in CURVES.items()]
        offset = (place - (len(DEVICES) - 1) / 2) * BAR_WIDTH
        bars = curves.bar([at + offset for at in range(len(CURVES))], times, BAR_WIDTH, label=core)
        curves.bar_label(bars, fmt="%.2f", fontsize=7, rotation=90, padding=2)
    for paper in PLOTTED_PAPERS:
        ratios = [paper_rows.multiplier_cycles(paper, bits) / floor(bits) for bits in SIZES[:2]]
        work.plot(SIZES[:2], ratios, "s--", label=paper)
    work.set(title="Exponentiation", ylabel="multiplier-cycles over the floor", ylim=(0.8, None))
    work.axhline(1, color="grey", linewidth=1)
    time.set(title="RSA private key, constant time", ylabel="ms")
    curves.set(title="Curves", ylabel="ms")
    curves.set_xticks(range(len(CURVES)), [name.removeprefix("ecdsa-") for name in CURVES])
    curves.margins(y=0.15)
    curves.legend()
    time.set_ylim(0)
    for axes, sizes in [(work, SIZES), (time, SIZES[1:])]:
        axes.set(xlabel="bits", xticks=sizes)
        axes.grid(alpha=0.3)
        axes.legend()
    return figure


def publish(figures: Figures) -> None:
    manual.rewrite(PAGE, parts(figures))
    manual.save_plot(PAGE, plot(figures))
    headlines.rewrite()


def count_cycles_again() -> int:
    """For a change to the programs alone. The clocks and the area stay as they were measured."""
    figures = measured("performance")
    for core in DEVICES:
        figures[core]["runs"] = runs(core, "model")
    amend("performance", figures)
    publish(figures)
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cycles-only", action="store_true", help=count_cycles_again.__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS, choices=SEEDS)
    parser.add_argument(
        "--on", choices=["rtl", "model"], default="rtl", help="what counts the cycles"
    )
    args = parser.parse_args()
    if args.cycles_only:
        return count_cycles_again()
    figures = {"openssl": openssl(), "without_vault": area("fast", NO_VAULT)}
    figures["without_signing"] = area("fast", *NO_SIGNING)

    def place(core: str, seed: int) -> Figures:
        return report(
            "boot", "--board=ulx3s", "--device", DEVICES[core], "--core", core, f"--seed={seed}"
        )

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        placing = {
            core: [pool.submit(place, core, seed) for seed in args.seeds] for core in DEVICES
        }
        socs = ([soc.result() for soc in placing[core]] for core in DEVICES)
        figures |= zip(DEVICES, pool.map(partial(measure, on=args.on), DEVICES, socs), strict=True)
    record("performance", figures, CORES)
    publish(figures)
    print(json.dumps(figures))

    faults = [
        f"missed: {t.measure}" for t in cycle_targets(figures) + fpga_targets(figures) if not t.met
    ]
    faults += [f"`{core}` misses timing" for core in DEVICES if not figures[core]["meets_timing"]]
    print(*faults or ["every target is met"], sep="\n", file=sys.stderr)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
