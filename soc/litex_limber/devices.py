"""FPGAs, and what a synthesized design uses of them."""

from collections import Counter
from dataclasses import dataclass


@dataclass(frozen=True)
class Resource:
    name: str
    capacity: int
    costs: dict[str, int]
    """Units taken by each cell whose type starts with the key."""

    def used(self, cells: Counter[str]) -> int:
        return sum(
            cost * count
            for prefix, cost in self.costs.items()
            for cell, count in cells.items()
            if cell.startswith(prefix)
        )


@dataclass(frozen=True)
class Device:
    synth_command: str
    resources: tuple[Resource, ...]

    def table(self, cells: Counter[str]) -> str:
        return "".join(
            f"{resource.name:<12}{resource.used(cells):>6} of {resource.capacity}\n"
            for resource in self.resources
        )

    def exceeded(self, cells: Counter[str]) -> list[str]:
        return [each.name for each in self.resources if each.used(cells) > each.capacity]


def _ecp5(luts: int, multipliers: int, block_rams: int) -> Device:
    return Device(
        "synth_ecp5",
        (
            # Carry chains and distributed RAM take LUTs too; nextpnr counts them this way.
            Resource("LUT4", luts, {"LUT4": 1, "CCU2C": 2, "TRELLIS_DPR16X4": 6}),
            Resource("flip-flops", luts, {"TRELLIS_FF": 1}),
            Resource("MULT18X18D", multipliers, {"MULT18X18D": 1}),
            Resource("DP16KD", block_rams, {"DP16KD": 1, "PDPW16KD": 1}),
        ),
    )


DEVICES = {
    "ecp5-25f": _ecp5(24288, 28, 56),
    "ecp5-45f": _ecp5(43848, 72, 108),
    "ecp5-85f": _ecp5(83640, 156, 208),
    "ice40-up5k": Device(
        "synth_ice40 -dsp",
        (
            Resource("LUT4", 5280, {"SB_LUT4": 1}),
            Resource("flip-flops", 5280, {"SB_DFF": 1}),
            Resource("SB_MAC16", 8, {"SB_MAC16": 1}),
            Resource("EBR", 30, {"SB_RAM40_4K": 1}),
        ),
    ),
}
