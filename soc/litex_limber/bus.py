"""Keeps a SoC's bus from making accesses to the core that nobody asked for.

Each read of `data` uses up a word of a result, and each write adds one to an input.
"""

from collections.abc import Iterator

from litex.gen import LiteXModule
from litex.soc.integration.soc import SoC
from litex.soc.interconnect import axi, wishbone
from migen import If, Module

from litex_limber.errors import BusError

WORD_BITS = 32
LEAST_TIMEOUT = 128
"""A word of `data` takes about half as many of the core's clocks."""
LEAST_PLAIN_TIMEOUT = 255
"""The same with the plain control, whose port moves a bit in each clock."""


def _within(module: Module) -> Iterator[Module]:
    for _, child in module._submodules:
        yield child
        yield from _within(child)


def _has_axi_to_wishbone(module: Module) -> bool:
    return any(isinstance(child, axi.AXILite2Wishbone) for child in _within(module))


def _widened_reads(soc: SoC) -> str | None:
    """AXI has no strobes for a read, so LiteX's converters read every word of the wide one."""
    bus = soc.bus
    narrower = f"make the bus {WORD_BITS} bits wide, with bus_data_width or --bus-data-width"
    if bus.data_width > WORD_BITS and bus.standard != "wishbone":
        return f"the {bus.standard} bus has {bus.data_width} bits; {narrower}"
    if bus.data_width > WORD_BITS and _has_axi_to_wishbone(bus):
        return f"an AXI master is on a bus of {bus.data_width} bits; {narrower}"

    converters = (axi.AXIConverter, axi.AXILiteConverter)
    masters = [child.master for child in _within(bus) if isinstance(child, converters)]
    widest = max((master.data_width for master in masters), default=0)
    if widest > bus.data_width:
        return f"an AXI master has {widest} bits; give it {WORD_BITS}, or a bus of its own"

    widest = max((port.data_width for port in getattr(soc.cpu, "periph_buses", [])), default=0)
    if widest > WORD_BITS and _has_axi_to_wishbone(soc.cpu):
        return f"the CPU reaches its peripherals by AXI of {widest} bits; choose another CPU"
    return None


def check_bus(soc: SoC, *, is_plain: bool = False) -> None:
    if cause := _widened_reads(soc):
        raise BusError(
            f"Limber's results would be wrong, as one read would use up several words: {cause}"
        )
    least = LEAST_PLAIN_TIMEOUT if is_plain else LEAST_TIMEOUT
    if soc.bus.timeout is not None and soc.bus.timeout < least:
        raise BusError(
            "the bus would make up an answer before Limber gives one; "
            f"make bus_timeout or --bus-timeout at least {least}"
        )


def check_is_uncached(soc: SoC, origin: int, size: int) -> None:
    """LiteX's own check goes by the SoC's regions, which a design can add to, or switch off."""
    spans = soc.cpu.io_regions.items()
    if spans and not any(first <= origin <= first + length - size for first, length in spans):
        listed = " or ".join(f"{first:#x} to {first + length - 1:#x}" for first, length in spans)
        raise BusError(f"the CPU may cache {origin:#x}; give Limber an origin from {listed}")


class BusCheck(Module):
    """Checks the bus again once it has all its masters."""

    def __init__(self, soc: SoC) -> None:
        self._soc = soc

    def do_finalize(self) -> None:
        check_bus(self._soc)


class WholeWords(LiteXModule):
    """The core has no `sel`, so this answers the accesses that it would take for a whole word's.

    A write to part of a word is dropped. So is a read of no byte, which a converter from a wider
    bus makes in a burst. On a bus of one word, some CPUs select no byte for any read.
    """

    def __init__(
        self, master: wishbone.Interface, slave: wishbone.Interface, *, is_converted: bool
    ) -> None:
        is_whole = master.sel == (1 << len(master.sel)) - 1
        is_dropped = master.we & ~is_whole
        if is_converted:
            is_dropped |= master.sel == 0
        self.comb += [
            master.connect(slave),
            If(
                is_dropped, slave.cyc.eq(0), slave.stb.eq(0), master.ack.eq(master.cyc & master.stb)
            ),
        ]
