"""Places and routes every board's SoC, and rewrites their table in docs/boards.md."""

import argparse
from concurrent.futures import ThreadPoolExecutor

from bench.records import Figures, record, still_true
from tests.support import manual
from tests.support.boards import BOARDS, ROWS
from tests.support.paths import DOCS
from tests.support.running import report

PAGE = DOCS / "boards.md"
PRIMITIVES = {"ecp5": "ecp5", "gw2a": "gowin", "ice40": "none"}
CORES = [
    [f"--core={row['core']}", f"--set=primitives={PRIMITIVES[row['chip'].split('-')[0]]}"]
    for row in ROWS.values()
]


def measure(board: str) -> Figures:
    figures = report("boot", *board.split())
    assert figures["bitstream"], f"{board} misses timing: {figures['clocks']}"
    return {key: figures[key] for key in ["resources", "capacities", "clocks", "seed"]}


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "words",
        nargs="*",
        help="build only the boards whose flags hold one of these, such as 85F, and keep the "
        "others' rows if they are not stale",
    )
    words = parser.parse_args().words
    chosen = [board for board in BOARDS if not words or any(word in board for word in words)]
    figures = still_true("bitstreams") if words else {}
    with ThreadPoolExecutor(2) as pool:
        figures |= zip(chosen, pool.map(measure, chosen), strict=True)
    record("bitstreams", figures, CORES)
    manual.rewrite(PAGE, parts(figures))


if __name__ == "__main__":
    main()
