"""Plants each fault of `mutants.py` in a copy of the repository, under `build/mutants`.

A fault is caught if its test passes without it, and with it fails with the expected message.
Each run's output is kept there, so that no run is repeated on the same sources.
"""

import argparse
import fcntl
import json
import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from devkit.paths import ROOT
from tests.long.commands import Command, started, stop_cleanly_on_signals
from tests.long.mutants import FAULTS, GROUPS, Fault
from tests.long.sources import Tree, short_hash

# Compiling takes far longer than these tests run.
CARGO_CONFIG = "[profile.dev]\ndebug = false\npackage.limber-asm.opt-level = 0\n"
END_OF_PANIC = "note: run with `RUST_BACKTRACE=1`"
PANIC = re.compile(r"^thread .* panicked at (?s:.*)", re.MULTILINE)


@dataclass(frozen=True)
class Run:
    succeeded: bool
    output: str

    def passed(self) -> bool:
        return self.succeeded and bool(re.search(r"\b[1-9]\d* passed", self.output))

    def complaint(self) -> str:
        """What a failing test says. A failing build or fixture gives nothing."""
        if self.succeeded:
            return ""
        if re.search(r"^FAILED ", self.output, re.MULTILINE):
            return "\n".join(re.findall(r"^E +(.*)", self.output, re.MULTILINE))
        return "".join(PANIC.findall(self.output))

    def shows(self, sign: str) -> bool:
        return bool(re.search(sign, self.complaint()))


class Copy:
    def __init__(self, tree: Tree, home: Path) -> None:
        self.tree, self.home, self.top = tree, home, home / "copy"
        for folder in (".cargo", "runs", "copy"):
            (home / folder).mkdir(parents=True, exist_ok=True)
        # A second run waits, or each would test the other's faults.
        self.lock = (home / "lock").open("w")
        fcntl.flock(self.lock, fcntl.LOCK_EX)
        (home / ".cargo/config.toml").write_text(CARGO_CONFIG)
        for path in list(self.top.rglob("*")):
            if path.is_file() and str(path.relative_to(self.top)) not in tree.contents:
                path.unlink()

    def write(self, changes: dict[str, bytes]) -> None:
        """A file that is right already keeps its time, so that cargo leaves it alone."""
        for name, contents in (self.tree.contents | changes).items():
            path = self.top / name
            if not path.exists() or path.read_bytes() != contents:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(contents)

    def run(self, command: Command, changes: dict[str, bytes]) -> Run:
        self.write(changes)
        # Faulty builds stay out of the checkout's `target` and the user's cache.
        variables = {
            "CARGO_TARGET_DIR": str(self.home / "target"),
            "LIMBER": str(self.home / "target/debug/limber"),
            "LIMBER_CACHE": str(self.home / "cache"),
            "PYTHONPATH": "",
            "PYTEST_ADDOPTS": "--exitfirst",
            "RUST_BACKTRACE": "0",
        }
        build = "cargo build --locked && " if command.needs_limber else ""
        output = ""
        with started(build + command.line, self.top, variables) as process:
            for line in process.stdout or []:
                output += line
                # The test has failed, though its other threads may go on for long.
                if line.startswith(END_OF_PANIC):
                    return Run(False, output)
            return Run(process.wait() == 0, output)

    def run_once(
        self, command: Command, changes: dict[str, bytes], is_wanted: Callable[[Run], bool]
    ) -> Run:
        """An earlier run serves if it ended as wanted."""
        inputs = command.line, self.tree.hashes(command.sources), changes
        kept = self.home / f"runs/{short_hash(repr(inputs).encode())}.json"
        if kept.exists() and is_wanted(run := Run(**json.loads(kept.read_text()))):
            return run
        run = self.run(command, changes)
        kept.write_text(json.dumps(vars(run)))
        return run

    def verdict(self, fault: Fault) -> tuple[str, Run]:
        command, sign = fault.catcher.command, fault.catcher.sign
        if not (clean := self.run_once(command, {}, Run.passed)).passed():
            return "FAILS WITHOUT IT", clean
        faulty = fault.planted_in(self.tree.contents[fault.path].decode()).encode()
        run = self.run_once(command, {fault.path: faulty}, lambda run: run.shows(sign))
        if run.shows(sign):
            return "caught", run
        return "MISSED" if run.succeeded else "FAILS FOR ANOTHER REASON", run


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "words", nargs="*", help=f"one of {list(GROUPS)}, or part of a fault's name"
    )
    words = parser.parse_args().words or GROUPS

    def is_named(fault: Fault, word: str) -> bool:
        return fault.group == word if word in GROUPS else word in fault.what

    chosen = [fault for fault in FAULTS if any(is_named(fault, word) for word in words)]
    if not chosen:
        parser.error("no fault has such a name")
    stop_cleanly_on_signals()
    copy, caught = Copy(Tree(ROOT), ROOT / "build/mutants"), 0
    for fault in chosen:
        start = time.monotonic()
        verdict, run = copy.verdict(fault)
        print(f"{verdict}: {fault.what} ({time.monotonic() - start:.0f} s)", flush=True)
        if verdict == "caught":
            caught += 1
        else:
            print(fault.catcher.command.line, *run.output.splitlines()[-15:], sep="\n    ")
    print(f"{caught} of {len(chosen)} caught")
    return int(caught != len(chosen))


if __name__ == "__main__":
    sys.exit(main())
