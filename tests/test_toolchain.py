"""Finding tools, the build cache, and synthesis."""

import json
from concurrent.futures import ThreadPoolExecutor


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


def synthesized(limber, device, core):
    return json.loads(limber("synth", "--device", device, "--core", core, "--json").stdout)


def test_tiny_fits_the_ice40up5k(limber):
    used = synthesized(limber, "ice40-up5k", "tiny")["resources"]
    assert 0 < used["block RAMs"] <= 26
    # yosys can pack one register into two DSP blocks, and then drops the first block in silence.
    assert used["multipliers"] == 3


def test_compact_s_engine_and_control_store_are_as_small_as_its_paper_s(limber):
    parts = synthesized(limber, "xc7", "compact")["parts"]
    assert parts["engine"]["multipliers"] == 5
    assert parts["engine"]["LUT6"] + parts["control store"]["LUT6"] <= 340
