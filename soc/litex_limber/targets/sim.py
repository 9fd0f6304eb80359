"""The simulated SoC. Its pins are driven by asm/src/toolchain/harness/soc.cpp."""

from litex.build.generic_platform import Pins, Subsignal
from litex.build.io import CRG
from litex.build.sim import SimPlatform
from litex.gen import LiteXModule
from litex.soc.interconnect.csr import CSRStorage
from migen import ClockDomain, Record

from litex_limber.targets.base import KIB, LimberSoC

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
    (
        "host",
        0,
        Subsignal("exit", Pins(1)),
        Subsignal("status", Pins(8)),
        Subsignal("starved", Pins(1)),
    ),
]


class _Exit(LiteXModule):
    def __init__(self, pads: Record) -> None:
        self.status = CSRStorage(8, description="A write ends the simulation with this status.")
        self.comb += [pads.exit.eq(self.status.re), pads.status.eq(self.status.storage)]


class SimSoC(LimberSoC):
    """As on the boards, but with RAM for the largest image, and a way to exit."""

    def __init__(self) -> None:
        platform = SimPlatform("SIM", list(_IO))
        super().__init__(platform, sys_hz=1_000_000, uart_name="sim", main_ram_bytes=512 * KIB)
        # Checking its own ROM would take the BIOS longer than all the rest of the boot.
        self.add_config("BIOS_NO_CRC")
        self.crg = CRG(platform.request("sys_clk"))
        self.cd_core = ClockDomain()
        self.comb += self.cd_core.clk.eq(platform.request("core_clk"))

        host = platform.request("host")
        self.exit = _Exit(host)
        # Tells the harness that the CPU waits for a byte, so that it can sleep until one comes.
        empty = self.uart._rxempty
        self.comb += host.starved.eq(empty.we & empty.status)
