"""The table of the tools' speed in docs/debugging.md."""

from devkit import manual
from devkit.paths import DOCS

PAGE = DOCS / "debugging.md"


def parts(figures: dict[str, dict[str, float]]) -> dict[str, str]:
    rows = [[name, row["seconds"], row["target"]] for name, row in figures.items()]
    return {"speed": manual.table(["", "Seconds", "Target"], rows)}
