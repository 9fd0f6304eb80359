"""The runner of long checks works on quick stand-ins, and the real list leaves nothing out."""

import os
import re
import select
import subprocess

import pytest

from devkit import manual, records
from devkit.pages import checks as page
from devkit.paths import ROOT
from tests.long import runner
from tests.long.checks import Check, all_checks, family_of, python_test_files
from tests.long.commands import Command, started
from tests.long.sources import Tree, named
from tests.support.tiers import part_of

CHECKS = all_checks()


class Project:
    def __init__(self, top):
        self.top, self.checks = top, {}

    def add(self, name, line="echo 1200 cases", sources="code", **more):
        command = Command(f"echo {name} >>ran; {line}", named(sources), needs_limber=False)
        self.checks[name] = Check(name, command, {"cases": r"(\d+) cases"}, **more)

    def run(self, *arguments):
        """The exit status, and the checks that ran."""
        (self.top / "ran").write_text("")
        status = runner.main(list(arguments), list(self.checks.values()), self.top)
        return status, (self.top / "ran").read_text().split()


@pytest.fixture
def project(tmp_path, monkeypatch):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    (tmp_path / "code").mkdir()
    for name in ("code/file", "other"):
        (tmp_path / name).write_text("a line\n")
    (tmp_path / "page").write_text("<!-- checks -->\n<!-- end -->")
    monkeypatch.setattr(records, "PASSES", tmp_path / "passes")
    monkeypatch.setattr(page, "PAGE", tmp_path / "page")
    monkeypatch.setattr(runner, "install_tools", lambda: None)
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)


@pytest.mark.parametrize(
    "line", ["echo 5 cases; false", "echo 0 cases", "echo 5 cases; echo more >>other"]
)
def test_a_check_that_does_not_pass_stops_no_other_and_alone_runs_again(project, capsys, line):
    project.add("first", line, sources="other")
    project.add("second")
    assert project.run() == (1, ["first", "second"])
    assert project.run() == (1, ["first"])
    capsys.readouterr()
    assert project.run("--status") == (1, [])
    assert re.findall(r"first|second", capsys.readouterr().out) == ["first"]


@pytest.mark.parametrize(
    ("change", "counts"),
    [
        ("echo more >>code/file", True),
        ("touch code/new", True),
        ("mv code/file code/renamed", True),
        ("echo more >>other", False),
        ("sed -i 's/$/\\r/' code/file", False),
        ("echo /code/built >.gitignore; touch code/built", False),
    ],
)
def test_a_pass_lasts_until_its_own_sources_change(project, change, counts):
    project.add("only")
    assert project.run() == (0, ["only"])
    subprocess.run(change, shell=True, check=True)
    assert project.run("--status") == (int(counts), [])
    assert project.run() == (0, ["only"] * counts)


@pytest.mark.parametrize(
    "changed", [{"line": "echo 1 cases"}, {"sources": "code other"}, {"definition": "more"}]
)
def test_or_until_the_check_itself_does(project, changed):
    project.add("only")
    project.run()
    project.add("only", **changed)
    assert project.run("--status") == (1, [])


def test_a_name_chooses_a_check_or_a_family(project, capsys):
    for name in ("faults.a", "faults.b", "faults-too"):
        project.add(name)
    assert project.run("faults.b") == (0, ["faults.b"])
    assert project.run("faults") == (0, ["faults.a"])
    with pytest.raises(SystemExit, match="2"):
        project.run("fault")
    assert "`fault` is no check" in capsys.readouterr().err


def test_vectors_run_only_if_given_and_again_if_they_change(project):
    project.add("sweep", 'cat "$VECTORS"/*', needs_vectors=True)
    assert (project.run(), project.run("sweep")) == ((0, []), (1, []))
    (project.top / "my vectors").mkdir()
    for text in ("3 cases", "4 cases"):
        (project.top / "my vectors/some.jsonl").write_text(text)
        assert project.run("my vectors") == (0, ["sweep"])
        assert project.run("my vectors") == project.run("--status") == (0, [])


def test_the_callers_variables_cannot_weaken_a_check(project, monkeypatch):
    monkeypatch.setenv("LIMBER", "/an/old/one")
    monkeypatch.setenv("PROGRAMS", "1")
    project.add("only", '[ "$LIMBER$PROGRAMS" = "$PWD/target/release/limber" ] && echo 1 cases')
    assert project.run() == (0, ["only"])


def test_the_manual_counts_what_passed_and_drops_what_then_fails(project):
    project.add("faults.a")
    project.add("faults.b", "! grep -q fault other && echo 34 cases", sources="other")
    project.run()
    assert "| `faults` | 1,234 cases |" in page.PAGE.read_text()
    (project.top / "other").write_text("a fault")
    project.run()
    assert "| `faults` | 1,200 cases |" in page.PAGE.read_text()


def test_a_check_that_is_stopped_takes_its_children_with_it(tmp_path):
    os.mkfifo(tmp_path / "held")
    with started("sleep 999 >held & wait", tmp_path, {}):
        held = os.open(tmp_path / "held", os.O_RDONLY)
    assert select.select([held], [], [], 60)[0] and os.read(held, 1) == b""


def test_the_parts_of_a_check_have_each_test_once():
    tests = list(range(10))
    assert sorted(test for number in "123" for test in part_of(tests, f"{number}/3")) == tests


def test_the_real_manual_shows_the_real_record():
    assert manual.filled(page.PAGE, page.parts()) == page.PAGE.read_text()
    assert set(page.FAMILIES) <= {check.name.split(".")[0] for check in CHECKS}
    assert {path.stem for path in records.PASSES.glob("*")} <= {check.name for check in CHECKS}


def test_every_source_is_there_and_no_pass_outdates_another():
    tree = Tree(ROOT)
    sources = {source for check in CHECKS for source in runner.hashes_of(check, tree)}
    assert not sources & {"docs", "docs/contributing.md", "tests", "tests/long"}


def test_imports_and_fixtures_count_as_sources():
    [sources] = [check.command.sources for check in CHECKS if check.name == "signer.1"]
    assert named("tests/conftest.py tests/signer/signer_bench.cpp devkit/curves.py") <= sources


def test_every_long_test_is_in_a_check():
    for name in python_test_files():
        is_marked = re.search(r"mark\.long|\blong(_except)?\(", (ROOT / name).read_text())
        assert family_of(name) or not is_marked or name == "tests/long/test_runner.py", name
    lines = " ".join(check.command.line for check in CHECKS)
    for path in (ROOT / "asm").rglob("*.rs"):
        for test in re.findall(r"#\[ignore.*\nfn (\w+)", path.read_text()):
            name = test if path.stem == "main" else f"{path.stem}::{test}"
            is_default = test.endswith("on_rtl") and path.is_relative_to(ROOT / "asm/tests")
            assert is_default or f" {name} " in lines, name


def test_the_status_comes_from_any_folder(tmp_path):
    command = [ROOT / "scripts/test", "--status"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    *due, summary = done.stdout.splitlines()
    assert summary.startswith(f"{len(due)} of {len(CHECKS)} long checks")
    assert done.returncode == bool(due)


def test_the_status_needs_no_build_of_limber(monkeypatch, tmp_path):
    monkeypatch.setenv("LIMBER", str(tmp_path / "not-built"))
    command = [ROOT / "scripts/test", "--status", "power"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "long checks have not passed on these sources" in done.stdout, done.stderr
