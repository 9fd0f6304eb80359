"""The SoCs that `limber boot` builds."""

from dataclasses import dataclass, field

KIB = 1024

VEXRISCV: dict[str, object] = {
    "cpu_type": "vexriscv",
    "integrated_rom_size": 32 * KIB,  # LiteX trims this to the BIOS
    "integrated_sram_size": 4 * KIB,
    "integrated_main_ram_size": 32 * KIB,
    # With no date in them, the same sources give the same bitstream, and so the same timing.
    "no_ident_version": True,
}

SERV: dict[str, object] = {
    "cpu_type": "serv",
    "integrated_rom_size": 0,
    "integrated_sram_size": 0,
    "no_ident_version": True,
    "no_timer": True,
    "no_ctrl": True,
    "bus_timeout": 255,
    # SERV takes about 50 clocks an instruction, and would lose bytes that came faster.
    "uart_baudrate": 19200,
}


@dataclass(frozen=True)
class Board:
    device: str
    package: str
    sys_mhz: float
    core_mhz: float
    defaults: dict[str, object] = field(default_factory=VEXRISCV.copy)
    """Of LiteX's flags."""
    boots_from_flash: bool = False


BOARDS = {
    "sim": Board("", "", 1, 2, VEXRISCV | {"integrated_main_ram_size": 512 * KIB}),
    "ulx3s-25f": Board("ecp5-25f", "CABGA381", 50, 140),
    "ulx3s-85f": Board("ecp5-85f", "CABGA381", 50, 130),
    "ecpix5-85f": Board("ecp5-um5g-85f", "CABGA554", 50, 160),
    "colorlight-i5-25f": Board("ecp5-25f", "CABGA381", 50, 140),
    "icebreaker-up5k": Board("ice40-up5k", "sg48", 24, 24, SERV, boots_from_flash=True),
}
