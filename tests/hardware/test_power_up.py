"""The first run after power-up and a reset of one clock, whatever the core held before."""

import hashlib
import json

import pytest

from devkit.built_in import PRESETS
from devkit.running import ECP5_CELLS
from tests.support.bare_host import in_icarus, powered_up, verilated
from tests.support.tiers import long, long_except

PRIME = 2**61 - 1

SUMS = f"""
.input a, b, bits=61
.output result, bits=61
.modulus m, value={PRIME}
.residue x, y, s, t, mod=m
setmod m, {PRIME}
enter x, a
enter y, b
mul s, x, y
sub t, x, y
mul x, x, x
half t, t
add t, t, s
mul t, t, x
leave result, t
"""

# Each is the first to use some part of the core.
RUNS = {
    "a product": ("modmul", {"a": 5, "b": 3, "modulus": 19}, 15),
    "sums": (SUMS, {"a": 9, "b": 5}, ((9 - 5) // 2 + 9 * 5) * 9 * 9),
    "no modulus": (
        ".input a, b, bits=61\n.output result\nimul result, a, b\n",
        {"a": 7, "b": 6},
        42,
    ),
}
HASHING = (
    '.include "hashes/sha256.uasm"\n.input a, bits=8\n.output result\n'
    "sha256.start\nsha256.absorb_number a, 1\nsha256.finish result\n",
    {"a": 7},
    int.from_bytes(hashlib.sha256(b"\7").digest()),
)
REVERSING = (".input a, bits=16\n.output result\nreverse result, a, 2\n", {"a": 0x102}, 0x201)


def check_first_runs(limber, folder, options, commands):
    # A hash is slow in Icarus, so it is left to the presets of the long tier.
    hashes = options[0] in ("--core=swift", "--core=max")
    for program, case, expected in [*RUNS.values(), *[HASHING, REVERSING] * hashes]:
        if "\n" in program:
            (folder / "own.uasm").write_text(program)
            program = folder / "own.uasm"
        limber("asm", program, *options, "--format=image", "-o", folder / "image")
        values = (f"{name}={value}" for name, value in case.items())
        cycles = json.loads(limber("run", program, *options, *values, "--json").stdout)["cycles"]
        for command in commands:
            with powered_up(command, (folder / "image").read_bytes()) as host:
                assert host.run(case) == (expected, cycles), command


@pytest.mark.parametrize(
    "core",
    [
        *long_except(PRESETS, "fast", "tiny"),
        long(f"swift {ECP5_CELLS}"),
        *(
            long(f"{core} --set=vault=false")
            for core in ["fast", "compact", "systolic", "multiplierless"]
        ),
    ],
)
def test_no_unknown_value_reaches_a_result(limber, tmp_path, core):
    options = f"--core={core}".split()
    limber("verilog", *options, "-o", tmp_path)
    check_first_runs(limber, tmp_path, options, [in_icarus(tmp_path)])


@pytest.mark.long
@pytest.mark.parametrize("core", PRESETS)
def test_a_random_state_changes_nothing(limber, tmp_path, core):
    limber("verilog", "--core", core, "-o", tmp_path)
    command = verilated(tmp_path)
    check_first_runs(
        limber, tmp_path, [f"--core={core}"], [[*command, str(seed)] for seed in range(1, 21)]
    )
