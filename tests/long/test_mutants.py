"""The planted faults still have a place to go, and count only if a test fails because of them."""

import re
import subprocess

import pytest

from devkit.paths import ROOT
from tests.long.commands import Command
from tests.long.mutants import FAULTS, Catcher, Fault
from tests.long.planting import Copy
from tests.long.sources import Tree, is_in, named

PANICS = "echo \"thread 't' panicked at t.rs:1:1:\"; echo the key is lost; exit 101"


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.what)
def test_a_fault_changes_one_place_and_names_a_test_that_exists(fault):
    source, command = (ROOT / fault.path).read_text(), fault.catcher.command
    assert fault.planted_in(source) != source
    assert any(is_in(fault.path, each) for each in command.sources)
    for file, test in re.findall(r"(\S+\.py)::(\w+)", command.line):
        assert f"def {test}(" in (ROOT / file).read_text()
    for target, test in re.findall(r"--test (\w+) -- --exact (?:\w+::)*(\w+)", command.line):
        files = (ROOT / "asm/tests" / target).glob("*.rs")
        assert any(f"fn {test}(" in file.read_text() for file in files)


@pytest.fixture
def judged(tmp_path):
    """The verdict on a test that runs one command without the fault, and another with it."""
    checkout = tmp_path / "checkout"
    subprocess.run(["git", "init", "-q", checkout], check=True)
    (checkout / "code").write_text("right")

    def verdict(clean, faulty):
        line = f"echo >>{tmp_path}/runs; if grep -q right code; then {clean}; else {faulty}; fi"
        catcher = Catcher(Command(line, named("code"), needs_limber=False), "key is lost")
        copy = Copy(Tree(checkout), tmp_path / "home")
        return copy.verdict(Fault("a key is lost", "code", "right", "wrong", catcher))[0]

    return verdict


@pytest.mark.parametrize(
    ("faulty", "verdict"),
    [
        (PANICS, "caught"),
        (
            PANICS.replace("exit 101", "echo 'note: run with `RUST_BACKTRACE=1`'; sleep 999"),
            "caught",
        ),
        ("echo E the key is lost; echo FAILED test; exit 1", "caught"),
        ("echo 1 passed", "MISSED"),
        (PANICS.replace("the key is lost", "mill failed"), "FAILS FOR ANOTHER REASON"),
        ("echo error: the key is lost does not compile; exit 101", "FAILS FOR ANOTHER REASON"),
        ("echo E the key is lost; echo ERROR fixture; exit 1", "FAILS FOR ANOTHER REASON"),
        ("echo assert key is lost; echo E no; echo FAILED t; exit 1", "FAILS FOR ANOTHER REASON"),
    ],
)
def test_a_fault_is_caught_only_by_a_failure_with_its_sign(judged, faulty, verdict):
    assert judged("echo 1 passed", faulty) == verdict


@pytest.mark.parametrize("clean", [PANICS, "echo 0 passed"])
def test_its_test_must_run_and_pass_without_it(judged, clean):
    assert judged(clean, PANICS) == "FAILS WITHOUT IT"


def test_a_caught_fault_is_tried_again_only_on_other_sources(judged, tmp_path):
    def runs_so_far():
        assert judged("echo 1 passed", PANICS) == "caught"
        return len((tmp_path / "runs").read_text())

    (tmp_path / "checkout/moved").write_text("")
    assert runs_so_far() == runs_so_far() == 2
    (tmp_path / "checkout/moved").unlink()
    (tmp_path / "checkout/code").write_text("still right")
    assert runs_so_far() == 4
    assert not (tmp_path / "home/copy/moved").exists()
