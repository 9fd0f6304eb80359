"""A host that shares no code with the driver, on the Verilog that `limber verilog` writes."""

import json
import shutil
import struct
import subprocess
from contextlib import contextmanager

from devkit.isa import ISA
from devkit.paths import ROOT

BENCHES = ROOT / "tests/hardware"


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


def verilated(folder):
    """The command that simulates the folder's core, with a random state at power-up."""
    shutil.copy(BENCHES / "bare_bench.cpp", folder)
    build = ["verilator", "--cc", "--exe", "--build", "-j", "2", "--top-module", "Limber"]
    options = ["--x-assign", "unique", "--x-initial", "unique"]
    subprocess.run([*build, *options, "Limber.v", "bare_bench.cpp"], cwd=folder, check=True)
    return [folder / "obj_dir" / "VLimber"]


def in_icarus(folder):
    """The same with four states, where all that has not been written is unknown."""
    sources = [BENCHES / "bare_bench.v", "Limber.v", *(ROOT / "hw/sim").glob("*.v")]
    subprocess.run(["iverilog", "-g2012", "-sbench", "-obench", *sources], cwd=folder, check=True)
    return ["vvp", "-n", folder / "bench"]


@contextmanager
def powered_up(command, image):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as bench:
        yield Host(bench, image)
