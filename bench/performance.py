"""Measures the tuned presets, and writes docs/performance.{md,svg} and the README's figures.

Cycles come from the RTL that is placed and routed, and clocks and area from nextpnr.
Exits 1 if a budget is exceeded.
"""

import argparse
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from devkit import manual
from devkit.boards import ROWS
from devkit.built_in import PRESETS
from devkit.measures.socs import MAJORITY, SEEDS, is_decided
from devkit.measures.tuned import (
    DEVICES,
    MEASURED_ALONE,
    cycle_budgets,
    fpga_budgets,
    runs,
    work_budgets,
)
from devkit.pages import headlines
from devkit.pages.performance import PAGE, parts, plot
from devkit.records import Figures, amend, measured, record_parts, stale_parts
from devkit.running import ECP5_CELLS, report

NO_VAULT = "--set=vault=false"
NO_SIGNING = ["--set=hash_unit=false", "--set=mask_unit=false", "--set=written_keys=false"]
ULX3S_25F, ULX3S_85F = (f"--board ulx3s --device {device}" for device in ("25F", "85F"))
SOCS = {
    "max": (ULX3S_85F, "max", ROWS[ULX3S_85F]["core_mhz"]),
    "ecpix5": ("--board ecpix5", "max", ROWS["--board ecpix5"]["core_mhz"]),
    "swift": (ULX3S_25F, "swift", ROWS[ULX3S_25F]["slower_mhz"]["logic_multipliers"]),
    "hybrid": (ULX3S_25F, "hybrid", ROWS[ULX3S_25F]["slower_mhz"]["polynomial_unit"]),
    "thrifty": (ULX3S_25F, "thrifty", ROWS[ULX3S_25F]["slower_mhz"]["deep_stages"]),
    "fast": (ULX3S_25F, "fast", ROWS[ULX3S_25F]["core_mhz"]),
}
"""Each one's board, core and clock. The slowest to route come first."""
PARTS = [*SOCS, "area", "units", "cycles", "openssl"]
CORES = {name: [[f"--core={core}", ECP5_CELLS]] for name, (_, core, _) in SOCS.items()}
CORES["area"] = [[f"--core={core}", ECP5_CELLS] for core in MEASURED_ALONE]
CORES["area"] += [["--core=fast", *changes, ECP5_CELLS] for changes in ([NO_VAULT], NO_SIGNING)]
CORES["units"] = [[f"--core={core}", ECP5_CELLS] for core in ("fast", "hybrid")]
"""The Verilog that each part depends on. Tests see when the cycles change."""


def area(core: str, *changes: str) -> dict[str, int]:
    device = DEVICES.get(core, DEVICES["fast"])
    return report("synth", f"--device=ecp5-{device}", f"--core={core}", *changes)["resources"]


def place(name: str, seeds: list[int], earlier: Figures) -> Figures:
    """Routes one seed after another, until most of the three have met the clock or missed it."""
    board, core, mhz = SOCS[name]
    # With the clock given too, `boot` does not lower it.
    flags = [*board.split(), f"--core={core}", f"--core-clk-freq={mhz}e6"]
    soc = earlier if earlier.get("mhz") == mhz else {"mhz": mhz, "routed_mhz": {}, "met": {}}
    for seed in map(str, seeds):
        if seed not in soc["met"] and not is_decided(soc["met"].values()):
            routed = report("boot", *flags, f"--seed={seed}")
            soc["routed_mhz"][seed] = routed["clocks"]["core"]["routed_mhz"]
            soc["met"][seed] = routed["bitstream"] is not None
            soc["in_soc"] = routed["resources"]
    return soc


def measure_area(figures: Figures) -> None:
    for core in MEASURED_ALONE:
        figures[core]["alone"] = area(core)
    figures["without_vault"] = area("fast", NO_VAULT)
    figures["without_signing"] = area("fast", *NO_SIGNING)


def added_by_hybrid() -> dict[str, int]:
    """Its two units, and its larger memories."""
    fast = area("fast")
    return {cell: count - fast[cell] for cell, count in area("hybrid").items()}


def count_cycles(figures: Figures, on: str) -> None:
    for core, device in DEVICES.items():
        figures[core] |= {"device": f"ECP5-{device}", "multipliers": PRESETS[core]["multipliers"]}
        figures[core]["runs"] = runs(core, on)


def route(figures: Figures, names: list[str], seeds: list[int]) -> None:
    stale = stale_parts("performance")
    earlier: Figures = {name: {} if name in stale else figures.get(name, {}) for name in names}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        socs = pool.map(lambda name: place(name, seeds, earlier[name]), names)
        for name, soc in zip(names, socs, strict=True):
            figures[name] = figures.get(name, {}) | soc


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


def publish(figures: Figures) -> None:
    manual.rewrite(PAGE, parts(figures))
    manual.save_plot(PAGE, plot(figures))
    headlines.rewrite()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"only these, of {', '.join(PARTS)}")
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS, choices=SEEDS)
    parser.add_argument(
        "--on", choices=["rtl", "model"], default="rtl", help="what counts the cycles"
    )
    args = parser.parse_args()
    chosen = args.parts or PARTS
    if unknown := [part for part in chosen if part not in PARTS]:
        parser.error(f"no part `{unknown[0]}`: give any of {', '.join(PARTS)}")

    figures = measured("performance")
    if socs := [name for name in SOCS if name in chosen]:
        route(figures, socs, args.seeds)
    if "area" in chosen:
        measure_area(figures)
    if "units" in chosen:
        figures["units"] = added_by_hybrid()
    if "cycles" in chosen:
        count_cycles(figures, args.on)
    if "openssl" in chosen:
        figures["openssl"] = openssl()
    if cores := {part: CORES[part] for part in chosen if part in CORES}:
        figures = record_parts("performance", figures, cores)
    else:
        amend("performance", figures)
    publish(figures)

    budgets = cycle_budgets(figures) + work_budgets(figures) + fpga_budgets(figures)
    print(*budgets, sep="\n", file=sys.stderr)
    faults = [f"over budget: {budget.measure}" for budget in budgets if not budget.met]
    faults += [
        f"{name}: fewer than {MAJORITY} seeds have met the clock"
        for name in SOCS
        if sum(figures.get(name, {}).get("met", {}).values()) < MAJORITY
    ]
    print(*faults or ["every budget is met"], sep="\n", file=sys.stderr)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
