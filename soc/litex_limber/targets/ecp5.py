"""The SoC on the ULX3S, the ECPIX-5 and the Colorlight i5."""

from litex.build.generic_platform import GenericPlatform
from litex.gen import LiteXModule
from litex.soc.cores.clock import ECP5PLL
from litex_boards.platforms import colorlight_i5, lambdaconcept_ecpix5, radiona_ulx3s
from migen import ClockDomain, Signal

from litex_limber.targets.base import LimberSoC
from litex_limber.targets.settings import Settings


class _Clocks(LiteXModule):
    def __init__(self, platform: GenericPlatform, settings: Settings, button: Signal) -> None:
        self.rst = Signal()  # LiteX drives this for a reset by software
        self.cd_sys = ClockDomain()

        self.pll = ECP5PLL()
        self.comb += self.pll.reset.eq(button | self.rst)
        oscillator = platform.request(platform.default_clk_name)
        self.pll.register_clkin(oscillator, round(1e9 / platform.default_clk_period))
        self.pll.create_clkout(self.cd_sys, settings.sys_hz, margin=0)
        if not settings.one_clock:
            self.cd_core = ClockDomain()
            self.pll.create_clkout(self.cd_core, settings.core_hz, margin=0)


class Ulx3sSoC(LimberSoC):
    def __init__(self, settings: Settings) -> None:
        device = settings.board.device.upper().replace("ECP5", "LFE5U")
        platform = radiona_ulx3s.Platform(device=device, revision=settings.revision or "2.0")
        self.crg = _Clocks(platform, settings, platform.request("rst"))
        super().__init__(platform, settings)
        # Held low, this pin would let the board's ESP32 restart the FPGA.
        self.comb += platform.request("wifi_gpio0").eq(1)


class Ecpix5SoC(LimberSoC):
    def __init__(self, settings: Settings) -> None:
        platform = lambdaconcept_ecpix5.Platform(device="85F")
        self.crg = _Clocks(platform, settings, ~platform.request("rst_n"))
        super().__init__(platform, settings)


class ColorlightSoC(LimberSoC):
    def __init__(self, settings: Settings) -> None:
        platform = colorlight_i5.Platform()
        self.crg = _Clocks(platform, settings, ~platform.request("cpu_reset_n"))
        super().__init__(platform, settings)
