"""The SoC on a ULX3S."""

from litex.gen import LiteXModule
from litex.soc.cores.clock import ECP5PLL
from litex_boards.platforms import radiona_ulx3s
from migen import ClockDomain, Signal

from litex_limber.targets import Board
from litex_limber.targets.base import KIB, LimberSoC

OSCILLATOR_HZ = 25_000_000


class _Clocks(LiteXModule):
    def __init__(self, platform: radiona_ulx3s.Platform, board: Board) -> None:
        self.rst = Signal()  # LiteX drives this for a reset by software
        self.cd_sys = ClockDomain()
        self.cd_core = ClockDomain()

        self.pll = ECP5PLL()
        self.comb += self.pll.reset.eq(platform.request("rst") | self.rst)
        self.pll.register_clkin(platform.request("clk25"), OSCILLATOR_HZ)
        self.pll.create_clkout(self.cd_sys, board.clocks_mhz["sys"] * 1e6, margin=0)
        self.pll.create_clkout(self.cd_core, board.clocks_mhz["core"] * 1e6, margin=0)


class Ulx3sSoC(LimberSoC):
    def __init__(self, board: Board) -> None:
        device = board.device.upper().replace("ECP5", "LFE5U")
        platform = radiona_ulx3s.Platform(device=device, revision="2.0")
        self.crg = _Clocks(platform, board)
        sys_hz = round(board.clocks_mhz["sys"] * 1e6)
        super().__init__(platform, sys_hz=sys_hz, uart_name="serial", main_ram_bytes=32 * KIB)
        # Held low, this pin would let the board's ESP32 restart the FPGA.
        self.comb += platform.request("wifi_gpio0").eq(1)
