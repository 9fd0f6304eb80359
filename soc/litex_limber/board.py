"""A row of `soc/boards.toml`, as far as building its SoC needs it."""

from dataclasses import dataclass, field

KIB = 1024

FIRMWARE_IN_FLASH = 128 * KIB
"""The first erase block after the bitstream, on a board that boots from flash."""


@dataclass(frozen=True)
class Board:
    sys_mhz: float
    core_mhz: float
    chip: str = ""
    package: str = ""
    speed_grade: int = 6
    platform: str = ""
    extensions: list[str] = field(default_factory=list)
    button: str | None = None
    button_low: str | None = None
    high_pins: list[str] = field(default_factory=list)
    boots_from_flash: bool = False
    litex: dict[str, object] = field(default_factory=dict)
