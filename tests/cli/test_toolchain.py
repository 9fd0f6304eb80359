"""Finding tools, the build cache, and synthesis."""

import json
import os
import re
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from devkit.paths import BINARY


def test_a_missing_tool_says_how_to_get_it(limber, tmp_path, monkeypatch):
    for variable in ("PATH", "LIMBER_TOOLS", "LIMBER_CACHE"):
        monkeypatch.setenv(variable, str(tmp_path))
    done = limber("verilog", "-o", tmp_path / "core", check=False)
    assert done.returncode == 2
    assert "limber doctor --install" in done.stderr
    assert not (tmp_path / "core").exists()


def test_doctor_gives_versions_and_how_to_get_what_is_missing(limber, tmp_path, monkeypatch):
    listed = limber("doctor").stdout
    assert re.search(r"^verilator +5\.\d+ ", listed, re.M)
    assert re.search(r"^litex +2024\.12 ", listed, re.M)
    for variable in ("PATH", "LIMBER_TOOLS"):
        monkeypatch.setenv(variable, str(tmp_path))
    done = limber("doctor", check=False)
    assert done.returncode == 2
    assert re.search(r"^verilator +MISSING .* apt install verilator$", done.stdout, re.M)


def test_an_interrupted_build_starts_again(limber, tmp_path):
    """The compiler here writes half a program, and waits to be killed with its parent."""
    tools, source = tmp_path / "tools/bin", tmp_path / "main.c"
    tools.mkdir(parents=True)
    (tools / "riscv64-unknown-elf-gcc").write_text(
        f"#!/bin/sh\necho half > firmware.elf; touch {tmp_path}/started; exec sleep 600\n"
    )
    (tools / "riscv64-unknown-elf-gcc").chmod(0o755)
    source.write_text(
        f'#include "limber_soc.h"\nint main(void) {{ print("{uuid4()}"); return 0; }}'
    )
    limber("boot", "--console")

    environment = os.environ | {"LIMBER_TOOLS": str(tools.parent)}
    command = [BINARY, "boot", "--firmware", source]
    with subprocess.Popen(command, env=environment, start_new_session=True) as building:
        while not (tmp_path / "started").exists():
            assert building.poll() is None
            time.sleep(0.05)
        os.killpg(building.pid, signal.SIGKILL)
    assert limber("boot", "--firmware", source).stdout[-36:] in source.read_text()


def test_builds_at_once_agree_and_the_next_comes_from_the_cache(limber, tmp_path):
    def generate(name):
        done = limber("verilog", "--set", "program_words=777", "-o", tmp_path / name)
        return done.stderr, (tmp_path / name / "Limber.v").read_text()

    with ThreadPoolExecutor() as pool:
        (_, first), (_, second) = pool.map(generate, ["first", "second"])
    progress, third = generate("third")
    assert first == second == third
    assert "module Limber " in first
    assert "Generating" not in progress


def synthesized(limber, device, core):
    return json.loads(limber("synth", "--device", device, "--core", core, "--json").stdout)


@pytest.mark.long
def test_tiny_fits_the_ice40up5k(limber):
    used = synthesized(limber, "ice40-up5k", "tiny")["resources"]
    assert 0 < used["block RAMs"] <= 26
    # yosys can pack one register into two DSP blocks, and then drops the first block in silence.
    assert used["multipliers"] == 3


@pytest.mark.long
def test_compact_s_engine_and_control_store_are_as_small_as_its_paper_s(limber):
    parts = synthesized(limber, "xc7", "compact")["parts"]
    assert parts["engine"]["multipliers"] == 5
    assert parts["engine"]["LUT6"] + parts["control store"]["LUT6"] <= 340
