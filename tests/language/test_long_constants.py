"""Constants of more bits than one slot takes."""

import subprocess

import pytest

from devkit.paths import BINARY
from devkit.running import run_cases
from tests.support.images import header
from tests.support.long_constants import SOURCE, TOTAL, summing

CASES = [{"kept": 5, "addend": addend} for addend in (2, 3, 4)]
RESULTS = [{"sum": TOTAL + 7}, None, {"sum": TOTAL + 9}]


@pytest.fixture
def source(tmp_path):
    (tmp_path / "long.uasm").write_text(SOURCE)
    return tmp_path / "long.uasm"


@pytest.mark.parametrize("on", ["model", "rtl", pytest.param("soc", marks=pytest.mark.long)])
@pytest.mark.parametrize(
    "keys", [(), ("kept=5", "--sequence", "--lock")], ids=["discarded", "locked"]
)
def test_they_outlast_each_run_and_the_wipe_after_a_failed_one(source, on, keys):
    cases = [{"addend": case["addend"]} if keys else case for case in CASES]
    assert [result.outputs for result in run_cases(source, cases, "--on", on, *keys)] == RESULTS


@pytest.mark.parametrize("digit_bits", [17, 64])
def test_any_digits_take_them(source, digit_bits):
    text, total = summing(120)
    source.write_text(text)
    core = [f"--set=digit_bits={digit_bits}", "--set=memory_digits=16384", "--set=max_bits=2048"]
    [result] = run_cases(source, CASES[:1], "--core=compact", "--set=program_words=2048", *core)
    assert result.outputs == {"sum": total + 7}


def test_their_disassembly_gives_the_same_image(limber, source, tmp_path):
    limber("asm", source, "-o", tmp_path / "first.img")
    limber("disasm", tmp_path / "first.img", "-o", tmp_path / "machine.uasm")
    limber("asm", tmp_path / "machine.uasm", "-o", tmp_path / "second.img")
    image = (tmp_path / "first.img").read_bytes()
    assert header(image, "constant_bits") > 65535
    assert image == (tmp_path / "second.img").read_bytes()
    assert ".control" not in (tmp_path / "machine.uasm").read_text()


@pytest.mark.parametrize(
    ("more", "options", "lacking"),
    [
        ("", ["--set=memory_digits=4096"], "digits of memory"),
        (
            "".join(f".output o{i}, bits=1\nmov o{i}, 0\n" for i in range(13)),
            [],
            "bits of constants",
        ),
    ],
    ids=["memory", "slots"],
)
def test_too_many_are_refused_by_what_they_lack(source, more, options, lacking):
    source.write_text(SOURCE + more)
    done = subprocess.run([BINARY, "check", source, *options], capture_output=True, text=True)
    assert done.returncode != 0 and lacking in done.stderr
