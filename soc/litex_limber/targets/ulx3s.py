"""The SoC on a ULX3S with the ECP5-25F."""

from litex.gen import LiteXModule
from litex.soc.cores.clock import ECP5PLL
from litex_boards.platforms import radiona_ulx3s
from migen import ClockDomain, Signal

from litex_limber.targets.base import KIB, LimberSoC

OSCILLATOR_HZ = 25_000_000
CLOCKS_HZ = {"sys": 50_000_000, "core": 120_000_000}
DEVICE = "ecp5-25f"
NEXTPNR_PART = ["--25k", "--package", "CABGA381", "--speed", "6"]
# The part's one row of multipliers, from left to right, two to a slice.
DSP_SLICES = [
    [f"X{block + place}/Y13/MULT18_{place}" for place in pair]
    for block in (4, 13, 22, 33, 42, 51, 60)
    for pair in ((0, 1), (4, 5))
]


class _Clocks(LiteXModule):
    def __init__(self, platform: radiona_ulx3s.Platform) -> None:
        self.rst = Signal()  # LiteX drives this for a reset by software
        self.cd_sys = ClockDomain()
        self.cd_core = ClockDomain()

        self.pll = ECP5PLL()
        self.comb += self.pll.reset.eq(platform.request("rst") | self.rst)
        self.pll.register_clkin(platform.request("clk25"), OSCILLATOR_HZ)
        self.pll.create_clkout(self.cd_sys, CLOCKS_HZ["sys"], margin=0)
        self.pll.create_clkout(self.cd_core, CLOCKS_HZ["core"], margin=0)


class Ulx3sSoC(LimberSoC):
    def __init__(self) -> None:
        platform = radiona_ulx3s.Platform(device="LFE5U-25F", revision="2.0")
        self.crg = _Clocks(platform)
        super().__init__(
            platform, sys_hz=CLOCKS_HZ["sys"], uart_name="serial", main_ram_bytes=32 * KIB
        )
        # Held low, this pin would let the board's ESP32 restart the FPGA.
        self.comb += platform.request("wifi_gpio0").eq(1)
