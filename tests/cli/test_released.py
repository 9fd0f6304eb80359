"""What users stored with a release still works. No file in `released/` may change."""

import json
import tomllib

import pytest

from devkit.isa import ISA
from devkit.running import run_sequence
from tests.support.images import description, sections
from tests.support.released import RELEASED, stored_cases, stored_image
from tests.support.sequences import results
from tests.support.tiers import long

FIRST, SECOND, THIRD = RELEASED / "1", RELEASED / "2", RELEASED / "3"
CORES = sorted(RELEASED.glob("*/cores/*.toml"))


@pytest.fixture
def image(tmp_path):
    """`image(path)` is a file with that sample's bytes."""

    def write(path):
        (tmp_path / "released.img").write_bytes(stored_image(path))
        return tmp_path / "released.img"

    return write


def check_cases(program, path, *options):
    cases, expected = stored_cases(path)
    assert results(run_sequence(program, cases, *options)) == expected


def changes(released, now):
    """What a later release has lost or changed. It may add keys."""
    if isinstance(released, dict):
        return [(key, fault) for key in released for fault in changes(released[key], now[key])]
    if isinstance(released, list):
        return [fault for pair in zip(released, now, strict=True) for fault in changes(*pair)]
    return [] if released == now else [(released, now)]


@pytest.mark.parametrize("runner", ["model", "rtl"])
@pytest.mark.parametrize("entry", ["power", "mixed"])
def test_a_source_and_an_image_give_their_results(limber, image, entry, runner):
    options = ["--core", FIRST / "core.toml", "--cases", FIRST / f"{entry}.jsonl", "--on", runner]
    for program in (FIRST / "program.uasm", image(FIRST / "image.txt")):
        done = limber("run", f"{program}:{entry}", *options, "--json")
        *passed, refused = map(json.loads, done.stdout.splitlines())
        assert all({"id", "outputs", "cycles"} <= case.keys() for case in passed)
        assert refused["code"] in ("too-large", "equal") and "0 refused or wrong" in done.stderr


@pytest.mark.parametrize(
    ("name", "core", "runner"),
    [
        ("2/program", "fast", "--check-secrets"),
        ("2/program", "fast", "--on=rtl"),
        ("3/program", "hybrid", "--check-secrets"),
        pytest.param("3/hardwired", THIRD / "hardwired.toml", "--on=model", id="3/hardwired"),
    ],
)
def test_so_do_those_that_use_the_optional_parts(image, name, core, runner):
    sample = RELEASED / name
    for program in (sample.with_name("program.uasm"), image(sample.with_suffix(".txt"))):
        check_cases(program, sample.with_suffix(".jsonl"), "--core", core, runner)


@pytest.mark.parametrize("core", CORES, ids=lambda path: f"{path.parts[-3]}/{path.stem}")
def test_a_core_file_and_today_s_preset_of_its_name_run_its_image(limber, image, core):
    stored, cases = image(core.with_suffix(".txt")), SECOND / "cores/program.jsonl"
    check_cases(SECOND / "cores/program.uasm", cases, "--core", core)
    check_cases(stored, cases, "--core", core)
    if core.stem != "hardwired":
        check_cases(stored, cases, "--core", core.stem)


@pytest.mark.parametrize(
    "name", ["1/image", "2/program", "2/signer", "2/cores/hardwired", "3/program"]
)
def test_an_image_is_read_whole(limber, image, tmp_path, name):
    """Written as machine code and assembled again, it has every word and all of its description."""
    stored = stored_image(RELEASED / f"{name}.txt")
    (tmp_path / "again.uasm").write_text(limber("disasm", image(RELEASED / f"{name}.txt")).stdout)
    limber("asm", tmp_path / "again.uasm", "-o", tmp_path / "again.img")
    again = (tmp_path / "again.img").read_bytes()
    assert sections(again) == sections(stored)
    assert changes(description(stored), description(again)) == []


@pytest.mark.parametrize("runner", ["--on=model", long("--on=rtl")])
def test_a_seed_gives_its_keys_in_the_stored_signer_and_in_today_s(image, runner):
    for program in (image(SECOND / "signer.txt"), "signer"):
        check_cases(program, SECOND / "signer.jsonl", "--core", SECOND / "signer.toml", runner)


def test_a_seed_gives_its_rsa_keys():
    check_cases("signer", SECOND / "signer-rsa.jsonl", "--core=max")
    check_cases("rsa-generate", SECOND / "rsa-generate.jsonl", "--core=max")


@pytest.mark.parametrize("release", [FIRST, SECOND, THIRD], ids=lambda path: path.name)
def test_the_numbers_stay(release):
    assert changes(tomllib.loads((release / "numbers.toml").read_text()), ISA) == []


def test_a_c_program_runs_on_the_driver(limber, image):
    firmware = ["--firmware", FIRST / "firmware.c", "--data", image(FIRST / "image.txt")]
    assert limber("boot", "--core", FIRST / "core.toml", *firmware, check=False).returncode == 0
