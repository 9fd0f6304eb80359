"""A host on the Wishbone port of a core's netlist, which follows docs/host.md."""

import json
import struct
from collections.abc import Iterable

from devkit.isa import ISA
from tests.netlist.circuit import Circuit
from tests.support.images import header as header_word

PATIENCE = 2_000_000
BUSY = 1 << ISA["layouts"]["status"]["busy"]["at"]
CONTROL_STORE = 1 << ISA["layouts"]["load_address"]["control"]["at"]


class Host:
    """The clock has a period of 1, so the circuit's time counts cycles."""

    def __init__(self, core: Circuit) -> None:
        self.core = core
        core.oscillate("clk", 1)
        self.reset()

    def reset(self) -> None:
        self.core["reset"] = 1
        self.core.run_to(self.core.now + 1)
        self.core["reset"] = 0

    def clocks_until(self, port: str) -> int:
        start = self.core.now
        assert self.core.wait_for(port, 1, start + PATIENCE), "the core does not answer"
        self.core.run_to(-(-self.core.now // 1))
        return int(self.core.now - start)

    def access(self, register: str, writing: bool) -> int:
        core = self.core
        core["wb_adr"], core["wb_we"] = ISA["registers"][register]["at"], writing
        core["wb_cyc"] = core["wb_stb"] = 1
        self.clocks_until("wb_ack")
        answer = core["wb_dat_r"]
        core.run_to(core.now + 1)
        core["wb_cyc"] = core["wb_stb"] = 0
        return answer

    def read(self, register: str) -> int:
        return self.access(register, writing=False)

    def write(self, register: str, *words: int) -> None:
        for word in words:
            self.core["wb_dat_w"] = word
            self.access(register, writing=True)

    def wait(self) -> None:
        end = self.core.now + PATIENCE
        while self.read("status") & BUSY:
            assert self.core.now < end, "the core stays busy"
            self.core.run_to(self.core.now + 100)

    def put(self, slot: int, bits: int, words: Iterable[int]) -> None:
        self.write("select", slot)
        self.write("size", bits)
        self.write("data", *(word for _, word in zip(range(0, bits, 32), words, strict=False)))

    def get(self, slot: int) -> int:
        self.write("select", slot)
        return sum(self.read("data") << at for at in range(0, self.read("size"), 32))

    def describe(self, image: bytes) -> None:
        """Learns the slots, and waits for the core. That is all that a ROM core needs."""
        length = 4 * header_word(image, "description_words")
        [self.entry] = json.loads(image[-4 - length : -4])["entries"]
        self.wait()

    def load(self, image: bytes) -> None:
        words = iter(struct.unpack(f"<{len(image) // 4}I", image))
        header = {name: next(words) for name in ISA["header"]}
        program = [next(words) for _ in range(header["program_words"])]

        self.describe(image)
        self.write("load_address", CONTROL_STORE)
        self.wait()
        self.write("load_data", *(next(words) for _ in range(2 * header["control_words"])))
        self.write("load_address", 0)
        self.write("load_data", *program)
        if header["constant_bits"]:
            self.put(ISA["constants"]["constants_slot"], header["constant_bits"], words)

    def run(self, case: dict[str, int | bytes]) -> tuple[dict[str, int], int]:
        """The outputs as numbers, and the clocks from the start's answer to the interrupt."""
        sizes: dict[str, int] = {}
        for operand in self.entry["inputs"]:
            name, rule = operand["name"], operand["size"]
            if isinstance(value := case[name], bytes):
                value, sizes[name] = int.from_bytes(value), 8 * len(value)
            elif rule == "own":
                sizes[name] = value.bit_length()
            else:
                sizes[name] = rule.get("bits") or sizes[rule["like"]]
            words = (value >> at & 2**32 - 1 for at in range(0, sizes[name], 32))
            self.put(operand["slot"], sizes[name], words)
        self.write("interrupt", 1)
        assert self.read("refused") == 0
        self.write("start", 0)
        clocks = self.clocks_until("irq")
        return {each["name"]: self.get(each["slot"]) for each in self.entry["outputs"]}, clocks
