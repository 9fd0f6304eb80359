"""What the simulated SoC and the boards share."""

from litex.build.generic_platform import GenericPlatform
from litex.soc.integration.soc_core import SoCCore

from litex_limber.core import add_limber

KIB = 1024


class LimberSoC(SoCCore):
    """VexRiscv and Limber in on-chip memory. The BIOS starts the firmware in main RAM.

    A subclass provides the clock domains `sys` and `core`.
    """

    def __init__(
        self, platform: GenericPlatform, *, sys_hz: int, uart_name: str, main_ram_bytes: int
    ) -> None:
        super().__init__(
            platform,
            clk_freq=sys_hz,
            cpu_type="vexriscv",
            # It leaves every multiplier, and most block RAMs, to the core.
            cpu_variant="lite",
            uart_name=uart_name,
            integrated_rom_size=32 * KIB,  # LiteX trims this to the BIOS
            integrated_sram_size=4 * KIB,
            integrated_main_ram_size=main_ram_bytes,
            # Makes LiteX write an .init file, which `limber` replaces with the firmware.
            integrated_main_ram_init=[0] * (main_ram_bytes // 4 - 1),
        )
        self.add_constant("ROM_BOOT_ADDRESS", self.mem_map["main_ram"])
        self.add_config("BIOS_NO_DELAYS")
        # The same sources then give the same bitstream, and so the same timing.
        self.add_config("BIOS_NO_BUILD_TIME")
        add_limber(self, verilog="Limber.v", clock_domain="core")
