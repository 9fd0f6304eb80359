"""Commands that test something, each with the sources that its verdict depends on."""

import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from devkit.paths import ROOT
from tests.long.sources import (
    COMMAND,
    LIBRARY,
    PACKAGES,
    RTL,
    Sources,
    files_of,
    is_in,
    named,
    with_imports,
)

NOTHING = named("")
HANG = "2h"
# These would make a command test another binary, or less than it says.
OVERRIDES = ("LIMBER", "CARGO_TARGET_DIR", "PROGRAMS", "SEED", "PYTEST_ADDOPTS")


@dataclass(frozen=True)
class Command:
    line: str
    """For bash, at the top of a checkout."""
    sources: Sources
    needs_limber: bool = True


def cargo_test(target: str, test: str, sources: Sources = NOTHING, options: str = "") -> Command:
    """A test of an integration target by its whole name, or a module of `lib`."""
    if target == "lib":
        choice, own = f"--lib -- {test}", NOTHING
    else:
        choice, own = f"--test {target} -- --exact {test}", named(f"asm/tests/{target}")
    line = f"cargo test --locked {options} {choice} --include-ignored --nocapture"
    return Command(" ".join(line.split()), LIBRARY | own | sources, needs_limber=False)


@cache
def data_files() -> list[str]:
    return [name for name in files_of(ROOT) if not name.endswith(".py")]


def pytest(arguments: str, sources: Sources = NOTHING) -> Command:
    """It also depends on the fixtures above its files, and on the data in their folders."""
    tests = {word.split("::")[0] for word in shlex.split(arguments) if ".py" in word}
    above = {folder / "conftest.py" for test in tests for folder in Path(test).parents}
    fixtures = {str(path) for path in above if (ROOT / path).exists()}
    folders = {str(Path(test).parent) for test in tests}
    data = {name for name in data_files() if any(is_in(name, folder) for folder in folders)}
    python = with_imports(tests | fixtures) | PACKAGES | named("pytest.ini")
    return Command(f"pytest {arguments}", COMMAND | RTL | python | data | sources)


def script(module: str, arguments: str, sources: Sources) -> Command:
    python = with_imports([module.replace(".", "/") + ".py"]) | PACKAGES
    return Command(f"python -m {module} {arguments}", python | sources)


@contextmanager
def started(
    line: str, folder: Path, variables: Mapping[str, str]
) -> Iterator[subprocess.Popen[str]]:
    """Both of its streams come on `stdout`. It ends, with all its children, when the block does."""
    inherited = {name: value for name, value in os.environ.items() if name not in OVERRIDES}
    with subprocess.Popen(
        ["timeout", "--verbose", HANG, "bash", "-c", line],
        cwd=folder,
        env={**inherited, "PYTHONUNBUFFERED": "1", **variables},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        process_group=0,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)


def stop_cleanly_on_signals() -> None:
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
