"""Aborts, resets and flipped bits, on a core behind its clock crossing.

The long tier tries every cycle, every engine and many more flips.
"""

import re
import subprocess
from functools import cache

import pytest
from litex.build.generic_platform import Pins
from litex.build.sim import SimPlatform
from litex.gen import LiteXModule
from migen import ClockDomain

from devkit import reference
from devkit.paths import ROOT
from litex_limber import Limber
from tests.support import verilator
from tests.support.images import slots_of
from tests.support.tiers import long

KEYS = "digit_bits=8 max_bits=64 memory_digits=512 modulus_digits=128 written_keys=true"
SERIAL = "stages=2 delay=0"
CORES = {"vault": SERIAL, "plain": f"{SERIAL} vault=false", "bare": f"{SERIAL} mask_unit=false"}
CORES |= {name: f"stages=1 quotient=direct engine={name}" for name in ["systolic", "csd"]}
PRODUCT = """
.input key factor, bits=8
.input a, bits=8
.output result, bits=16
.small length
    imul result, a, factor
    len length, a
    require length, "zero", "a is zero"
"""
KEEPING = """
.key first, second, bits=24
.entry put
  .input a, b, bits=24
    keep first, a, size(a)
    keep second, b, size(b)
.end
.entry get
  .output x, y, bits=24
    mov x, first
    mov y, second
.end
"""
CASE = reference.seeded_case("rsa-crt", 64, 0)
# A small input is the harder one: it passes a check modulo either prime alone.
SIGNINGS = [CASE | {"input": 2}, CASE]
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


def listed(values):
    return f"{{{', '.join(map(str, values))}}}"


def signing(limber, core, case):
    """With the cycles of the halves' first step, of the first step after them, and of the run."""
    values = [f"{name}={value}" for name, value in case.items()]
    trace = limber("run", "rsa-crt", *values, *core, "--trace", "--allow-variable-time").stdout
    steps = [r"(\d+) .* setmod", r"(\d+) .* (?:repoint|imul output, lift)", r"cycles = (\d+)"]
    cycles = [re.search(step, trace)[1] for step in steps]
    numbers = [case["input"], reference.expected("rsa-crt", case)["output"]]
    return listed([*(listed(number.to_bytes(8)) for number in numbers), *cycles])


def image_and_slots(limber, core, path, text):
    path.write_text(text)
    limber("asm", path, *core, "--allow-variable-time", "-o", path.with_suffix(".img"))
    image, prefix = path.with_suffix(".img").read_bytes(), path.stem.upper()
    return [
        f"const uint32_t {prefix}_IMAGE[] = {listed(memoryview(image).cast('I'))};",
        *(f"const uint32_t {prefix}_{name.upper()} = {n};" for name, n in slots_of(image).items()),
    ]


def write_cases(limber, core, folder):
    parts = [CASE[name] for name in ["n", "e", "p", "q", "dp", "dq", "qinv"]]
    parts = [part.to_bytes((part.bit_length() + 7) // 8) for part in parts]
    key = [listed([f"PARTS[{i}]", len(part)]) for i, part in enumerate(parts)]
    lines = [
        "#pragma once",
        *image_and_slots(limber, core, folder / "product.uasm", PRODUCT),
        *image_and_slots(limber, core, folder / "keeping.uasm", KEEPING),
        f"const uint8_t PARTS[][8] = {listed(map(listed, parts))};",
        f"const limber_rsa_key KEY = {listed(key)};",
        "struct Signing { uint8_t input[8], signature[8]; uint64_t halves_from, halves_to, end; };",
        f"const Signing SIGNINGS[] = {listed(signing(limber, core, case) for case in SIGNINGS)};",
        "const int USED_DIGITS = 256;",
    ]
    (folder / "cases.h").write_text("\n".join(lines) + "\n")


def build(limber, keys, folder):
    core = [f"--set={key}" for key in f"{KEYS} {keys}".split()]
    limber("verilog", *core, "-o", folder)
    write_top(folder / "top.v")
    write_cases(limber, core, folder)
    (folder / "public.vlt").write_text(
        '`verilator_config\npublic_flat_rw -module "*BlockRam*" -var "_zz_1"\n'
    )
    command = [*verilator.BUILD, "-Wno-fatal", "-Wno-lint", "--no-timing"]
    command += ["--prefix", "Vtop", "--top-module", "top", "-CFLAGS", "-std=c++17 -I.."]
    command += ["public.vlt", "top.v", "Limber.v"]
    command += ["limber.c", "limber_crypto.c", ROOT / "tests/hardware/upsets/main.cpp"]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return folder / "obj_dir/Vtop"


@pytest.fixture(scope="module")
def upsets(limber, tmp_path_factory):
    program = cache(lambda core: build(limber, CORES[core], tmp_path_factory.mktemp(core)))

    def run(core, *arguments):
        done = subprocess.run([program(core), *map(str, arguments)], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        print(core, *arguments, done.stdout)
        return map(int, done.stdout.split())

    return run


# With the cycles from one upset to the next: at wide steps, and at close ones.
STEPS = {
    ("abort", "product"): (5, 1),
    ("abort", "cube"): (41, 1),
    ("bus-reset", "product"): (101, 1),
    ("core-reset", "product"): (37, 1),
    ("bus-reset", "cube"): (1009, 101),
    ("core-reset", "cube"): (1009, 101),
}


@pytest.mark.parametrize(("upset", "operation"), STEPS)
@pytest.mark.parametrize(
    ("core", "steps"),
    [
        ("vault", "wide"),
        long("vault", "close"),
        long("plain", "close"),
        long("systolic", "wide"),
        long("csd", "wide"),
    ],
)
def test_the_next_operation_is_right(upsets, core, steps, upset, operation):
    wide, close = STEPS[upset, operation]
    made, spoilt = upsets(core, upset, operation, wide if steps == "wide" else close)
    assert made > 100 and spoilt > made / 4


def test_a_reset_of_the_core_alone_spoils_no_read(upsets):
    made, _ = upsets("vault", "core-reset", "reading", 1)
    assert made > 100


@pytest.mark.parametrize(("upset", "wide"), [("abort", 5), ("bus-reset", 37), ("core-reset", 37)])
@pytest.mark.parametrize(
    ("core", "steps"), [("vault", "wide"), long("vault", "close"), long("plain", "close")]
)
def test_no_key_is_left_half_written(upsets, core, steps, upset, wide):
    made, lost = upsets(core, upset, "keeping", wide if steps == "wide" else 1)
    assert made > 100 and lost > made / 2
    assert upset != "abort" or lost < made, "no abort came after the run's end"


@pytest.mark.parametrize(
    ("core", "flips", "signing", "count"),
    [
        ("vault", "random-flips", 0, 300),
        *(long("vault", "random-flips", signing, 5000) for signing in range(len(SIGNINGS))),
        *(long(core, "register-flips", 0, 1) for core in ["vault", "bare"]),
        *(long("vault", "register-flips", signing, 3) for signing in range(len(SIGNINGS))),
        long("bare", "register-flips", 0, 3),
    ],
)
def test_a_flipped_bit_never_releases_a_wrong_signature(upsets, core, flips, signing, count):
    made, refused = upsets(core, flips, signing, count)
    assert made >= 300 and refused > made / 200
