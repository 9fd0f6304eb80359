"""What `limber verilog` writes, used with none of the project's drivers or harnesses."""

import json
import random
import re
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

from tests.support.built_in import PRESETS
from tests.support.images import ISA


class Host:
    """Loads an image and moves operands by the register map alone."""

    def __init__(self, bench, image):
        self.bench = bench
        words = iter(struct.unpack(f"<{len(image) // 4}I", image))
        header = {name: next(words) for name in ISA["header"]}

        while self.access("read", "status") >> ISA["layouts"]["status"]["busy"]["at"] & 1:
            pass
        self.access("write", "load_address", 0)
        self.stream("load_data", words, header["program_words"])
        self.access("write", "load_address", 1 << ISA["layouts"]["load_address"]["control"]["at"])
        self.stream("load_data", words, 2 * header["control_words"])
        if header["constant_bits"]:
            self.put(ISA["constants"]["constants_slot"], header["constant_bits"], words)
        self.access("write", "interrupt", 1)

        [entry] = json.loads(image[-4 - 4 * header["description_words"] : -4])["entries"]
        self.slots = {each["name"]: each["slot"] for each in entry["inputs"] + entry["outputs"]}

    def access(self, command, register, data=0):
        print(command, ISA["registers"][register]["at"], data, file=self.bench.stdin, flush=True)
        return int(self.bench.stdout.readline())

    def stream(self, register, words, count):
        for _ in range(count):
            self.access("write", register, next(words))

    def put(self, slot, bits, words):
        self.access("write", "select", slot)
        self.access("write", "size", bits)
        self.stream("data", words, -(-bits // 32))

    def run(self, case):
        """The result, and the clocks that the bench counted."""
        for name, value in case.items():
            bits = value.bit_length()
            self.put(self.slots[name], bits, (value >> at & 2**32 - 1 for at in range(0, bits, 32)))
        clocks = self.access("time", "start", 0)
        self.access("write", "select", self.slots["result"])
        places = range(0, self.access("read", "size"), 32)
        result = sum(self.access("read", "data") << at for at in places)
        assert self.access("read", "error") == self.access("read", "refused") == 0
        return result, clocks


@pytest.fixture(scope="module")
def host(limber, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bare")
    limber("verilog", "-o", folder)
    limber("asm", "csd", "--format", "image", "-o", folder / "csd.img")
    shutil.copy(Path(__file__).with_name("bare_bench.cpp"), folder)
    build = ["verilator", "--cc", "--exe", "--build", "-j", "2", "--top-module", "Limber"]
    subprocess.run([*build, "Limber.v", "bare_bench.cpp"], cwd=folder, check=True)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(folder / "obj_dir" / "VLimber", **pipes) as bench:
        yield Host(bench, (folder / "csd.img").read_bytes())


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
    assert widths == {"karatsuba": {16, 17, 18}, "multiplierless": set()}.get(preset, whole_digits)
