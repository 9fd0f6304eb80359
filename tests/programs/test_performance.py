"""Cycle counts are exact, so a slowdown fails here. bench/ measures the clocks and area."""

import random

import pytest

from devkit import reference, signing
from devkit.built_in import PRESETS, PROGRAMS
from devkit.measures import tuned
from devkit.measures.tuned import cycle_budgets, floor, fpga_budgets, work_budgets
from devkit.records import measured
from devkit.running import run_cases, run_seeded

FIGURES = measured("performance")


@pytest.mark.parametrize("core", tuned.DEVICES)
def test_the_cycles_are_those_of_the_benchmark(core):
    assert tuned.runs(core, "model") == FIGURES[core]["runs"]


def test_the_recorded_figures_are_within_their_budgets():
    budgets = cycle_budgets(FIGURES) + work_budgets(FIGURES) + fpga_budgets(FIGURES)
    assert [budget for budget in budgets if not budget.met] == []


def test_the_floor():
    assert [round(floor(bits) / 1e5) for bits in (1024, 2048)] == [83, 641]


@pytest.mark.parametrize(
    "program",
    [p for p in PROGRAMS if p not in [*reference.CURVES, *reference.ANY_MODULUS, *signing.HASHES]],
)
def test_max_is_never_slower_than_fast_from_1024_bits(program):
    # Around the sizes at which `max` needs another pass, and those at which a window changes.
    for bits in (
        (1024, 1025, 1040, 1041) if program == "rsa-crt" else (1024, 1025, 2049, 2050, 2123)
    ):
        whole = 2 * bits if program == "rsa-crt" else bits
        fast, most = (run_seeded(program, whole, "--core", core).cycles for core in ("fast", "max"))
        assert most <= fast, bits


@pytest.mark.parametrize("core", ["fast", "max"])
def test_fixed_window_is_right_on_both_sides_of_its_wider_window(core):
    rng = random.Random(1)
    cases = [
        {
            "base": 3**1500,
            "exponent": reference.full(rng, bits),
            "modulus": reference.full(rng, length) | 1,
        }
        for length in (300, 2049, 2050)
        for bits in (368, 369, 1056, 1057)
    ]
    results = run_cases("fixed-window", cases, "--core", core)
    assert [r.outputs for r in results] == [reference.expected("fixed-window", c) for c in cases]


@pytest.mark.parametrize(
    "core",
    [
        *(f"--core={core}" for core in PRESETS),
        "--core=max --set=delay=0",
        "--core=orup --set=digit_bits=9",
    ],
)
def test_the_optimiser_slows_no_set_up(core):
    cases = [{"a": 2, "b": 3, "modulus": 2**bits - 1} for bits in (32, 256, 400, 521, 768, 1024)]
    with_it, without = (
        run_cases("modmul", cases, *core.split(), *flag) for flag in ([], ["--no-optimise"])
    )
    assert all(a.cycles <= 1.05 * b.cycles for a, b in zip(with_it, without, strict=True))
