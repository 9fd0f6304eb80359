"""What users stored with a release still works. No file in `released/` may change."""

import json
import tomllib

import pytest

from devkit.isa import ISA
from devkit.paths import ROOT

RELEASES = sorted((ROOT / "tests/released").glob("[0-9]*"))
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


@pytest.fixture
def image(release, tmp_path):
    path = tmp_path / "released.img"
    path.write_bytes(bytes.fromhex((release / "image.txt").read_text()))
    return path


@pytest.mark.parametrize("runner", ["model", "rtl"])
@pytest.mark.parametrize("entry", ["power", "mixed"])
def test_a_source_and_an_image_give_their_results(limber, release, image, entry, runner):
    options = [
        "--core",
        release / "core.toml",
        "--cases",
        release / f"{entry}.jsonl",
        "--on",
        runner,
    ]
    for program in (release / "program.uasm", image):
        done = limber("run", f"{program}:{entry}", *options, "--json")
        *passed, refused = map(json.loads, done.stdout.splitlines())
        assert all({"id", "outputs", "cycles"} <= case.keys() for case in passed)
        assert refused["code"] in ("too-large", "equal") and "0 refused or wrong" in done.stderr


def test_the_numbers_stay(release):
    def check(released, now):
        if not isinstance(released, dict):
            return [] if released == now else [(released, now)]
        return [(key, fault) for key in released for fault in check(released[key], now[key])]

    assert check(tomllib.loads((release / "numbers.toml").read_text()), ISA) == []


def test_a_c_program_runs_on_the_driver(limber, release, image):
    firmware = ["--firmware", release / "firmware.c", "--data", image]
    assert limber("boot", "--core", release / "core.toml", *firmware, check=False).returncode == 0
