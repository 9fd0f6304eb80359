"""Places and routes every board's SoC, and rewrites their table in docs/boards.md."""

from concurrent.futures import ThreadPoolExecutor

from bench.records import Figures, record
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
    rows = [row(board, core) for board, core in BOARDS.items()]
    return {"boards": manual.table(heads, rows, text_columns=2)}


def main() -> None:
    with ThreadPoolExecutor(2) as pool:
        figures = dict(zip(BOARDS, pool.map(measure, BOARDS), strict=True))
    record("bitstreams", figures, CORES)
    manual.rewrite(PAGE, parts(figures))


if __name__ == "__main__":
    main()
