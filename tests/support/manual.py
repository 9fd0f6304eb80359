"""Puts measured tables and plots into the manual, whose prose stays as it is."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from tests.support.paths import DOCS, ROOT

RESULTS = ROOT / "bench/results"


def table(heads: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1) -> str:
    """Markdown, with the columns after the first `text_columns` set to the right."""

    def line(cells: Iterable[object]) -> str:
        shown = (f"{cell:,}" if isinstance(cell, int | float) else str(cell) for cell in cells)
        return "| " + " | ".join(shown) + " |"

    rule = "|" + "---|" * text_columns + "--:|" * (len(heads) - text_columns)
    return "\n".join([line(heads), rule, *map(line, rows)])


def filled(page: str, parts: dict[str, str]) -> str:
    """The page's text, with each part between `<!-- its name -->` and `<!-- end -->`."""
    text = (DOCS / f"{page}.md").read_text()
    for name, part in parts.items():
        [old] = re.findall(rf"<!-- {name} -->\n.*?<!-- end -->", text, re.DOTALL)
        text = text.replace(old, f"<!-- {name} -->\n{part}\n<!-- end -->")
    return text


def measured(page: str) -> dict[str, Any]:
    return json.loads((RESULTS / f"{page}.json").read_text())


def record(page: str, name: str, figures: dict[str, Any], parts: dict[str, str]) -> None:
    """Rewrites a page's parts, and keeps the figures behind them under `name`."""
    text = filled(page, parts)
    (RESULTS / f"{name}.json").write_text(json.dumps(figures, indent=1) + "\n")
    (DOCS / f"{page}.md").write_text(text)


def publish(page: str, figures: dict[str, Any], parts: dict[str, str], plot: Figure) -> None:
    record(page, page, figures, parts)
    # Text stays text, and the same figures give the same file.
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": page}):
        plot.savefig(
            DOCS / f"{page}.svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
        )
