"""What `limber verilog` writes, used with none of the project's drivers or harnesses."""

import json
import random
import re
import subprocess

import pytest

from devkit.built_in import PRESETS
from tests.support.bare_host import powered_up, verilated


@pytest.fixture(scope="module")
def host(limber, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bare")
    limber("verilog", "-o", folder)
    limber("asm", "csd", "--format", "image", "-o", folder / "csd.img")
    with powered_up(verilated(folder), (folder / "csd.img").read_bytes()) as host:
        yield host


def random_case(bits):
    numbers = random.Random(bits)
    base, exponent, modulus = (numbers.getrandbits(bits) for _ in range(3))
    return {"base": base, "exponent": exponent, "modulus": modulus | 1 << bits - 1 | 1}


CASES = {
    "2048 bits": random_case(2048),
    "61 bits": random_case(61),
    "negative digits": {"base": 2**200 + 7, "exponent": 2**99 - 1, "modulus": 2**127 - 1},
    "no inverse": {"base": 3 * 2**70, "exponent": 2**99 - 1, "modulus": 3 * (2**89 - 1)},
    "zero to the zero": {"base": 0, "exponent": 0, "modulus": 7},
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_csd_gives_the_power_in_the_model_s_cycles(limber, host, case):
    values = (f"{name}={value:#x}" for name, value in case.items())
    model = json.loads(limber("run", "csd", *values, "--json").stdout)
    result, clocks = host.run(case)
    assert result == pow(case["base"], case["exponent"], case["modulus"])
    assert (hex(result), clocks) == (model["outputs"]["result"], model["cycles"])


def multiplied_widths(module):
    """The width of each operand of each `*`. One that is not a plain signal is an error."""
    code = re.sub(r"//.*|@\(\*\)|\(\*.*?\*\)", "", module)
    widths = {name: int(top) + 1 for top, name in re.findall(r"\[(\d+):0\]\s+(\w+)", code)}
    products = re.findall(r"\((\w+) \* (\w+)\)", code)
    assert len(products) == code.count("*")
    return [widths[name] for product in products for name in product]


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_stands_alone_and_multiplies_only_digits(limber, tmp_path, preset):
    limber("verilog", "--core", preset, "-o", tmp_path)
    lint = ["verilator", "--lint-only", "--top-module", "Limber", "Limber.v"]
    subprocess.run(lint, cwd=tmp_path, check=True)

    verilog = (tmp_path / "Limber.v").read_text()
    modules = dict(re.findall(r"^module (\w+)(.*?)^endmodule", verilog, re.MULTILINE | re.DOTALL))
    assert [name for name in modules if not name.startswith("Limber_")] == ["Limber"]
    widths = {width for module in modules.values() for width in multiplied_widths(module)}
    whole_digits = {PRESETS[preset]["digit_bits"]}
    others = {"karatsuba": {16, 17, 18}, "thrifty": {17, 18}, "multiplierless": set()}
    assert widths == others.get(preset, whole_digits)
