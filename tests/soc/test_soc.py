"""The simulated SoC: from the LiteX BIOS, through the firmware and the UART, to the core."""

import json
import random
import re

import pytest


def run_cases(limber, tmp_path, cases, *options):
    path = tmp_path / "cases.jsonl"
    lines = (json.dumps({name: hex(value) for name, value in case.items()}) for case in cases)
    path.write_text("\n".join(lines))
    done = limber("run", "ladder", "--cases", path, "--json", *options, check=False)
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(results) == len(cases), done.stderr
    return results


def random_case(bits):
    numbers, top = random.Random(bits), 1 << bits - 1
    base, exponent, modulus = (numbers.getrandbits(bits) for _ in range(3))
    return {"base": base, "exponent": exponent | top, "modulus": modulus | top | 1}


def power(case):
    return hex(pow(case["base"], case["exponent"], case["modulus"]))


def test_a_2048_bit_ladder_gives_the_power_in_the_model_s_cycles(limber, tmp_path):
    case = random_case(2048)
    [on_soc] = run_cases(limber, tmp_path, [case], "--on", "soc")
    [on_model] = run_cases(limber, tmp_path, [case], "--on", "model")
    assert on_soc["outputs"] == {"result": power(case)}
    assert on_soc["cycles"] == on_model["cycles"]


@pytest.mark.parametrize("runner", ["rtl", "soc"])
def test_the_case_after_a_refused_one_still_runs(limber, tmp_path, runner):
    good = random_case(64)
    [on_model] = run_cases(limber, tmp_path, [good])
    refused = {
        "even-modulus": good | {"modulus": 10},
        "zero-modulus": good | {"modulus": 0},
        "too-long": good | {"modulus": 2**4096 + 1},
        "cycle-limit": random_case(512),
    }
    cases = [case for bad in refused.values() for case in (bad, good)]
    limit = on_model["cycles"]
    results = run_cases(limber, tmp_path, cases, "--on", runner, "--max-cycles", limit)
    assert [result.get("code") for result in results[::2]] == list(refused)
    for result in results[1::2]:
        assert (result["outputs"], result["cycles"]) == ({"result": power(good)}, limit)


def test_boot_runs_three_programs_after_the_bios(limber):
    bios, firmware = limber("boot").stdout.split("Liftoff!")
    assert "VexRiscv" in bios
    operands = re.findall(r"^(base|exponent|modulus) +(\w+)$", firmware, re.MULTILINE)
    case = {name: int(value, 16) for name, value in operands}
    assert case["modulus"].bit_length() == case["exponent"].bit_length() == 2048

    report = r"^(\S+), 2048 bits \.*\n  result (\w+)\n  cycles (\d+)\n  check  ok$"
    runs = re.findall(report, firmware, re.MULTILINE)
    assert [program for program, _, _ in runs] == ["ladder", "sliding-window", "csd"]
    values = [f"{name}={value}" for name, value in operands]
    sizes = [argument for name in case for argument in ("--bits", f"{name}=2048")]
    for program, result, cycles in runs:
        assert result == power(case)
        on_model = json.loads(limber("run", program, *values, *sizes, "--json").stdout)
        assert int(cycles) == on_model["cycles"]
