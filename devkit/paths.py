"""Where things are in the repository."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs"
BINARY = Path(os.environ.get("LIMBER", ROOT / "target/release/limber"))

Command = list[str | Path]
