"""`add_limber` in SoCs that are not ours."""

import json
import re
import subprocess
import sys

import pytest
from litex.build.generic_platform import Pins
from litex.build.io import CRG
from litex.build.sim import SimPlatform
from litex.soc.integration.soc_core import SoCCore

from litex_limber import LimberError, add_limber
from tests.support.paths import BINARY, ROOT


@pytest.fixture(autouse=True)
def elsewhere(limber, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LIMBER", str(BINARY))
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "soc"))


def new_soc(**options):
    platform = SimPlatform("SIM", [("sys_clk", 0, Pins(1))])
    soc = SoCCore(platform, 1_000_000, uart_name="stub", integrated_rom_size=0x1000, **options)
    soc.crg = CRG(platform.request("sys_clk"))
    return soc


def test_the_example_adds_it_to_a_litex_boards_target(tmp_path):
    subprocess.run([sys.executable, ROOT / "examples/litex/ulx3s.py"], check=True)
    verilog = (tmp_path / "build/limber/Limber.v").read_text()
    assert set(re.findall(r"stages_(\d+) \(", verilog)) == set("0123")
    assert "MULT18X18D" in verilog

    gateware = tmp_path / "build/ulx3s/gateware"
    steps = [
        line for line in (gateware / "build_radiona_ulx3s.sh").read_text().splitlines()[2:] if line
    ]
    assert steps[1].endswith("-m litex_limber.trellis ecp5-45f radiona_ulx3s.json")
    assert steps[0].startswith("yosys") and steps[2].startswith("nextpnr-ecp5")
    design = (gateware / "radiona_ulx3s.v").read_text()
    assert re.search(r"keep_hierarchy = 1 \*\)\s*(//.*\s*)*Limber ", design)
    header = (tmp_path / "build/ulx3s/software/include/generated/soc.h").read_text()
    assert "LIMBER_X25519_ADDRESS" in header and "LIMBER_INTERRUPT" in header


@pytest.mark.parametrize("width", [32, 64])
def test_baked_programs_run_from_where_the_constants_say(limber, tmp_path, width):
    soc = new_soc(bus_data_width=width)
    add_limber(soc, core="tiny", programs=["ladder", "modmul"])
    rom = b"".join(word.to_bytes(width // 8, "little") for word in soc.limber_programs.mem.init)
    start = soc.constants["LIMBER_MODMUL_ADDRESS"] - soc.bus.regions["limber_programs"].origin
    image = tmp_path / "baked.img"
    image.write_bytes(rom[start:][: soc.constants["LIMBER_MODMUL_BYTES"]])
    done = limber("run", image, "a=6", "b=7", "modulus=19", "--core=tiny", "--json")
    assert json.loads(done.stdout)["outputs"] == {"result": "0x4"}
    assert "LIMBER_MODMUL_IN_A" in (tmp_path / "build/limber/limber_modmul_image.h").read_text()


def test_two_cores_share_one_module_or_are_refused():
    soc = new_soc()
    add_limber(soc, core="tiny")
    add_limber(soc, core="tiny", name="second")
    assert sum(source[0].endswith("Limber.v") for source in soc.platform.sources) == 1
    with pytest.raises(ValueError, match="same Verilog"):
        add_limber(soc, core="compact", name="third")


def test_refusals(monkeypatch, capfd):
    with pytest.raises(ValueError, match="ECP5"):
        add_limber(new_soc(), pin_multipliers=True)
    with pytest.raises(LimberError):
        add_limber(new_soc(), stages=0)
    assert "stages = 0" in capfd.readouterr().err
    monkeypatch.setenv("LIMBER", "no-such-limber")
    with pytest.raises(LimberError, match="cargo install"):
        add_limber(new_soc())
