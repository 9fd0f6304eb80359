"""The speed and area that the tuned presets are held to, from the benchmark's figures.

Each budget has been met, so passing one means that something has become slower or larger.
"""

from dataclasses import dataclass

from devkit.measures import paper_rows, rsa
from devkit.records import Figures
from devkit.running import ECP5_CELLS, run_seeded

DEVICES = {"fast": "25F", "swift": "25F", "thrifty": "25F", "max": "85F"}
SIZES = [1024, 2048, 3072, 4096]
MEASURED_ALONE = ["fast", "max"]
RUNS = [
    *(("fixed-window", bits) for bits in SIZES),
    *(("rsa-crt", bits) for bits in SIZES[1:]),
    ("rsa-public", 2048),
    ("x25519", 256),
    ("p256", 256),
    ("ecdsa-p256-verify", 256),
    ("p384", 384),
    ("p521", 521),
    ("x448", 448),
]
BARE_RSA, KEPT_BARE_RSA = "rsa-crt" + rsa.NO_MASKS, "rsa-crt-kept" + rsa.NO_MASKS
RSA_CORES = ["fast", "swift", "max"]
RSA_RUNS = [
    *((BARE_RSA, bits) for bits in SIZES[1:]),
    ("rsa-crt-kept", 2048),
    (KEPT_BARE_RSA, 2048),
    ("rsa-public-kept", 2048),
]
"""On the cores that have a mask unit and written keys."""
ONLY_ON_MAX = [("fixed-window", 256), ("modexp", 1024)]
DIGIT_BITS = 18
MOST_CYCLES = {
    ("x25519", 256): {"fast": 140_000, "swift": 76_000, "max": 78_000},
    ("p256", 256): {"fast": 150_000, "swift": 88_000, "max": 88_000},
    ("ecdsa-p256-verify", 256): {"fast": 185_000, "swift": 120_000, "max": 122_000},
    ("p384", 384): {"max": 170_000},
    ("p521", 521): {"max": 385_000},
    ("x448", 448): {"max": 195_000},
    ("rsa-public", 2048): {"fast": 47_000, "swift": 40_000, "max": 17_000},
    ("rsa-public-kept", 2048): {"max": 9_500},
    (BARE_RSA, 2048): {"fast": 980_000, "swift": 665_000, "max": 204_000},
    (BARE_RSA, 3072): {"max": 750_000},
    (KEPT_BARE_RSA, 2048): {"max": 189_000},
    ("fixed-window", 256): {"max": 24_000},
    ("modexp", 1024): {"max": 172_000},
}


@dataclass(frozen=True)
class Budget:
    measure: str
    ours: float
    most: float
    unit: str
    best_other: str = ""

    @property
    def met(self) -> bool:
        return self.ours <= self.most

    def __str__(self) -> str:
        other = f"; the best other design has {self.best_other}" * bool(self.best_other)
        return f"{self.measure}: {self.ours:,g} of at most {self.most:,g} {self.unit}{other}"


def floor(bits: int) -> int:
    """Digit products in a fixed-window exponentiation by schoolbook Montgomery products."""
    digits = -(-(bits + 2) // DIGIT_BITS)
    products = min(bits + -(-bits // width) + 2**width for width in range(1, 9))
    return products * (2 * digits**2 + digits)


def run_of(figures: Figures, core: str, program: str, bits: int) -> Figures:
    [run] = (r for r in figures[core]["runs"] if (r["program"], r["bits"]) == (program, bits))
    return run


def multiplier_cycles(figures: Figures, core: str, bits: int) -> int:
    return run_of(figures, core, "fixed-window", bits)["cycles"] * figures[core]["multipliers"]


def milliseconds(figures: Figures, core: str, program: str, bits: int) -> float:
    """At the clock that the bitstream runs at, which is below what it was routed for."""
    return run_of(figures, core, program, bits)["cycles"] / figures[core]["mhz"] / 1000


def cycle_budgets(figures: Figures) -> list[Budget]:
    return [
        Budget(f"`{program}`, `{core}`", run_of(figures, core, program, bits)["cycles"], most, "")
        for (program, bits), cores in MOST_CYCLES.items()
        for core, most in cores.items()
    ] + [
        Budget(
            f"The masks of RSA-{bits}, `{core}`",
            run_of(figures, core, "rsa-crt", bits)["cycles"]
            / run_of(figures, core, BARE_RSA, bits)["cycles"],
            1.2,
            "times the cycles",
        )
        for bits in SIZES[1:]
        for core in RSA_CORES
    ]


def work_budgets(figures: Figures) -> list[Budget]:
    def work(bits: int, core: str = "fast") -> float:
        return multiplier_cycles(figures, core, bits) / 1e6

    def suzuki(bits: int) -> str:
        return f"{paper_rows.multiplier_cycles('Suzuki', bits) / 1e6:.1f} (Suzuki)"

    product = run_of(figures, "fast", "fixed-window", 2048)["cycles_per_product"]
    product *= figures["fast"]["multipliers"]
    millions = "M multiplier-cycles"
    return [
        Budget("2048-bit exponentiation, `fast`", work(2048), 75, millions, suzuki(2048)),
        Budget(
            "2048-bit exponentiation, `thrifty`", work(2048, "thrifty"), 61, millions, suzuki(2048)
        ),
        Budget("1024-bit exponentiation, `fast`", work(1024), 10.8, millions, suzuki(1024)),
        Budget(
            "2048-bit product in a chain, `fast`",
            product,
            30_000,
            "multiplier-cycles",
            "37,128 (FIOS-DSP)",
        ),
        *(
            Budget(
                f"{bits}-bit exponentiation, `{core}`",
                multiplier_cycles(figures, core, bits) / floor(bits),
                1.2,
                "times the floor",
            )
            for bits in (3072, 4096)
            for core in ("fast", "max")
        ),
    ]


def fpga_budgets(figures: Figures) -> list[Budget]:
    def time(core: str, program: str, bits: int = 2048) -> float:
        return milliseconds(figures, core, program, bits)

    plain = figures["without_signing"]["LUT4"]
    kept = time("max", KEPT_BARE_RSA)
    on_ecpix5 = kept * figures["max"]["mhz"] / figures["ecpix5"]["mhz"]

    return [
        Budget(
            "2048-bit exponentiation, `max`",
            time("max", "fixed-window"),
            5.6,
            "ms",
            "5.68 (San and At, Virtex-7)",
        ),
        Budget("RSA-2048, key kept, no masks, `max`", kept, 1.35, "ms"),
        Budget("The same on the ECPIX-5", on_ecpix5, 0.96, "ms"),
        Budget("RSA-2048 `rsa-crt`, `fast`", time("fast", "rsa-crt"), 9, "ms"),
        Budget("2048-bit exponentiation, `thrifty`", time("thrifty", "fixed-window"), 20, "ms"),
        Budget("`x25519`, `swift`", time("swift", "x25519", 256), 0.6, "ms"),
        Budget("`p256`, `swift`", time("swift", "p256", 256), 0.64, "ms"),
        Budget(
            "Area of `fast` alone, without its hash unit and written keys", plain, 6_500, "LUT4"
        ),
        Budget("Area of those two", figures["fast"]["alone"]["LUT4"] - plain, 2_000, "LUT4"),
        Budget("Area that `hybrid` adds to `fast`", figures["units"]["LUT4"], 4_500, "LUT4"),
        Budget("Area of `max` alone", figures["max"]["alone"]["LUT4"], 16_000, "LUT4"),
    ]


def runs(core: str, on: str) -> list[Figures]:
    def one(program: str, bits: int) -> Figures:
        result = vars(run_seeded(program, bits, "--core", core, ECP5_CELLS, "--on", on))
        counts = ["cycles", "setup_cycles", "products", "cycles_per_product"]
        return {"program": program, "bits": bits} | {key: result[key] for key in counts}

    def further(command: str, bits: int) -> Figures:
        cycles = rsa.cycles(command, bits, "--core", core, ECP5_CELLS, "--on", on)
        return {"program": command, "bits": bits, "cycles": cycles}

    others = RSA_RUNS * (core in RSA_CORES) + ONLY_ON_MAX * (core == "max")
    return [one(*run) for run in RUNS] + [further(*run) for run in others]
