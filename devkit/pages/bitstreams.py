"""The table of boards in docs/boards.md."""

from devkit import manual
from devkit.boards import BOARDS
from devkit.paths import DOCS
from devkit.records import Figures

PAGE = DOCS / "boards.md"


def parts(figures: Figures) -> dict[str, str]:
    def row(board: str, core: str) -> list[object]:
        used, has, clocks = (figures[board][key] for key in ["resources", "capacities", "clocks"])
        shown = {name: f"{c['mhz']:g}, {c['routed_mhz']}" for name, c in clocks.items()}
        counts = ["LUT4", "flip-flops", "multipliers", "block RAMs"]
        area = [f"{used[name]:,g} of {has[name]:,}" for name in counts]
        timing = [shown["sys"], shown.get("core", shown["sys"]), figures[board]["seed"]]
        return [f"`{board}`", f"`{core}`", *area, *timing]

    heads = ["Board", "Core", "LUT4", "Flip-flops", "Multipliers", "Block RAMs"]
    heads += ["CPU, MHz", "Core, MHz", "Seed"]
    rows = [row(board, core) for board, core in BOARDS.items() if board in figures]
    missing = [f"`{board}`" for board in BOARDS if board not in figures]
    note = f"\n\nToday's sources have not been built for {' or '.join(missing)}." * bool(missing)
    return {"boards": manual.table(heads, rows, text_columns=2) + note}
