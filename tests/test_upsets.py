"""Aborts, resets and flipped bits, on a core behind its clock crossing.

Set LIMBER_THOROUGH=1 to abort at every cycle, and to try many more resets and flips.
"""

import os
import re
import subprocess

import pytest
from litex.build.generic_platform import Pins
from litex.build.sim import SimPlatform
from litex.gen import LiteXModule
from migen import ClockDomain

import reference
from conftest import ROOT
from litex_limber import Limber

THOROUGH = bool(os.environ.get("LIMBER_THOROUGH"))
STRIDES = {"abort": 1 if THOROUGH else 41} | dict.fromkeys(
    ["bus-reset", "core-reset"], 29 if THOROUGH else 401
)
KEYS = "stages=2 digit_bits=8 delay=0 max_bits=64 memory_digits=512 modulus_digits=128"
CASE = reference.seeded_case("rsa-crt", 64, 0)
PINS = dict.fromkeys(["sys_clk", "sys_rst", "core_clk", "core_rst", "cyc", "we", "ack"], 1)
PINS |= {"adr": 10, "dat_w": 32, "dat_r": 32}


def write_top(path):
    platform = SimPlatform("SIM", [(name, 0, Pins(width)) for name, width in PINS.items()])
    pins, top = {name: platform.request(name) for name in PINS}, LiteXModule()
    top.cd_sys, top.cd_core = ClockDomain("sys"), ClockDomain("core")
    top.limber = Limber(clock_domain="core")
    for domain in (top.cd_sys, top.cd_core):
        domain.clk, domain.rst = pins[f"{domain.name}_clk"], pins[f"{domain.name}_rst"]
    bus = top.limber.bus
    top.comb += [getattr(bus, name).eq(pins[name]) for name in ("cyc", "we", "adr", "dat_w")]
    top.comb += [bus.stb.eq(bus.cyc), pins["ack"].eq(bus.ack), pins["dat_r"].eq(bus.dat_r)]
    fragment = top.get_fragment()
    platform.finalize(fragment)
    path.write_text(platform.get_verilog(fragment, name="top").main_source)


def halves(limber, core):
    """From the first to the last step of the two exponentiations, in thousandths of the run."""
    values = [f"{name}={value}" for name, value in CASE.items()]
    trace = limber("run", "rsa-crt", *values, *core, "--trace").stdout
    cycles = int(re.search(r"cycles = (\d+)", trace)[1])
    marks = (re.search(rf"(\d+) .* {line}", trace) for line in ["enter table_q", "setmod mod_n"])
    return [1000 * int(mark[1]) // cycles for mark in marks]


def check_s_own(limber, core):
    """The registers that point at the check's own numbers and the output: no part of a half."""
    listing = limber("asm", "rsa-crt", *core, "--format=listing").stdout
    lines = [r"run product\S* r(\d+), r\d+, r(\d+) .* mul signature, signature, check"]
    lines += [r"leave output, signature(?:.*\n)+?.*run copy, r(\d+)"]
    lines += [r"run residue_difference, r(\d+),.* eq good"]
    return [number for line in lines for number in re.search(line, listing).groups()]


@pytest.fixture(scope="module", params=["false", "true"], ids=["plain", "vault"])
def upsets(request, limber, tmp_path_factory):
    folder = tmp_path_factory.mktemp("upsets")
    core = [f"--set={key}" for key in [*KEYS.split(), f"vault={request.param}"]]
    limber("verilog", *core, "-o", folder)
    write_top(folder / "top.v")

    numbers = CASE | {"signature": reference.expected("rsa-crt", CASE)["output"]}
    lines = [
        f"const uint8_t {name.upper()}[] = {{{str(list(value.to_bytes(8)))[1:-1]}}};"
        for name, value in numbers.items()
    ]
    parts = ", ".join(f"{{{name}, 8}}" for name in ["N", "E", "P", "Q", "DP", "DQ", "QINV"])
    lines.append(f"const limber_rsa_key KEY = {{{parts}}};")
    lines.append(
        "const int HALVES_FROM = {}, HALVES_TO = {}, USED_WORDS = 256;".format(
            *halves(limber, core)
        )
    )
    lines.append(f"const int CHECK_S_OWN[] = {{{', '.join(check_s_own(limber, core))}}};")
    (folder / "rsa_case.h").write_text("\n".join(lines) + "\n")
    (folder / "public.vlt").write_text(
        '`verilator_config\npublic_flat_rw -module "*BlockRam*" -var "_zz_1"\n'
    )

    command = [
        "verilator",
        "--cc",
        "--exe",
        "--build",
        "-Wno-fatal",
        "-Wno-lint",
        "-O3",
        "--no-timing",
    ]
    command += ["--prefix", "Vtop", "--top-module", "top", "-CFLAGS", f"-std=c++17 -I{folder}"]
    command += ["-MAKEFLAGS", "OPT_FAST=-O2", "public.vlt", "top.v", "Limber.v"]
    command += ["limber.c", "limber_crypto.c", ROOT / "tests/upset_bench.cpp"]
    subprocess.run(command, cwd=folder, check=True)

    def run(*arguments):
        done = subprocess.run(
            [folder / "obj_dir/Vtop", *map(str, arguments)], capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        print(request.param, *arguments, done.stdout)
        return map(int, done.stdout.split())

    return run


@pytest.mark.parametrize("upset", ["abort", "bus-reset", "core-reset"])
def test_the_next_operation_is_right(upsets, upset):
    made, spoilt = upsets(upset, STRIDES[upset])
    assert made > 100 and spoilt > made / 4


def test_a_flipped_bit_never_releases_a_wrong_signature(upsets):
    made, refused = upsets("flip", 5000 if THOROUGH else 300)
    assert refused > made / 20
