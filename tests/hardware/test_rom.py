"""ROM cores under Icarus, where whatever the ROM does not hold starts as unknown."""

import json
import re
import struct
import subprocess
import zlib
from contextlib import contextmanager

import pytest

from devkit.isa import ISA
from devkit.running import ECP5_CELLS
from tests.support import long_constants
from tests.support.bare_host import in_icarus, powered_up
from tests.support.images import control_word, header
from tests.support.tiers import long

PRIME, FACTOR = 2**61 - 1, 0x1234_5678_9ABC_DEF
SCALE = f"""
.const  FACTOR = 1
.input  key offset, bits=61
.input  a, bits=61
.output result, bits=61
.modulus m, value={PRIME}
.residue x, y, z, mod=m
        setmod  m, {PRIME}
        enter   x, a
        enter   y, FACTOR
        enter   z, offset
        mul     x, x, y
        add     z, z, y
        add     x, x, z
        leave   result, x
"""
CASE = {"offset": 5, "a": 3**30}
SCALED = (3**30 * FACTOR + 5 + FACTOR) % PRIME
DEFINE = f"-DFACTOR={FACTOR}"

# Its key lies below its constant, and it gives that key away.
CODE = f"""
.key    code, bits=64
.entry choose
  .input  secret new, bits=64, like=64
        keep    code, new, 64
.end
.entry show
  .input  addend, bits=64
  .output result, bits=66
        iadd    result, code, addend
        iadd    result, result, {FACTOR}
.end
"""
WIPE, LOCK = (1 << ISA["layouts"]["vault"][name]["at"] for name in ("wipe", "lock"))
CONSTANTS = ISA["constants"]["constants_slot"]


def error(name):
    return ISA["errors"][name]["code"]


def refusal(host, register, data):
    host.access("write", register, data)
    reason = host.access("read", "refused")
    host.access("write", "refused", 0)
    host.wait()
    return reason


def failure(host, entry=0):
    assert refusal(host, "start", entry) == 0
    return host.access("read", "error") & 0xFFFF


def reset(host):
    host.access("reset", "magic")
    host.wait()


@contextmanager
def rom_core(limber, program, *options):
    """A host that has loaded nothing, and the image that `limber asm` writes for its core."""
    folder = program.parent
    limber("verilog", "--program", program, *options, "-o", folder)
    limber("asm", program, *options, "-o", folder / "image")
    image = (folder / "image").read_bytes()
    assert (folder / "limber_rom.img").read_bytes() == image
    with powered_up(in_icarus(folder), image, is_in_rom=True) as host:
        yield host, image


@pytest.mark.parametrize(
    "core",
    [
        "least",
        f"fast {ECP5_CELLS}",
        long("tiny"),
        long(f"least {ECP5_CELLS}"),
        long("fast --set=primitives=gowin"),
        long("compact --set=control=hardwired"),
        long(f"karatsuba {ECP5_CELLS}"),
        long("systolic"),
    ],
)
def test_it_runs_from_power_up_and_after_whatever_clears_a_core(limber, source, core):
    program, options = source(SCALE), [DEFINE, *f"--core={core}".split()]
    values = (f"{name}={value}" for name, value in CASE.items())
    cycles = json.loads(limber("run", program, *options, *values, "--json").stdout)["cycles"]
    with rom_core(limber, program, *options) as (host, _):
        assert host.run(CASE) == (SCALED, cycles)

        assert failure(host) == error("missing-input")
        assert host.run({"a": CASE["a"]}) == (SCALED, cycles), "a failed run spares the key"

        def reset_in_a_run():
            host.give(CASE)
            host.access("write", "start", 0)
            reset(host)

        for clear in [
            lambda: refusal(host, "vault", WIPE),
            lambda: refusal(host, "load_address", 0),
            reset_in_a_run,
        ]:
            assert not clear()
            assert host.access("read", "valid") == 1 << CONSTANTS
            assert host.run(CASE) == (SCALED, cycles)


def fingerprint(image):
    """As docs/host.md defines it."""
    return zlib.crc32(image[12:40] + image[44 : -4 - 4 * header(image, "description_words")]) | 1


def test_it_shows_its_image_has_no_more_memory_and_takes_no_other(limber, source):
    program = source(SCALE)
    with rom_core(limber, program, DEFINE, "--core=tiny") as (host, image):
        assert host.access("read", "rom") == fingerprint(image)
        defined = f"#define LIMBER_ROM_FINGERPRINT {fingerprint(image):#010x}u"
        assert defined in program.with_name("limber_rom.h").read_text()

        has, needs = host.access("read", "memory"), header(image, "memory")
        assert 0 <= (has & 0xFFFF) - (needs & 0xFFFF) < 64 and 0 <= (has >> 16) - (needs >> 16) < 16
        assert 0 <= host.access("read", "program_words") - header(image, "program_words") < 16

        for memory in (0, 1 << ISA["layouts"]["load_address"]["control"]["at"]):
            assert refusal(host, "load_address", memory) == 0
            assert [refusal(host, "load_data", 0) for _ in range(2)] == [error("fixed-image")] * 2
        host.access("write", "select", CONSTANTS)
        assert refusal(host, "size", 32) == refusal(host, "data", 0) == error("bad-access")

        host.give({"offset": CASE["offset"]})
        assert refusal(host, "vault", LOCK) == 0
        host.access("write", "select", host.slots["offset"])
        for register, data in [("size", 1), ("vault", WIPE), ("load_address", 0)]:
            assert refusal(host, register, data) == error("locked")
        assert host.run({"a": CASE["a"]})[0] == SCALED


def test_a_written_key_outlasts_a_failure_and_an_unguarded_one_is_not_locked(limber, source):
    with rom_core(limber, source(CODE), "--core=tiny", "--set=written_keys=true") as (host, _):
        for _ in ("after power-up", "after a reset"):
            host.give({"addend": 1})
            assert failure(host, 1) == error("missing-input")
            host.give({"new": 2**63 + 7})
            assert failure(host, 0) == 0
            assert failure(host, 1) == error("missing-input")
            assert host.run({"addend": 1}, entry=1)[0] == 2**63 + 8 + FACTOR

            assert refusal(host, "vault", LOCK) == error("bad-access")
            assert host.access("read", "vault") & LOCK == 0
            reset(host)


@pytest.mark.long
@pytest.mark.parametrize("cells", ["none", "ecp5"])
def test_constants_that_fill_every_bank_outlast_a_wipe(limber, source, cells):
    program = source(long_constants.SOURCE)
    with rom_core(limber, program, f"--set=primitives={cells}") as (host, _):
        assert refusal(host, "vault", WIPE) == 0
        assert host.run({"kept": 3, "addend": 4}, output="sum")[0] == long_constants.TOTAL + 7


def test_the_three_hex_files_fill_a_user_s_own_memories(limber, source, tmp_path):
    program, options = source(CODE), ["--core=tiny", "--set=written_keys=true"]
    limber("asm", program, *options, "-o", tmp_path / "image")
    image = (tmp_path / "image").read_bytes()
    words, controls = header(image, "program_words"), header(image, "control_words")
    first_constant = control_word(image, CONSTANTS) & 0x3FFF
    digits = header(image, "constant_bits") // 16
    expected = {
        "program": struct.unpack_from(f"<{words}I", image, 44),
        "control": struct.unpack_from(f"<{controls}Q", image, 44 + 4 * words),
        "constants": (0,) * first_constant
        + struct.unpack_from(f"<{digits}H", image, 44 + 4 * words + 8 * controls),
    }
    assert first_constant > 0 and FACTOR & 0xFFFF in expected["constants"]
    for (memory, contents), width in zip(expected.items(), [32, 64, 16], strict=True):
        limber("asm", program, *options, "--format=hex", "--rom", memory, "-o", tmp_path / "m.hex")
        (tmp_path / "own.v").write_text(f"""
            module own;
              reg [{width - 1}:0] words[0:{len(contents) - 1}];
              initial begin
                $readmemh("m.hex", words);
                for (integer at = 0; at < {len(contents)}; at++) $display("%0d", words[at]);
              end
            endmodule""")
        subprocess.run(["iverilog", "-g2012", "-oown", "own.v"], cwd=tmp_path, check=True)
        printed = subprocess.check_output(["vvp", "own"], cwd=tmp_path, text=True)
        assert printed.split() == list(map(str, contents))


def test_a_program_s_path_reaches_no_generated_file(limber, tmp_path):
    program = tmp_path / 'odd "$(name)\nendmodule.uasm'
    program.write_text(SCALE)
    limber("verilog", "--program", program, DEFINE, "--core=tiny", "-o", tmp_path / "out")
    texts = [path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert len(texts) > 10 and not any(b"$(name)" in text for text in texts)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("verilog -DWINDOW=2 -o {out}", 2, "--program"),
        ("verilog --program lader -o {out}", 2, "did you mean `ladder`"),
        ("verilog --program ladder -DNONE=1 -o {out}", 2, "NONE"),
        ("verilog --program ladder --core multiplierless -o {out}", 1, "--allow-variable-time"),
        ("run ladder base=1 exponent=1 modulus=3 --rom", 2, "--on rtl or --on soc"),
        ("boot base=1", 2, "--program"),
        ("boot --program ladder bass=1", 2, "there is no input `bass`"),
        ("boot --program ladder result=1", 2, "`result` is an output"),
        ("boot --program ladder base=1 exponent=1 modulus=4", 1, "would fail: .*even"),
        ("boot --program signer --secret seed", 2, "cannot be used with"),
    ],
)
def test_a_wrong_call_builds_nothing(limber, tmp_path, arguments, status, message):
    done = limber(*arguments.format(out=tmp_path / "out").split(), check=False)
    assert done.returncode == status and re.search(message, done.stderr), done.stderr
    assert not (tmp_path / "out").exists()
