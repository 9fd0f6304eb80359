"""Reads a serial flash chip. LiteSPI does much more, and does not fit an UP5K beside the core."""

from litex.gen import LiteXModule
from litex.soc.interconnect import wishbone
from migen import C, Cat, If, Record, Signal

FLASH_BYTES = 1 << 20
READ_COMMAND = 3


class FlashReader(LiteXModule):
    """Each access sends the command and an address, and takes a word: 64 bits of two clocks.

    It uses one data line, so the chip's quad mode does not matter.
    """

    def __init__(self, pads: Record) -> None:
        self.bus = bus = wishbone.Interface(data_width=32, address_width=32, addressing="word")
        word_bits = (FLASH_BYTES // 4 - 1).bit_length()
        request = Cat(C(0, 2), bus.adr[:word_bits], C(0, 22 - word_bits), C(READ_COMMAND, 8))
        bits, clocks, idle = Signal(32, reset_less=True), Signal(7), Signal(reset=1)

        self.sync += [
            bus.ack.eq(0),
            If(idle, bits.eq(request), idle.eq(~(bus.cyc & bus.stb) | bus.ack)).Else(
                clocks.eq(clocks + 1),
                If(clocks[0], bits.eq(Cat(pads.miso, bits))),
                If(clocks == 127, idle.eq(1), bus.ack.eq(1)),
            ),
        ]
        self.comb += [
            pads.cs_n.eq(idle),
            pads.clk.eq(clocks[0]),
            pads.mosi.eq(bits[-1]),
            bus.dat_r.eq(Cat(bits[24:], bits[16:24], bits[8:16], bits[:8])),
            *(getattr(pads, pin).eq(1) for pin in ("wp", "hold") if hasattr(pads, pin)),
        ]
