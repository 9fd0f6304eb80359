"""Runs cases through the `limber` command, which never sees their expected values."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from reference import Numbers

BINARY = os.environ.get("LIMBER", Path(__file__).resolve().parent.parent / "target/release/limber")
PRESETS = ["tiny", "compact", "fast", "max"]


@dataclass(frozen=True)
class Result:
    outputs: Numbers | None
    cycles: int | None
    code: str | None


def run_cases(program: str | Path, cases: list[Numbers], *options: str) -> list[Result]:
    lines = (json.dumps({name: hex(value) for name, value in case.items()}) for case in cases)
    command = [BINARY, "run", program, "--json", "--cases", "/dev/stdin", *options]
    done = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True)
    results = []
    for line in map(json.loads, done.stdout.splitlines()):
        outputs = line.get("outputs") and {k: int(v, 16) for k, v in line["outputs"].items()}
        results.append(Result(outputs, line.get("cycles"), line.get("code")))
    assert len(results) == len(cases), done.stderr
    return results


def cores() -> dict[str, dict[str, int]]:
    listed = subprocess.run([BINARY, "cores", "--json"], capture_output=True, check=True)
    return {core["name"]: core for core in map(json.loads, listed.stdout.splitlines())}


def longest_input(program: str, core: str) -> int:
    return 2048 if (program, core) == ("rsa-crt", "tiny") else cores()[core]["max_bits"]
