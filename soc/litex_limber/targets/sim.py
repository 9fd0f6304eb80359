"""The simulated SoC. Its pins are driven by asm/src/toolchain/harness/soc.cpp."""

from math import ceil

from litex.build.generic_platform import Pins, Subsignal
from litex.build.io import CRG
from litex.build.sim import SimPlatform
from litex.gen import LiteXModule
from litex.soc.interconnect.csr import CSRStorage
from litex.soc.interconnect.wishbone import SRAM
from migen import ClockDomain, Record

from litex_limber.noise import PseudoNoise
from litex_limber.targets.base import SPRAM_BYTES, LimberSoC
from litex_limber.targets.settings import Settings

LOOKS_IN_A_PAUSE = 256
"""The looks at an empty UART after which firmware takes the line to be silent. The harness makes
them last two seconds, which would be too many cycles to simulate."""

LONGEST_ACCESS = 1024
"""In the slower clock, and well above what the core takes. LiteX waits a million for an address
with no memory, so a stack that has run over would seem to hang the simulation."""

_IO = [
    ("sys_clk", 0, Pins(1)),
    ("core_clk", 0, Pins(1)),
    (
        "serial",
        0,
        Subsignal("source_valid", Pins(1)),
        Subsignal("source_ready", Pins(1)),
        Subsignal("source_data", Pins(8)),
        Subsignal("sink_valid", Pins(1)),
        Subsignal("sink_ready", Pins(1)),
        Subsignal("sink_data", Pins(8)),
    ),
    ("spiflash", 0, *(Subsignal(pin, Pins(1)) for pin in ("cs_n", "clk", "mosi", "miso"))),
    (
        "host",
        0,
        Subsignal("button", Pins(1)),
        Subsignal("exit", Pins(1)),
        Subsignal("status", Pins(8)),
        Subsignal("starved", Pins(1)),
        Subsignal("sys_khz", Pins(32)),
        Subsignal("core_khz", Pins(32)),
    ),
]


class _Exit(LiteXModule):
    def __init__(self, pads: Record) -> None:
        self.status = CSRStorage(8, description="A write ends the simulation with this status.")
        self.comb += [pads.exit.eq(self.status.re), pads.status.eq(self.status.storage)]


class SimSoC(LimberSoC):
    """A board's CPU and memories, with a UART of whole bytes, a reset button and a way to exit."""

    def __init__(self, settings: Settings) -> None:
        platform = SimPlatform("SIM", list(_IO))
        longest_access = LONGEST_ACCESS * ceil(settings.sys_hz / settings.core_hz)
        bus_timeout = min(settings.soc["bus_timeout"], longest_access)
        super().__init__(platform, settings, uart_name="sim", bus_timeout=bus_timeout)
        if settings.board.boots_from_flash:
            self.spram = SRAM(SPRAM_BYTES)
            self.boot_from_flash(self.spram.bus)
        else:
            self.comb += platform.request("spiflash").cs_n.eq(1)
        # Checking its own ROM would take the BIOS longer than all the rest of the boot.
        self.add_config("BIOS_NO_CRC")
        self.add_config("LOOKS_IN_A_PAUSE", LOOKS_IN_A_PAUSE)
        host = platform.request("host")
        self.crg = CRG(platform.request("sys_clk"), rst=host.button)
        self.cd_core = ClockDomain()
        self.comb += self.cd_core.clk.eq(platform.request("core_clk"))

        self.noise_source = PseudoNoise(settings.core_domain)
        self.comb += self.noise.eq(self.noise_source.noise)

        self.exit = _Exit(host)
        self.comb += host.sys_khz.eq(settings.sys_hz // 1000)
        self.comb += host.core_khz.eq(0 if settings.one_clock else settings.core_hz // 1000)
        # Tells the harness that the CPU waits for a byte, so that it can sleep until one comes.
        empty = self.uart._rxempty
        self.comb += host.starved.eq(empty.we & empty.status)
