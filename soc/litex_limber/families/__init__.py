"""What differs from one kind of FPGA to another."""

from litex_limber.families.ecp5 import Ecp5
from litex_limber.families.family import Family
from litex_limber.families.gowin import Gowin
from litex_limber.families.ice40 import Ice40
from litex_limber.families.xc7 import Xc7

FAMILIES: dict[str, type[Family]] = {
    chip: family for family in (Ecp5, Ice40, Gowin, Xc7) for chip in family.chips
}


def family_of(chip: str) -> Family:
    return FAMILIES[chip](chip)
