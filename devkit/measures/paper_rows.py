"""The rows of the five papers' tables, and the core and program that stand for each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Design:
    preset: str
    changes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return " ".join([self.preset, *self.changes])

    @property
    def options(self) -> list[str]:
        return [f"--core={self.preset}", *(f"--set={change}" for change in self.changes)]


@dataclass(frozen=True)
class Row:
    design: Design
    program: str
    bits: int
    cycles: int | None = None
    """The paper's, for an exponentiation."""
    product_cycles: int | None = None
    multipliers: int | None = None
    slices: int | None = None


def _compact(digit_bits: int, control: str, bits: int, multipliers: int, slices: int) -> Row:
    changes = [f"digit_bits={digit_bits}"] * (digit_bits != 16) + [f"control={control}"] * (
        control != "ram"
    )
    digits = bits // digit_bits
    pair = digits * (digits + 1) + 2
    return Row(
        Design("compact", tuple(changes)),
        "ladder",
        bits,
        bits * pair,
        pair // 2,
        multipliers,
        slices,
    )


def _karatsuba(
    digit_bits: int, bits: int, ms: float, mhz: int, multipliers: int, slices: int
) -> Row:
    changes = ("digit_bits=32",) if digit_bits == 32 else ()
    cycles = round(ms * mhz * 1000)
    return Row(Design("karatsuba", changes), "binary-rtl", bits, cycles, None, multipliers, slices)


def _array(design: Design, bits: int, product: int, multipliers: int, slices: int) -> Row:
    return Row(design, "binary-ltr", bits, None, product, multipliers, slices)


SYSTOLIC, MULTIPLEXED = Design("systolic"), Design("multiplexed")
SCHOOLBOOK = Design("karatsuba", ("multiplier=schoolbook",))

PAPERS = {
    "Rodriguez-Flores": [
        _compact(16, "ram", 1024, 8, 84),
        _compact(16, "ram", 2048, 8, 105),
        _compact(16, "ram", 4096, 8, 95),
        _compact(32, "ram", 1024, 22, 213),
        _compact(64, "ram", 1024, 66, 607),
        _compact(16, "hardwired", 1024, 8, 104),
    ],
    "San and At": [
        _karatsuba(32, 512, 0.54, 283, 26, 801),
        _karatsuba(32, 1024, 2.33, 485, 26, 1060),
        _karatsuba(32, 2048, 21.03, 413, 26, 1092),
        _karatsuba(64, 1024, 1.52, 201, 54, 3046),
        _karatsuba(64, 2048, 5.68, 399, 54, 3558),
        Row(SCHOOLBOOK, "binary-rtl", 1024),
    ],
    "Suzuki": [
        Row(Design("orup"), "sliding-window", bits, round(ms * 400_000), None, 17, 3937)
        for bits, ms in [(512, 0.261), (1024, 1.71), (1536, 5.45), (2048, 12.6)]
    ],
    "Perin": [
        _array(SYSTOLIC, 512, 192, 68, 3205),
        _array(SYSTOLIC, 1024, 384, 130, 6642),
        _array(MULTIPLEXED, 512, 256, 32, 2078),
        _array(MULTIPLEXED, 1024, 512, 64, 4876),
    ],
    "Rezai": [
        Row(Design("multiplierless"), "binary-rtl", 1024, round(1.31 * 419_000), 534, 0, 6757),
        Row(Design("multiplierless"), "binary-ltr", 1024, round(0.88 * 419_000), 239, 0, 12683),
    ],
}
ROWS = [row for rows in PAPERS.values() for row in rows]
DESIGNS = list(dict.fromkeys(row.design for row in ROWS))


def multiplier_cycles(paper: str, bits: int) -> int:
    """The least that one of the paper's designs takes for an exponentiation."""
    rows = (row for row in PAPERS[paper] if row.bits == bits)
    return min(row.cycles * row.multipliers for row in rows if row.cycles and row.multipliers)
