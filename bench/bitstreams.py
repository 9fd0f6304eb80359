"""Places and routes every board's SoC, and rewrites their table in docs/soc.md."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from bench.records import record
from tests.support import manual
from tests.support.paths import DOCS
from tests.support.running import BOARDS, ECP5_CELLS, report

PAGE = DOCS / "soc.md"
CORES = [
    [f"--core={core}", *[ECP5_CELLS] * ("icebreaker" not in board)]
    for board, core in BOARDS.items()
]


def measure(board: str) -> dict[str, Any]:
    figures = report("boot", *board.split())
    assert figures.pop("bitstream"), f"{board} misses timing: {figures['clocks']}"
    return figures


def parts(figures: dict[str, Any]) -> dict[str, str]:
    def row(board: str, core: str) -> list[str]:
        used, has, clocks = (figures[board][key] for key in ["resources", "capacities", "clocks"])
        shown = {name: f"{c['mhz']:g}, {c['routed_mhz']}" for name, c in clocks.items()}
        counts = ["LUT4", "flip-flops", "multipliers", "block RAMs"]
        area = [f"{used[name]:,} of {has[name]:,}" for name in counts]
        return [f"`{board}`", f"`{core}`", *area, shown["sys"], shown.get("core", shown["sys"])]

    heads = ["Board", "Core", "LUT4", "Flip-flops", "Multipliers", "Block RAMs"]
    rows = [row(board, core) for board, core in BOARDS.items()]
    return {"boards": manual.table([*heads, "CPU, MHz", "Core, MHz"], rows, text_columns=2)}


def main() -> None:
    with ThreadPoolExecutor(2) as pool:
        figures = dict(zip(BOARDS, pool.map(measure, BOARDS), strict=True))
    record("bitstreams", figures, CORES)
    manual.rewrite(PAGE, parts(figures))


if __name__ == "__main__":
    main()
