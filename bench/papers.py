"""Sets each paper's table beside ours, in docs/papers.{md,svg}. Exits 1 if a bound is passed.

Cycles come from the RTL, Xilinx's area from yosys, and the ECP5's area and clock from nextpnr.
"""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from bench.paper_rows import DESIGNS, PAPERS, ROWS, SCHOOLBOOK, Design, Row
from bench.records import Figures, amend, measured, record
from tests.support import manual
from tests.support.paths import DOCS
from tests.support.running import ECP5_CELLS, report, run_seeded

PAGE = DOCS / "papers.md"
COMMON_WORK = ("binary-ltr", 1024)
"""What the plot times on every core."""
TUNED = [Design("fast"), Design("max")]
CROWDED = {
    "fast": ((-6, -3), "right"),
    "multiplexed": ((0, 6), "center"),
    "multiplierless": ((0, -12), "center"),
    "systolic": ((0, -12), "center"),
}
"""The offset and alignment of each label that has no room to the right of its dot."""
CORES = [design.options for design in DESIGNS]
CORES += [[*design.options, ECP5_CELLS] for design in DESIGNS + TUNED]


@cache  # for some cores, the plot's run is also a row of the table
def cycles(design: Design, program: str, bits: int, on: str) -> Figures:
    result = vars(run_seeded(program, bits, *design.options, ECP5_CELLS, "--on", on))
    return {key: result[key] for key in ("cycles", "setup_cycles", "cycles_per_product")}


def common_cycles(design: Design, on: str) -> int:
    return cycles(design, *COMMON_WORK, on)["cycles"]


def key_of(row: Row) -> str:
    return f"{row.design.name}: {row.program} {row.bits}"


def measure(design: Design) -> Figures:
    routed = design != SCHOOLBOOK
    xilinx = report("synth", "--device=xc7", *design.options)
    ecp5 = report("synth", "--device=ecp5-85f", *["--route"] * routed, *design.options)
    return {
        "xc7": xilinx["resources"],
        "xc7_parts": xilinx["parts"],
        "ecp5": ecp5["resources"],
        "routed_mhz": ecp5["clocks"]["core"]["routed_mhz"] if routed else None,
        "common_cycles": common_cycles(design, "rtl"),
    }


def tuned(figures: Figures) -> Figures:
    """`fast` and `max`, whose area and clocks are the benchmark's."""
    cores = measured("performance")
    return {
        name: own | {"ecp5": cores[name]["alone"], "routed_mhz": cores[name]["routed_mhz"]["1"]}
        for name, own in figures["tuned"].items()
    }


def label(name: str) -> str:
    return f"`{name}`"


def parts(figures: Figures) -> dict[str, str]:
    def line(row: Row) -> list[object]:
        ours, area = figures["runs"][key_of(row)], figures["designs"][row.design.name]
        cells = [label(row.design.name), label(row.program), row.bits, row.cycles, ours["cycles"]]
        cells += [ours["setup_cycles"], row.product_cycles, f"{ours['cycles_per_product']:,.1f}"]
        cells += [row.multipliers, area["xc7"]["multipliers"], row.slices, area["xc7"]["LUT6"]]
        return ["" if cell is None else cell for cell in cells]

    heads = ["Core", "Program", "Bits", "*Cycles*", "Cycles", "Set-up", "*A product*", "A product"]
    heads += ["*DSPs*", "DSPs", "*Slices*", "LUT6"]
    areas = [
        (
            label(name),
            each["xc7"]["LUT6"],
            *(each["xc7_parts"][part]["LUT6"] for part in ("engine", "control store")),
            f"{each['xc7']['block RAMs']:g}",
            *(each["ecp5"][what] for what in ("LUT4", "multipliers", "block RAMs")),
            each["routed_mhz"] or "",
        )
        for name, each in figures["designs"].items()
    ]
    area_heads = ["Core", "LUT6", "of it engine", "control store", "RAMB36"]
    area_heads += ["LUT4", "MULT18", "DP16KD", "MHz"]
    tables = {paper: manual.table(heads, map(line, rows), 2) for paper, rows in PAPERS.items()}
    return tables | {"area": manual.table(area_heads, areas)}


def plot(figures: Figures) -> Figure:
    figure = Figure(figsize=(10, 4.8), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    colours: dict[str, str] = {}
    for name, each in (figures["designs"] | tuned(figures)).items():
        preset, *changes = name.split()
        if "control=hardwired" in changes or not each["routed_mhz"]:
            continue
        colour = colours.setdefault(preset, f"C{len(colours)}")
        note = ", ".join([preset, *(f"{change.split('=')[1]}-bit" for change in changes)])
        ms = each["common_cycles"] / each["routed_mhz"] / 1000
        for axes, what in zip(panels, ("LUT4", "multipliers"), strict=True):
            area = each["ecp5"][what]
            axes.plot(area, ms, "o", color=colour, markerfacecolor="none" if changes else colour)
            offset, align = CROWDED.get(name, ((6, -3), "left"))
            axes.annotate(note, (area, ms), offset, textcoords="offset points", ha=align, size=8)
    panels[0].set(xlabel="LUT4s in the whole core", ylabel="Milliseconds", yscale="log")
    panels[0].yaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5)))
    panels[0].yaxis.set_major_formatter("{x:g}")
    panels[0].yaxis.set_minor_formatter("")
    panels[0].xaxis.set_major_formatter("{x:,.0f}")
    panels[1].set(xlabel="18-bit multipliers")
    for axes in panels:
        axes.margins(x=0.14, y=0.08)
        axes.grid(alpha=0.3)
    figure.suptitle("One 1024-bit exponentiation on the ECP5. Lower and further left is better.")
    return figure


def area_faults(figures: Figures) -> list[str]:
    designs = figures["designs"]
    compact = sum(part["LUT6"] for part in designs["compact"]["xc7_parts"].values())

    def multipliers(name: str) -> list[int]:
        return [designs[name][family]["multipliers"] for family in ("xc7", "ecp5")]

    pairs = zip(multipliers("karatsuba"), multipliers(SCHOOLBOOK.name), strict=True)
    bounds = {
        "compact's engine and control store take at most 340 LUT6": compact <= 340,
        "karatsuba saves a fifth of the DSPs": all(ours <= 0.8 * plain for ours, plain in pairs),
        "orup has at most 17 multipliers": max(multipliers("orup")) <= 17,
        "multiplexed has at most 40 multipliers": max(multipliers("multiplexed")) <= 40,
        "multiplierless has no DSP": max(multipliers("multiplierless")) == 0,
    }
    return [bound for bound, holds in bounds.items() if not holds]


def counted(on: str) -> Figures:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = pool.map(lambda row: cycles(row.design, row.program, row.bits, on), ROWS)
        return {
            "tuned": {
                design.name: {"common_cycles": common_cycles(design, on)} for design in TUNED
            },
            "runs": dict(zip(map(key_of, ROWS), runs, strict=True)),
        }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cycles-only", action="store_true", help="keep the clocks and the area")
    if parser.parse_args().cycles_only:
        figures = measured("papers") | counted("model")
        for design in DESIGNS:
            figures["designs"][design.name]["common_cycles"] = common_cycles(design, "model")
        amend("papers", figures)
    else:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            # The largest designs come last in the tables, and must start first.
            areas = {design.name: pool.submit(measure, design) for design in reversed(DESIGNS)}
        figures = {"designs": {d.name: areas[d.name].result() for d in DESIGNS}} | counted("rtl")
        record("papers", figures, CORES)
    manual.rewrite(PAGE, parts(figures))
    manual.save_plot(PAGE, plot(figures))
    faults = area_faults(figures)
    print(*(f"untrue: {fault}" for fault in faults), sep="\n", file=sys.stderr)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
