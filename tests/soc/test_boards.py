"""Each board's SoC in simulation, users' own firmware, and the flags of `limber boot`."""

import json
import re
import subprocess

import pytest

from devkit.boards import BOARDS
from devkit.measures import speedup
from devkit.paths import ROOT
from devkit.records import measured
from tests.support.tiers import long

WITHOUT_BIOS = ["--board icebreaker", "--board tang-nano-20k"]


@pytest.mark.long
@pytest.mark.parametrize(("board", "core"), [*BOARDS.items(), ("--board icebreaker", "least")])
def test_a_board_boots_in_simulation(limber, board, core):
    choice = [] if core == BOARDS[board] else ["--core", core]
    text = limber("boot", *board.split(), *choice, "--sim").stdout
    assert ("VexRiscv" in text) == (board not in WITHOUT_BIOS)
    operands = dict(re.findall(r"^(base|exponent|modulus) +(\w+)$", text, re.MULTILINE))
    base, exponent, modulus = (int(operands[name], 16) for name in ("base", "exponent", "modulus"))
    runs = re.findall(r"^  result (\w+)\n  cycles (\d+)\n  check  ok$", text, re.MULTILINE)
    assert [int(result, 16) for result, _ in runs] == [pow(base, exponent, modulus)] * 3

    # Only that board's core takes these cycles.
    values = [f"{name}={value}" for name, value in operands.items()]
    on_model = json.loads(limber("run", "ladder", *values, "--core", core, "--json").stdout)
    assert int(runs[0][1]) == on_model["cycles"]


@pytest.mark.parametrize(
    ("options", "scheme"),
    [
        ("", "LMS"),
        long("--core hybrid", "ML-DSA-44"),
        long("--scheme rsa", "RSA-3072"),
        long("--board icebreaker --sim", "RSA-3072"),
    ],
)
def test_secure_boot_starts_only_the_signed_payload(limber, options, scheme):
    command = [ROOT / "examples/secure-boot/run", *options.split()]
    done = subprocess.run(command, capture_output=True, text=True, input="")
    assert done.returncode == 0, done.stderr
    signed, changed = done.stdout.split("== With one byte changed")
    assert f"{scheme} took" in signed and f"{scheme} took" in changed
    assert "Verified: starting the payload\nHello from the signed payload\n" in signed
    assert "Refused" in changed and "ello from" not in changed


@pytest.mark.long
def test_swift_boots_on_a_25f_without_the_bios(limber):
    text = limber("boot", "--board=ulx3s", "--core=swift", "--sim").stdout
    assert "Liftoff!" not in text and text.count("check  ok") == 3


@pytest.mark.long
def test_moving_the_image_and_numbers_is_a_small_part_of_rsa(limber):
    timing = speedup.on_core("fast")
    assert timing.core_cycles == measured("speedup")["fast"]["core_cycles"]
    assert 0 < timing.moving < 0.068


@pytest.mark.long
def test_with_the_key_kept_it_is_a_small_part_on_max_too(limber):
    assert 0 < speedup.with_key_kept("max").moving <= 0.08


@pytest.mark.parametrize(("status", "expected"), [(0, 0), (3, 1), (256, 1)])
def test_firmware_gets_its_data_and_gives_its_status(limber, tmp_path, status, expected):
    source, data = tmp_path / "-o main.c", tmp_path / "data"
    source.write_text(
        '#include "limber_soc.h"\n'
        f"int main(void) {{ print_hex(soc_workspace, soc_data_length); return {status}; }}"
    )
    data.write_bytes(bytes([1, 2, 3, 4, 5]))
    done = limber("boot", "--firmware", source, "--data", data, check=False)
    assert done.stdout.endswith("0x102030405")
    assert done.returncode == expected


@pytest.mark.parametrize(("body", "named"), [("return mistake;", "mistake"), ("", "return")])
def test_the_compiler_s_complaint_is_shown(limber, tmp_path, body, named):
    (tmp_path / "main.c").write_text(f"int main(void) {{ {body} }}")
    done = limber("boot", "--firmware", tmp_path / "main.c", check=False)
    assert done.returncode == 1
    assert "main.c:1" in done.stderr and named in done.stderr


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("--board breadboard", "colorlight-i5"),
        ("--board ecpix5 --device 25F", "85F"),
        ("--device 25F", "--board"),
        ("--board ecpix5 --revision r09", "r03"),
        ("--load", "bitstream"),
        ("--board ulx3s --console", "--sim"),
        ("--no-such-flag 3 --core tiny", "--no-such-flag 3"),
        ("--sys-clk-freq 50", "hertz"),
        ("--cpu-variant nonsense", "nonsense"),
        ("--board iCEBreaker --core-clk-freq=48e6", "one clock"),
    ],
)
def test_a_wrong_call_names_its_cause(limber, options, named):
    done = limber("boot", *options.split(), check=False)
    assert done.returncode == 2
    assert named in done.stderr and "Traceback" not in done.stderr
