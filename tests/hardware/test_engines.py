"""One suite for every preset's engine, and what each paper's preset must reach."""

import random
import statistics

import pytest

from devkit import reference
from devkit.built_in import PAPER_PRESETS, PRESETS, PROGRAMS, fits
from devkit.measures import paper_rows, papers
from devkit.records import measured
from devkit.running import run_cases, run_checked, run_seeded
from tests.support.tiers import simulated

HARDWIRED = ["--core=compact", "--set=control=hardwired"]
CORES = {name: ["--core", name] for name in PRESETS} | {
    "compact-hardwired": HARDWIRED,
    "compact-32": ["--core=compact", "--set=digit_bits=32"],
    "karatsuba-32": ["--core=karatsuba", "--set=digit_bits=32"],
}
SEVEN = ["base=3", "exponent=5", "modulus=7"]


@pytest.mark.parametrize("core", simulated(CORES))
def test_products_around_the_edges_of_digits_and_of_the_core(core):
    rng = random.Random(core)
    most = min(1024, PRESETS[core.split("-")[0]]["max_bits"])
    cases = []
    for bits in [1, 2, 14, 15, 16, 17, 30, 31, 32, 62, 63, 64, 65, 127, most - 2, most - 1, most]:
        for modulus in (2**bits - 1, 2 ** (bits - 1) | 1, reference.full(rng, bits) | 1):
            alternating = 2**bits // 3
            operands = [(modulus - 1,) * 2, (alternating, 2**most - 1), (rng.getrandbits(bits), 0)]
            cases += [
                {"a": a, "b": b, "modulus": modulus} for a, b in operands[: 1 + 2 * (bits < 99)]
            ]
    rng.shuffle(cases)
    cases += [{"a": 1, "b": 1, "modulus": 6}, cases[0]]
    run_checked("modmul", cases, *CORES[core])


@pytest.mark.parametrize("core", simulated(CORES))
@pytest.mark.parametrize("program", ["ladder", "sliding-window", "csd", "binary-rtl"])
def test_chains_of_products(program, core):
    cases = [reference.seeded_case(program, bits) for bits in (3, 33, 100)]
    run_checked(program, cases, *CORES[core], "--allow-variable-time")


@pytest.mark.parametrize("core", simulated(CORES))
def test_products_of_two_lengths_in_turn(core):
    rng = random.Random(1)
    keys = [reference.rsa_key(rng, *bits) for bits in [(200, 24), (24, 200)]]
    cases = [key | {"input": 3**130} for key in keys]
    room = ["--set=max_bits=1024"] * (core == "least")
    run_checked("rsa-crt", cases, *CORES[core], *room, "--allow-variable-time")


@pytest.mark.parametrize(
    ("program", "core"), [(p, c) for p in PROGRAMS for c in PAPER_PRESETS if fits(p, c)]
)
def test_every_program_runs_on_the_papers_presets(program, core):
    run_seeded(program, 256 if program in reference.CURVES else 1024, "--core", core)


def test_the_comparison_has_today_s_cycles():
    figures = measured("papers")
    for row in paper_rows.ROWS:
        now = papers.cycles(row.design, row.program, row.bits, "model")
        assert now == figures["runs"][papers.key_of(row)], row


def test_the_presets_reach_their_papers():
    def per_product(core, program):
        return run_seeded(program, 1024, "--core", core).cycles_per_product

    multipliers = {name: core["multipliers"] for name, core in PRESETS.items()}
    assert 2 * per_product("compact", "ladder") <= 4400
    assert per_product("systolic", "binary-ltr") <= 400
    assert per_product("multiplexed", "binary-ltr") <= 530 and multipliers["multiplexed"] <= 40
    assert per_product("multiplierless", "binary-rtl") <= 534 and multipliers["multiplierless"] == 0
    orup = run_seeded("sliding-window", 2048, "--core=orup").cycles
    assert orup * multipliers["orup"] <= 80e6 and multipliers["orup"] <= 17
    karatsuba = [
        run_seeded("binary-rtl", 1024, "--core=karatsuba", seed=s).cycles for s in range(9)
    ]
    assert max(karatsuba[0], statistics.mean(karatsuba)) <= 305_520


def test_set_up_and_products_are_counted_apart():
    short, long = (
        run_cases(
            "ladder", [{"base": 2, "exponent": 1, "modulus": 2**1023 + 1}], f"--bits=exponent={n}"
        )[0]
        for n in (16, 32)
    )
    assert (short.products, long.products) == (32, 64)
    assert short.setup_cycles == long.setup_cycles
    for run in (short, long):
        assert abs(run.setup_cycles + run.products * run.cycles_per_product - run.cycles) < 1
    [none] = run_cases("modinv", [{"value": 3, "modulus": 7}], "--on=rtl")
    assert (none.products, none.cycles_per_product, none.setup_cycles) == (0, None, none.cycles)


@pytest.mark.parametrize("command", ["asm", "check", "run"])
def test_secrets_need_leave_to_run_on_the_csd_engine(limber, command):
    done = limber(command, "ladder", "--core=multiplierless", check=False)
    assert done.returncode == 1
    assert "ladder.uasm:4" in done.stderr and "--allow-variable-time" in done.stderr


def test_so_do_those_of_an_image_and_check_promises_nothing(limber, tmp_path):
    core, allow = "--core=multiplierless", "--allow-variable-time"
    limber("asm", "ladder", core, allow, "-o", tmp_path / "ladder.img")
    assert allow in limber("run", tmp_path / "ladder.img", core, *SEVEN, check=False).stderr
    assert "result = 0x5" in limber("run", tmp_path / "ladder.img", core, allow, *SEVEN).stdout
    assert "not constant time" in limber("check", "ladder", core, allow).stdout


@pytest.mark.long
def test_the_csd_engine_s_time_does_follow_a_secret():
    core, allow = "--core=multiplierless", "--allow-variable-time"
    cases = [{"base": base, "exponent": 99, "modulus": 2**89 - 1} for base in (0, 3)]
    zero, three = run_cases("ladder", cases, core, allow, "--on=rtl")
    assert zero.cycles < three.cycles


def test_hardwired_control_takes_the_same_cycles_and_only_its_own_routines(limber, tmp_path):
    assert run_seeded("rsa-crt", 96, *HARDWIRED, "--on=rtl") == run_seeded(
        "rsa-crt", 96, "--core=compact"
    )

    limber("asm", "ladder", "--core=compact", "-o", tmp_path / "ram.img")
    limber("asm", "ladder", *HARDWIRED, "-o", tmp_path / "hardwired.img")
    assert (
        "hardwired" in limber("run", tmp_path / "ram.img", *SEVEN, *HARDWIRED, check=False).stderr
    )
    limber("run", tmp_path / "hardwired.img", *SEVEN, "result=5", "--core=compact", "--on=rtl")

    source = tmp_path / "own.uasm"
    source.write_text(".input a\n.output r\n.routine copy\nrow b=a, d=d, write\n.end\nmov r, a\n")
    done = limber("check", source, *HARDWIRED, check=False)
    assert done.returncode == 1 and "own.uasm:3" in done.stderr and "hardwired" in done.stderr


@pytest.mark.parametrize(
    ("keys", "line", "message"),
    [
        ("stages = 2\n\nstage = 3", 3, "unknown field `stage`"),
        ('digit_bits = 16\nengine = "ring"', 2, "unknown variant `ring`"),
        ('stages = "two"', 1, "invalid type"),
        ("# wide\r\n\r\ndigit_bits = 65", 3, "from 4 to 64"),
        ('engine = "systolic"\nstages = 2', 2, "only the serial engine has stages"),
        ('quotient = "pipelined"\nengine = "csd"', 1, "pipelined quotient"),
        ('digit_bits = 64\nmultiplier = "karatsuba"', 2, "delay = 0"),
        ('quotient = "pipelined"\nmultiplier = "karatsuba"', 2, "over 18 bits"),
        ('engine = "csd"\nmultiplier = "karatsuba"', 2, "only the serial engine has Karatsuba"),
        ("stages = 4\nread_ports = 1", 2, "only one stage"),
        ("max_bits = 512\nshare = 4", 2, "only the systolic engine"),
        ("longest_shift = 4", 1, "only the csd engine"),
        ('engine = "csd"\ndigit_bits = 4\nlongest_shift = 5', 3, "longer than a digit"),
        ('engine = "systolic"\nmax_bits = 16', 2, "two digits"),
    ],
)
def test_a_core_file_s_fault_is_named_with_its_line(limber, tmp_path, keys, line, message):
    (tmp_path / "mine.toml").write_bytes(keys.encode())
    done = limber("verilog", "--core", tmp_path / "mine.toml", "-o", tmp_path / "out", check=False)
    assert done.returncode == 2 and message in done.stderr
    assert "mine.toml" in done.stderr and f"line {line}" in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_fault_from_set_is_blamed_on_it(limber):
    done = limber("check", "ladder", "--core=systolic", "--set=stages=2", check=False)
    assert "--set stages=2: only the serial engine" in done.stderr
