"""Finding tools, the build cache, and synthesis."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def test_a_missing_tool_says_how_to_get_it(limber, tmp_path, monkeypatch):
    for variable in ("PATH", "LIMBER_TOOLS", "LIMBER_CACHE"):
        monkeypatch.setenv(variable, str(tmp_path))
    done = limber("verilog", "-o", tmp_path / "core", check=False)
    assert done.returncode == 2
    assert "scripts/install" in done.stderr
    assert not (tmp_path / "core").exists()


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


def resources(device, core):
    command = [ROOT / "scripts" / "resources", device, "--core", core]
    return subprocess.run(command, capture_output=True, text=True)


def test_tiny_fits_the_ice40up5k():
    done = resources("ice40-up5k", "tiny")
    assert done.returncode == 0, done.stdout + done.stderr
    used = {line.split()[0]: int(line.split()[1]) for line in done.stdout.splitlines()}
    assert 0 < used["EBR"] <= 30
    # yosys can pack one register into two DSP blocks, and then drops the first block in silence.
    assert used["SB_MAC16"] == 3
