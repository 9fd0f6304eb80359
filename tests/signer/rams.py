"""The bench's register file and digit memories, behind the bus's back."""

import ctypes
import re

from tests.signer.signer_bench import DIGIT_BITS, RAM_PARTS

REGISTER_BITS = 25


class Ram:
    """`banks` take the addresses in turn."""

    def __init__(self, core, word_bits, *banks):
        self.word_bits = word_bits
        self.banks = [list(self.parts(core.library, bank)) for bank in banks]
        assert all(self.banks), f"the core has no RAM at {banks}"

    @staticmethod
    def parts(library, bank):
        scope, words = f"TOP.Limber.core.{bank}".encode(), ctypes.c_int()
        for name in RAM_PARTS:
            if address := library.bench_ram(scope, name.encode(), ctypes.byref(words)):
                yield (ctypes.c_uint32 * words.value).from_address(address)

    def words(self):
        banks = ([word for part in bank for word in part] for bank in self.banks)
        return [word for row in zip(*banks, strict=True) for word in row]

    def flip(self, address, bit):
        row, bank = divmod(address, len(self.banks))
        part, word = divmod(row, len(self.banks[bank][0]))
        self.banks[bank][part][word] ^= 1 << bit

    def find(self, number):
        """The address of the lowest digit of each copy of the number."""
        bits = "".join(f"{word:0{self.word_bits}b}" for word in reversed(self.words()))
        ends = (copy.end() for copy in re.finditer(f"{number:b}", bits))
        return [(len(bits) - end) // self.word_bits for end in ends]


def registers(core):
    return Ram(core, REGISTER_BITS, "sequencer.blockRam")


def digit_memories(core):
    """Port A's copy of the digit memory, port B's, and the modulus memory."""
    rams = (f"datapath.memory.sharedRam{suffix}" for suffix in ["", "_2", "_1"])
    return [Ram(core, DIGIT_BITS, f"{ram}.blockRam", f"{ram}.blockRam_1") for ram in rams]


def holds(core, number):
    return any(ram.find(number) for ram in digit_memories(core))
