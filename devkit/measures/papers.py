"""Counts the cycles of a row of the papers' tables."""

from functools import cache

from devkit.measures.paper_rows import Design, Row
from devkit.records import Figures
from devkit.running import ECP5_CELLS, run_seeded


@cache  # for some cores, the plot's run is also a row of the table
def cycles(design: Design, program: str, bits: int, on: str) -> Figures:
    result = vars(run_seeded(program, bits, *design.options, ECP5_CELLS, "--on", on))
    return {key: result[key] for key in ("cycles", "setup_cycles", "cycles_per_product")}


def key_of(row: Row) -> str:
    return f"{row.design.name}: {row.program} {row.bits}"
