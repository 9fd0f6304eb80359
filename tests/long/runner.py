"""Runs the long checks that have not passed on these sources, and records each pass."""

import argparse
import os
import re
import subprocess
import sys
import time
from pathlib import Path

from devkit import manual
from devkit.pages import checks as page
from devkit.paths import ROOT
from devkit.records import pass_of
from tests.long.checks import Check, all_checks
from tests.long.commands import started, stop_cleanly_on_signals
from tests.long.sources import Tree, short_hash

BUILD = "cargo build --release --locked && "
ITSELF = "the check itself"


def hashes_of(check: Check, tree: Tree) -> dict[str, str]:
    definition = repr((check.command.line, check.counts, check.definition))
    return {ITSELF: short_hash(definition.encode())} | tree.hashes(check.command.sources)


def vectors_hash(folder: Path) -> str:
    return short_hash(repr([path.read_text() for path in sorted(folder.glob("*.jsonl"))]).encode())


def why_due(check: Check, tree: Tree, vectors: Path | None) -> str | None:
    """None if it has passed on these sources."""
    record, now = pass_of(check.name), hashes_of(check, tree)
    if not record.path.exists():
        return "no pass is recorded"
    changed = sorted({*record.changed(now.get), *now.keys() - record.hashes().keys()})
    if vectors and check.needs_vectors and record.figures()["vectors"] != vectors_hash(vectors):
        changed.append("the vectors")
    if not changed:
        return None
    more = f" and {len(changed) - 3} more" if len(changed) > 3 else ""
    return f"changed since its pass: {', '.join(changed[:3])}{more}"


def counted(check: Check, output: str) -> dict[str, int]:
    def total(pattern: str) -> int:
        matches = re.finditer(pattern, output, re.MULTILINE)
        return sum(int(match[1]) if match.groups() else 1 for match in matches)

    return {what: total(pattern) for what, pattern in check.counts.items()}


def processor_seconds() -> float:
    return os.times().children_user + os.times().children_system


def run(check: Check, root: Path, vectors: Path | None) -> str | None:
    """Records a pass, or else says what went wrong."""
    hashes, record = hashes_of(check, Tree(root)), pass_of(check.name)
    line = BUILD * check.command.needs_limber + check.command.line
    variables = {"LIMBER": str(root / "target/release/limber"), "VECTORS": str(vectors or "")}
    start, start_of_work, output = time.monotonic(), processor_seconds(), []
    with started(line, root, variables) as process:
        for text in process.stdout or []:
            print(text, end="", flush=True)
            output.append(text)
        status = process.wait()

    counts = counted(check, "".join(output))
    if status != 0 or not next(iter(counts.values())):
        record.path.unlink(missing_ok=True)
        return f"FAILED, with status {status}" if status else "FAILED, as it tested nothing"
    if hashes_of(check, Tree(root)) != hashes:
        return "not recorded, as its sources changed while it ran"
    figures = {
        "counts": counts,
        "seconds": round(time.monotonic() - start),
        "processor_seconds": round(processor_seconds() - start_of_work),
    }
    if vectors and check.needs_vectors:
        figures["vectors"] = vectors_hash(vectors)
    record.write(hashes, figures)
    return None


def run_all(checks: list[Check], root: Path, vectors: Path | None) -> int:
    verdicts = {}
    for number, check in enumerate(checks, 1):
        print(f"\n==> {check.name} ({number} of {len(checks)})\n{check.command.line}", flush=True)
        verdicts[check.name] = run(check, root, vectors)
        manual.rewrite(page.PAGE, page.parts())
    print()
    for name, trouble in verdicts.items():
        print(f"{name:26} {trouble or 'passed'}")
    return int(any(verdicts.values()))


def is_called(check: Check, name: str) -> bool:
    return f"{check.name}.".startswith(f"{name}.")


def install_tools() -> None:
    subprocess.run([ROOT / "scripts/install", "--long"], check=True)


def main(arguments: list[str], checks: list[Check], root: Path) -> int:
    parser = argparse.ArgumentParser("scripts/test --long", description=__doc__)
    parser.add_argument("words", nargs="*", metavar="CHECK|VECTORS")
    parser.add_argument("--status", action="store_true", help="only list them")
    given = parser.parse_args(arguments)
    names = [word for word in given.words if any(is_called(check, word) for check in checks)]
    vectors = None
    for word in (word for word in given.words if word not in names):
        if vectors or not any(Path(word).glob("*.jsonl")):
            families = " ".join(dict.fromkeys(check.name.split(".")[0] for check in checks))
            parser.error(f"`{word}` is no check, nor the one folder of vectors. Checks: {families}")
        vectors = Path(word).resolve()

    chosen = [each for each in checks if not names or any(is_called(each, n) for n in names)]
    tree = Tree(root)
    due = [(check, why) for check in chosen if (why := why_due(check, tree, vectors))]
    if given.status:
        for check, why in due:
            print(f"{check.name:26} {why}")
    print(f"{len(due)} of {len(chosen)} long checks have not passed on these sources", flush=True)
    if given.status:
        return int(bool(due))

    possible = [check for check, _ in due if vectors or not check.needs_vectors]
    if len(possible) < len(due):
        print("The test vectors are left out: give their folder after --long", flush=True)
    if not possible:
        return int(bool(due and names))
    install_tools()
    return run_all(possible, root, vectors)


if __name__ == "__main__":
    stop_cleanly_on_signals()
    sys.exit(main(sys.argv[1:], all_checks(), ROOT))
