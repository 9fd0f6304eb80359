"""The planted faults still have a place to go, and count only against tests that pass."""

from pathlib import Path

import pytest

from devkit.paths import ROOT
from tests.long import mutants
from tests.long.mutants import FAULTS, Fault


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.what)
def test_a_fault_changes_one_place_and_names_tests_that_exist(fault: Fault) -> None:
    source = (ROOT / fault.path).read_text()
    assert fault.planted_in(source) != source
    assert all((ROOT / word).exists() for word in fault.tests.split() if word.endswith(".py"))


@pytest.mark.parametrize(
    ("wanted", "fails", "said"),
    [
        ("rust-version", False, "1 of 1 caught"),
        ("edition", True, "0 of 1 caught"),
        ("no-such-word", True, "The unchanged code does not pass"),
    ],
)
def test_a_fault_is_caught_only_by_tests_that_pass_without_it(
    tmp_path: Path,
    monkeypatch: pytest.MonkeyPatch,
    capsys: pytest.CaptureFixture[str],
    wanted: str,
    fails: bool,
    said: str,
) -> None:
    (tmp_path / "check").write_text("grep -q $1 Cargo.toml || { echo FAILED; exit 1; }")
    fault = Fault("a key is lost", "Cargo.toml", "rust-version", "", f"sh check {wanted}")
    monkeypatch.setattr(mutants, "FAULTS", [fault])
    monkeypatch.setattr(mutants, "COPY", tmp_path)
    monkeypatch.setattr("sys.argv", ["mutants"])
    with pytest.raises(SystemExit) as end:
        mutants.main()
    assert bool(end.value.code) == fails
    assert said in capsys.readouterr().out + str(end.value.code)
