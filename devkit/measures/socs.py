"""The SoCs whose bitstreams are measured, and how the placer's seeds judge a clock."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from devkit.boards import BOARDS, ROWS

SEEDS = [1, 2, 3]
MAJORITY = len(SEEDS) // 2 + 1
PRIMITIVES = {"ecp5": "ecp5", "gw2a": "gowin", "ice40": "none"}


def is_decided(met: Iterable[bool]) -> bool:
    """Whether enough seeds agree that the rest cannot change the verdict."""
    return MAJORITY in Counter(met).values()


@dataclass(frozen=True)
class Build:
    board: str
    core: str

    @property
    def flags(self) -> list[str]:
        """With the core's clock given too, `boot` does not lower it."""
        row = ROWS[self.board]
        clock = "sys" if row["sys_mhz"] == row["core_mhz"] else "core"
        return [
            *self.board.split(),
            f"--core={self.core}",
            f"--{clock}-clk-freq={row['core_mhz']}e6",
        ]

    @property
    def verilog(self) -> list[str]:
        """The options of `limber verilog` that give its core."""
        family = ROWS[self.board]["chip"].split("-")[0]
        return [f"--core={self.core}", f"--set=primitives={PRIMITIVES[family]}"]


BUILDS = {board: Build(board, core) for board, core in BOARDS.items()}
BUILDS["--board icebreaker --core least"] = Build("--board icebreaker", "least")
