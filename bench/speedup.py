"""Times RSA-2048 with CRT in the simulated SoC: on the core, and by BearSSL on the same CPU.

Rewrites the figures in docs/tls.md. It needs BearSSL's source: `apt source bearssl`.
"""

import argparse
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench import headlines
from bench.records import measured, record
from tests.support import manual, reference
from tests.support.paths import BINARY, DOCS
from tests.support.running import ECP5_CELLS

PAGE = DOCS / "tls.md"
TIMED = ["fast", "max"]
CORES = [[f"--core={core}", ECP5_CELLS] for core in TIMED]
SOURCES = Path(__file__).resolve().parent / "rsa_firmware"

# A one-cycle multiplier, caches for code and data, and one clock for all.
SOC = ["--cpu-variant=standard", "--core-clk-freq=1e6", "--integrated-sram-size=8192"]

# i62 needs a 64-bit CPU.
VARIANTS = ["i15", "i31", "i32"]


@dataclass(frozen=True)
class Timing:
    clocks: int
    core_cycles: int

    @property
    def moving(self) -> float:
        """The share of the time in which the core does not run."""
        return 1 - self.core_cycles / self.clocks


def timed(files: list[Path], *options: str) -> Timing:
    case = reference.seeded_case("rsa-crt", 2048, 0)
    numbers = (case[name] for name in ["n", "e", "p", "q", "dp", "dq", "qinv"])
    strings = [number.to_bytes((number.bit_length() + 7) // 8) for number in numbers]
    strings.append(case["input"].to_bytes(256))
    with tempfile.NamedTemporaryFile() as data:
        data.write(b"".join(len(string).to_bytes(2) + string for string in strings))
        data.flush()
        firmware = ["--data", data.name, "--firmware", *SOURCES.glob("rsa.[ch]"), *files]
        command = [BINARY, "boot", *SOC, *options, *firmware]
        text = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    printed = dict(re.findall(r"^(clocks|cycles|output) (\w+)$", text, re.MULTILINE))
    assert int(printed["output"], 16) == reference.expected("rsa-crt", case)["output"]
    return Timing(int(printed["clocks"]), int(printed["cycles"]))


def on_core(core: str) -> Timing:
    return timed([SOURCES / "on_core.c"], "--core", core, ECP5_CELLS)


def on_cpu(bearssl: Path, variant: str) -> Timing:
    patterns = ["inc/*.h", "src/*.h", f"src/int/{variant}_*.c", f"src/rsa/rsa_{variant}_priv.c"]
    files = {path for pattern in patterns for path in bearssl.glob(pattern)}
    files |= {bearssl / "src/int/i32_div32.c", bearssl / "src/codec/ccopy.c", SOURCES / "on_cpu.c"}
    with tempfile.TemporaryDirectory() as folder:
        choice = Path(folder, "variant.c")
        choice.write_text(
            f'#include "bearssl.h"\nconst br_rsa_private variant = br_rsa_{variant}_private;\n'
        )
        # The core stands idle, and the smallest is the quickest to simulate.
        return timed([*sorted(files), choice], "--core=tiny")


def parts(figures: dict[str, dict[str, int]]) -> dict[str, str]:
    timings = {name: Timing(**timing) for name, timing in figures.items()}
    best = min(timings[variant].clocks for variant in VARIANTS)
    rows = [[f"BearSSL 0.6, `{name}`", timings[name].clocks, "", ""] for name in VARIANTS]
    for name in TIMED:
        timing = timings[name]
        rows.append([f"`{name}`", timing.clocks, f"{timing.moving:.1%}", best // timing.clocks])
    heads = ["RSA-2048 with CRT", "Clocks", "Moving the image and numbers", "Times faster"]
    return {"speedup": manual.table(heads, rows)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "bearssl",
        type=Path,
        nargs="?",
        help="the folder that holds inc/ and src/; without it, the CPU's figures stay",
    )
    bearssl = parser.parse_args().bearssl
    timings = {
        variant: on_cpu(bearssl, variant) if bearssl else Timing(**measured("speedup")[variant])
        for variant in VARIANTS
    }
    timings |= {core: on_core(core) for core in TIMED}
    figures = {name: vars(timing) for name, timing in timings.items()}
    record("speedup", figures, CORES)
    manual.rewrite(PAGE, parts(figures))
    headlines.rewrite()


if __name__ == "__main__":
    main()
