"""Each bus of `limber verilog`, linted, and then driven by the bus models in bus_bench.py."""

import subprocess

import pytest
from cocotb.runner import get_results, get_runner

from tests.support.tiers import long

CORE = ["--core=compact", "--set=max_bits=128", "--set=memory_digits=256"]


@pytest.mark.parametrize("bus", ["wishbone", long("axi4-lite"), "axi4"])
def test_a_bus_model_loads_and_runs_a_program(limber, tmp_path, monkeypatch, bus):
    limber("verilog", *CORE, "--bus", bus, "-o", tmp_path)
    limber("asm", "modmul", *CORE, "-o", tmp_path / "modmul.img")
    lint = ["verilator", "--lint-only", "--top-module", "Limber", "Limber.v"]
    subprocess.run(lint, cwd=tmp_path, check=True)

    monkeypatch.setenv("MAKEFLAGS", "-j2 OPT_FAST=-O0 OPT_GLOBAL=-O0")
    simulator = get_runner("verilator")
    simulator.build(sources=[tmp_path / "Limber.v"], hdl_toplevel="Limber", build_dir=tmp_path)
    results = simulator.test("tests.hardware.bus_bench", "Limber", extra_env={"BUS": bus})
    assert get_results(results) == (5, 0)
