"""Keeps each measurement's figures in `bench/results`, with hashes of the Verilog measured."""

import hashlib
import json
import re
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from devkit.paths import BINARY, ROOT, Command

Figures = dict[str, Any]

RESULTS = ROOT / "bench/results"
STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)


def text_hash(verilog: str) -> str:
    """Comments, indentation and alignment do not count."""
    code = STRING_OR_COMMENT.sub(lambda found: found[1] or " ", verilog)
    return hashlib.sha256(" ".join(code.split()).encode()).hexdigest()


def verilog_hash(options: Sequence[str]) -> str:
    """Of the core that `limber verilog` now makes with these options."""
    with tempfile.TemporaryDirectory() as folder:
        command: Command = [BINARY, "verilog", *options, "-o", folder]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return text_hash(Path(folder, "Limber.v").read_text())


def measured(name: str) -> Figures:
    return json.loads((RESULTS / f"{name}.json").read_text())["figures"]


def record(name: str, figures: Figures, cores: Iterable[Sequence[str]]) -> None:
    """`cores` has the options of `limber verilog` for each core that was measured."""
    hashes = {" ".join(options): verilog_hash(options) for options in cores}
    text = json.dumps({"verilog": hashes, "figures": figures}, indent=1)
    (RESULTS / f"{name}.json").write_text(text + "\n")


def amend(name: str, figures: Figures) -> None:
    """Keeps the hashes, for figures that do not depend on the Verilog's text."""
    path = RESULTS / f"{name}.json"
    path.write_text(
        json.dumps(json.loads(path.read_text()) | {"figures": figures}, indent=1) + "\n"
    )


def changed_cores(result: Path) -> list[str]:
    """The options of those cores whose Verilog is no longer what was measured."""
    hashes = json.loads(result.read_text())["verilog"]
    return [options for options, then in hashes.items() if verilog_hash(options.split()) != then]


def still_true(name: str) -> Figures:
    """The recorded figures, or none if any of their cores has changed."""
    return {} if changed_cores(RESULTS / f"{name}.json") else measured(name)
