"""A host that shares no code with the driver, on the Verilog that `limber verilog` writes."""

import shutil
import struct
import subprocess
from contextlib import contextmanager

from devkit.isa import ISA
from devkit.paths import ROOT
from tests.support import verilator
from tests.support.images import slots_of

BENCHES = ROOT / "tests/hardware"


class Host:
    """Loads an image and moves operands by the register map alone."""

    def __init__(self, bench, image):
        self.bench, self.slots = bench, slots_of(image)
        self.wait()

    def wait(self):
        while self.access("read", "status") >> ISA["layouts"]["status"]["busy"]["at"] & 1:
            pass

    def load(self, image):
        words = iter(struct.unpack(f"<{len(image) // 4}I", image))
        header = {name: next(words) for name in ISA["header"]}
        self.access("write", "load_address", 0)
        self.stream("load_data", words, header["program_words"])
        self.access("write", "load_address", 1 << ISA["layouts"]["load_address"]["control"]["at"])
        self.stream("load_data", words, 2 * header["control_words"])
        if header["constant_bits"]:
            self.put(ISA["constants"]["constants_slot"], header["constant_bits"], words)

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

    def give(self, case):
        for name, value in case.items():
            bits = value.bit_length()
            self.put(self.slots[name], bits, (value >> at & 2**32 - 1 for at in range(0, bits, 32)))

    def run(self, case, entry=0, output="result"):
        """The result, and the clocks that the bench counted."""
        self.give(case)
        self.access("write", "interrupt", 1)
        clocks = self.access("time", "start", entry)
        self.access("write", "select", self.slots[output])
        places = range(0, self.access("read", "size"), 32)
        result = sum(self.access("read", "data") << at for at in places)
        assert self.access("read", "error") == self.access("read", "refused") == 0
        return result, clocks


def verilated(folder):
    """The command that simulates the folder's core, with a random state at power-up."""
    shutil.copy(BENCHES / "bare_bench.cpp", folder)
    build = [*verilator.BUILD, "--top-module", "Limber"]
    options = ["--x-assign", "unique", "--x-initial", "unique"]
    subprocess.run([*build, *options, "Limber.v", "bare_bench.cpp"], cwd=folder, check=True)
    return [folder / "obj_dir" / "VLimber"]


def in_icarus(folder):
    """The same with four states, where all that has not been written is unknown."""
    sources = [BENCHES / "bare_bench.v", "Limber.v", *(ROOT / "hw/sim").glob("*.v")]
    subprocess.run(["iverilog", "-g2012", "-sbench", "-obench", *sources], cwd=folder, check=True)
    return ["vvp", "-n", folder / "bench"]


@contextmanager
def powered_up(command, image, is_in_rom=False):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as bench:
        host = Host(bench, image)
        if not is_in_rom:
            host.load(image)
        yield host
