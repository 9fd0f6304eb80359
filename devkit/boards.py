"""The boards of `soc/boards.toml`, by the flags that choose them."""

import tomllib
from typing import Any

from devkit.paths import ROOT


def _rows() -> dict[str, dict[str, Any]]:
    rows = {}
    for board in tomllib.loads((ROOT / "soc/boards.toml").read_text())["boards"]:
        for device in board["devices"]:
            choice = f" --device {device['device'].upper()}" if len(board["devices"]) > 1 else ""
            rows[f"--board {board['name']}{choice}"] = board | device
    return {flags: row for flags, row in rows.items() if "chip" in row}


ROWS = _rows()
BOARDS: dict[str, str] = {flags: row["core"] for flags, row in ROWS.items()}
"""Each board's own core."""
