"""A ROM core in the simulated SoC: its demonstration, and the monitor's client."""

import re

import pytest

from devkit import reference
from devkit.running import run_cases
from tests.support.serial_line import LOAD, PIECE, booted_line, payloads

pytestmark = pytest.mark.long

CORE = "--core=least"
ROM = ["--program=ladder", CORE]
CASE = {"base": 3**40, "exponent": 2**31 + 5, "modulus": 2**89 - 1}


def power(case):
    return pow(case["base"], case["exponent"], case["modulus"])


def test_boot_shows_the_program_on_given_and_made_up_inputs(limber):
    printed = limber("boot", *ROM, "exponent=65537", "modulus=0x1fffffffffffffff").stdout
    [base] = re.findall(r"^base +(\w+)$", printed, re.MULTILINE)
    case = {"base": int(base, 16), "exponent": 65537, "modulus": 2**61 - 1}
    [on_model] = run_cases("ladder", [case], CORE)
    report = rf"^ladder, from ROM \.*\n  result {power(case):#x}\n  cycles {on_model.cycles}\n"
    assert re.search(report + "  check  ok$", printed, re.MULTILINE), printed
    assert "exponent" not in printed, "a secret that the user gave is not printed"


@pytest.mark.parametrize("runner", ["rtl", "soc"])
def test_run_gives_the_power_from_rom_also_after_an_error(runner):
    cases = [CASE, CASE | {"modulus": 4}, CASE]
    results = run_cases("ladder", cases, CORE, "--on", runner, "--rom")
    assert results == run_cases("ladder", cases, CORE)
    assert results[2].outputs == {"result": power(CASE)}


@pytest.mark.parametrize(
    ("program", "core"),
    [("x25519", "least"), ("ecdsa-p256-verify", "fast"), ("ed25519-sign", "swift")],
)
def test_a_built_in_program_has_all_the_memory_that_it_needs(program, core):
    case = reference.seeded_case(program, 256)
    [result] = run_cases(program, [case], "--core", core, "--on=rtl", "--rom")
    assert result.outputs == reference.expected(program, case)
    assert [result] == run_cases(program, [case], "--core", core)


def test_a_board_is_sent_no_image_and_takes_no_other(limber):
    with booted_line(*ROM) as line:
        for _ in ("after power-up", "after a reset"):
            [result] = run_cases("ladder", [CASE], "--port", line.path)
            assert result.outputs == {"result": power(CASE)}
            line.reset()
        other = limber("run", "modmul", "a=1", "b=2", "modulus=3", "--port", line.path, check=False)
        assert other.returncode == 1 and "has `ladder` in ROM" in other.stderr
        assert not any(request.startswith((LOAD, PIECE)) for request in payloads(line.sent))
