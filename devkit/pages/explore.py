"""How long `limber explore` takes and how near its estimates are, in docs/cores.md."""

from itertools import groupby
from statistics import mean

from devkit import manual
from devkit.paths import DOCS
from devkit.records import Figures

PAGE = DOCS / "cores.md"


def logic_error(area: Figures) -> float:
    ratio: float = area["estimate"]["estimated_luts"] / area["synthesis"]["luts"]
    return abs(ratio - 1)


def parts(figures: Figures) -> dict[str, str]:
    rows = []
    for device, areas in groupby(figures["areas"], key=lambda area: area["device"]):
        errors = [logic_error(area) for area in areas]
        rows.append([f"`{device}`", len(errors), f"{mean(errors):.0%}", f"{max(errors):.0%}"])
    search = figures["search"]
    return {
        "estimates": manual.table(["Device", "Presets that fit", "Mean error", "Worst"], rows),
        "search": f"For `rsa-crt` at 2048 bits on `{search['device']}`, it finds {search['cores']}"
        f" cores that fit, in {search['seconds']} seconds of processor time."
        " It uses all processors.",
    }
