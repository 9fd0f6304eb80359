"""The sweep of test vectors runs, and sees a wrong one."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from devkit.paths import ROOT


@pytest.mark.parametrize(("result", "faults"), [(4, 0), (5, 1)])
def test_it_counts_wrong_results(tmp_path: Path, result: int, faults: int) -> None:
    vector = {"a": "6", "b": "7", "modulus": "13", "result": f"{result:x}"}
    (tmp_path / "modmul.jsonl").write_text(json.dumps(vector))
    command = [
        sys.executable,
        "-m",
        "tests.long.sweep",
        tmp_path,
        "--cores=fast",
        "--programs=modmul",
    ]
    done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)
    assert done.returncode == faults and done.stdout.endswith(f"seeded, {faults} faults\n")
