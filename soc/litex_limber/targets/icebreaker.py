"""The SoC on an iCEBreaker."""

from litex.gen import LiteXModule
from litex.soc.cores.clock import iCE40PLL
from litex.soc.cores.ram import Up5kSPRAM
from litex_boards.platforms import icebreaker
from migen import ClockDomain, If, Signal
from migen.genlib.resetsync import AsyncResetSynchronizer

from litex_limber.targets.base import SPRAM_BYTES, LimberSoC
from litex_limber.targets.settings import Settings

OSCILLATOR_HZ = 12e6


class _Clocks(LiteXModule):
    def __init__(self, platform: icebreaker.Platform, hz: int) -> None:
        self.cd_sys = ClockDomain()
        self.cd_waking = ClockDomain(reset_less=True)

        self.pll = iCE40PLL(primitive="SB_PLL40_PAD")
        self.comb += self.pll.reset.eq(~platform.request("user_btn_n"))
        self.pll.register_clkin(platform.request("clk12"), OSCILLATOR_HZ)
        self.pll.create_clkout(self.cd_sys, hz, margin=0, with_reset=False)

        # The block RAMs read as zero for some microseconds after configuration.
        clocks = Signal(11)
        self.comb += self.cd_waking.clk.eq(self.cd_sys.clk)
        self.sync.waking += If(~clocks[-1], clocks.eq(clocks + 1))
        self.specials += AsyncResetSynchronizer(self.cd_sys, ~clocks[-1] | ~self.pll.locked)


class IcebreakerSoC(LimberSoC):
    def __init__(self, settings: Settings) -> None:
        platform = icebreaker.Platform()
        self.crg = _Clocks(platform, settings.sys_hz)
        super().__init__(platform, settings)
        self.spram = Up5kSPRAM(size=SPRAM_BYTES)
        self.boot_from_flash(self.spram.bus)
