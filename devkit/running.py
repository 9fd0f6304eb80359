"""Runs cases through the `limber` command, which never sees their expected values."""

import json
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

from devkit import reference
from devkit.paths import BINARY
from devkit.reference import Numbers

ECP5_CELLS = "--set=primitives=ecp5"


@dataclass(frozen=True)
class Result:
    outputs: Numbers | None
    cycles: int | None
    code: str | None
    setup_cycles: int | None
    products: int | None
    cycles_per_product: float | None


def text(value: int | bytes) -> str:
    return value.hex() if isinstance(value, bytes) else hex(value)


def value_of(written: str) -> Any:
    """An integer, or a string of bytes."""
    return int(written, 16) if written.startswith("0x") else bytes.fromhex(written)


def run_cases(program: str | Path, cases: list[Numbers], *options: str) -> list[Result]:
    lines = (json.dumps({name: text(value) for name, value in case.items()}) for case in cases)
    command = [BINARY, "run", program, "--json", "--cases", "/dev/stdin", *options]
    done = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True)
    results = []
    for line in map(json.loads, done.stdout.splitlines()):
        outputs = line.get("outputs") and {k: value_of(v) for k, v in line["outputs"].items()}
        results.append(Result(outputs, *(line.get(key.name) for key in fields(Result)[1:])))
    assert len(results) == len(cases), done.stderr
    return results


def run_on_both(program: str | Path, cases: list[Numbers], *options: str) -> list[Result]:
    """The model's results. The RTL must give the same outputs, errors and cycles."""
    on_model = run_cases(program, cases, *options)
    assert run_cases(program, cases, *options, "--on=rtl") == on_model
    return on_model


def run_checked(program: str, cases: list[Numbers], *options: str) -> list[Result]:
    """`run_on_both`, for a built-in program, whose outputs must also be the reference's."""
    results = run_on_both(program, cases, *options)
    assert [r.outputs for r in results] == [reference.expected(program, case) for case in cases]
    return results


@cache  # finding an RSA key takes longer than running it on every core
def solved_case(program: str, bits: int, seed: int) -> tuple[Numbers, Numbers | None]:
    case = reference.seeded_case(program, bits, seed)
    return case, reference.expected(program, case)


def run_seeded(program: str, bits: int, *options: str, seed: int = 0) -> Result:
    """A typical case, whose result must be right."""
    case, expected = solved_case(program, bits, seed)
    [result] = run_cases(program, [case], "--allow-variable-time", *options)
    assert result.outputs == expected, (
        program,
        bits,
        options,
        result.code,
    )
    return result


def report(*arguments: str) -> dict[str, Any]:
    """What `boot` or `synth` says of resources and clocks, even where timing is not met."""
    done = subprocess.run([BINARY, *arguments, "--json"], stdout=subprocess.PIPE)
    assert done.stdout, f"limber {' '.join(arguments)} failed"
    # The benchmarks record this, and a path in the cache is no figure.
    return {key: value for key, value in json.loads(done.stdout).items() if "netlist" not in key}


def run_lines(
    program: str | Path, cases: Iterable[Mapping[str, object]], *options: object
) -> subprocess.CompletedProcess[str]:
    command = [BINARY, "run", program, "--json", "--cases", "/dev/stdin", *map(str, options)]
    lines = "\n".join(map(json.dumps, cases))
    return subprocess.run(command, input=lines, capture_output=True, text=True)


def run_sequence(
    program: str | Path, cases: Sequence[Mapping[str, object]], *options: object
) -> list[dict[str, Any]]:
    """Each case's line of JSON."""
    done = run_lines(program, cases, "--sequence", *options)
    reports = list(map(json.loads, done.stdout.splitlines()))
    assert len(reports) == len(cases), done.stderr
    return reports
