"""The SoCs that `limber boot` builds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Board:
    device: str
    clocks_mhz: dict[str, float]
    nextpnr: tuple[str, ...] = ("--package", "CABGA381", "--lpf", "soc.lpf")


BOARDS = {
    "ulx3s-25f": Board("ecp5-25f", {"sys": 50, "core": 140}),
    "ulx3s-85f": Board("ecp5-85f", {"sys": 50, "core": 130}),
}
