"""The tables and the plot of docs/performance.md, from the figures of `bench.performance`."""

from matplotlib.figure import Figure

from devkit import manual
from devkit.measures import paper_rows
from devkit.measures.socs import SEEDS
from devkit.measures.tuned import (
    DEVICES,
    MEASURED_ALONE,
    RSA_CORES,
    RSA_RUNS,
    RUNS,
    SIZES,
    floor,
    milliseconds,
    multiplier_cycles,
    run_of,
)
from devkit.paths import DOCS
from devkit.records import Figures

PAGE = DOCS / "performance.md"
CORES = [f"`{core}`" for core in DEVICES]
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
PROFILED_BITS = [256, 384, 1024, 2048]


def shown(number: float) -> str:
    return f"{number:,.0f}" if number >= 1000 else f"{number:.3g}"


def mark(figures: Figures, part: str) -> str:
    return manual.STALE * (part in figures["stale"])


def times(figures: Figures) -> str:
    rows = [
        (f"`{program}`", bits, *(shown(milliseconds(figures, c, program, bits)) for c in DEVICES))
        for program, bits in RUNS
    ]
    return manual.table(["Program", "Bits", *CORES], rows)


def rsa_cycles(figures: Figures) -> str:
    runs = sorted([*(("rsa-crt", bits) for bits in SIZES[1:]), *RSA_RUNS], key=lambda run: run[1])
    rows = [
        (f"`{command}`", bits, *(run_of(figures, c, command, bits)["cycles"] for c in RSA_CORES))
        for command, bits in runs
    ]
    return manual.table(["Program", "Bits", *(f"`{core}`" for core in RSA_CORES)], rows)


def clocks(figures: Figures) -> str:
    boards = {core: (core, f"ULX3S {device}") for core, device in DEVICES.items()}
    boards |= {"ecpix5": ("max", "ECPIX-5"), "hybrid": ("hybrid", "ULX3S 25F")}
    rows = [
        [f"`{core}`{mark(figures, name)}", board, f"{soc['mhz']:g}"]
        + [soc["routed_mhz"].get(str(seed), "") for seed in SEEDS]
        for name, (core, board) in boards.items()
        if (soc := figures.get(name))
    ]
    return manual.table(["Core", "Board", "Runs at", *(f"Seed {s}" for s in SEEDS)], rows, 2)


def areas(figures: Figures) -> str:
    used = {f"`{core}`": figures[core]["alone"] for core in MEASURED_ALONE}
    used["`fast`, without its vault"] = figures["without_vault"]
    used["`fast`, without its hash unit and written keys"] = figures["without_signing"]
    used = {name + mark(figures, "area"): cells for name, cells in used.items()}
    used["What `hybrid` adds to `fast`" + mark(figures, "units")] = figures["units"]
    for core in ("swift", "thrifty", "hybrid"):
        used[f"`{core}`, with its SoC{mark(figures, core)}"] = figures[core]["in_soc"]
    rows = [(name, *cells.values()) for name, cells in used.items()]
    return manual.table(["Core", *figures["without_vault"]], rows)


def against_otbn(figures: Figures) -> str:
    rows = [
        (name, f"`{program}`", theirs, *(f"{theirs / ours:.1f}" for ours in cycles))
        for name, theirs, program, bits in OTBN_CYCLES
        for cycles in [[run_of(figures, core, program, bits)["cycles"] for core in DEVICES]]
    ]
    return manual.table(["Operation", "Our program", "OTBN's cycles", *CORES], rows, 2)


def against_openssl(figures: Figures) -> str:
    software = figures["openssl"]
    rows = [
        (f"`{program}`", shown(ms), *(shown(ours / ms) for ours in times))
        for program, ms in software["ms"].items()
        for bits in [2048 if program.startswith("rsa") else 256]
        for times in [[milliseconds(figures, core, program, bits) for core in DEVICES]]
    ]
    return (
        f"This is {software['version']} on one core of an {software['processor']}.\n\n"
        + manual.table(["Operation", "OpenSSL, ms", *CORES], rows)
    )


def profile(figures: Figures) -> str:
    extremes = ["fast", "max"]

    def row(program: str, bits: int) -> list[object]:
        runs = {core: run_of(figures, core, program, bits) for core in DEVICES}
        products = (round(run["cycles_per_product"]) for run in runs.values())
        shares = (f"{runs[core]['setup_cycles'] / runs[core]['cycles']:.1%}" for core in extremes)
        return [f"`{program}`", bits, *products, *shares]

    heads = ["Program", "Bits", *CORES, *(f"Set-up on `{core}`" for core in extremes)]
    return manual.table(heads, [row(*run) for run in RUNS if run[1] in PROFILED_BITS])


def parts(figures: Figures) -> dict[str, str]:
    return {
        "times": times(figures),
        "rsa": rsa_cycles(figures),
        "clocks": manual.with_stale_note(clocks(figures)),
        "area": manual.with_stale_note(areas(figures)),
        "otbn": against_otbn(figures),
        "openssl": against_openssl(figures),
        "profile": profile(figures),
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
