"""The table of boards in docs/performance.md."""

from devkit import manual
from devkit.measures.socs import BUILDS, MAJORITY
from devkit.paths import DOCS
from devkit.records import Figures

PAGE = DOCS / "performance.md"


def margin(routes: list[Figures]) -> float:
    """That which most of the seeds reach, on every clock."""
    shares = (min(clock["routed_mhz"] / clock["mhz"] for clock in r.values()) for r in routes)
    return float(sorted(shares, reverse=True)[MAJORITY - 1]) - 1


def parts(figures: Figures) -> dict[str, str]:
    counts = ["LUT4", "flip-flops", "multipliers", "block RAMs"]

    def row(board: str) -> list[object]:
        used, has, routes = (figures[board][key] for key in ["resources", "capacities", "clocks"])
        clocks = routes[0]
        return [
            f"`{board.removeprefix('--board ')}`{manual.STALE * (board in figures['stale'])}",
            *(f"{used[name]:,g}" for name in counts),
            f"{used['LUT4'] / has['LUT4']:.0%}",
            *(f"{clocks.get(name, clocks['sys'])['mhz']:g}" for name in ["sys", "core"]),
            f"{margin(routes):.0%}",
        ]

    heads = ["Board", *counts, "LUT4 used", "CPU, MHz", "Core, MHz", "Margin"]
    rows = [row(board) for board in BUILDS if board in figures]
    missing = [f"`{board}`" for board in BUILDS if board not in figures]
    note = f"\n\nNothing has been built for {' or '.join(missing)}." * bool(missing)
    return {"boards": manual.with_stale_note(manual.table(heads, rows)) + note}
