"""`add_limber` on a SoC that is not ours."""

import tomllib
from pathlib import Path

from litex.build.generic_platform import Pins
from litex.build.io import CRG
from litex.build.sim import SimPlatform
from litex.soc.integration.soc_core import SoCCore

from litex_limber import add_limber
from litex_limber.core import ADDRESS_BITS


def test_the_address_width_is_the_hardware_s():
    isa = tomllib.loads((Path(__file__).parents[2] / "hw" / "isa.toml").read_text())
    assert isa["constants"]["bus_address_bits"] == ADDRESS_BITS


def test_one_call_adds_the_region_and_the_interrupt():
    platform = SimPlatform("SIM", [("sys_clk", 0, Pins(1))])
    soc = SoCCore(platform, 1_000_000, uart_name="stub", integrated_rom_size=0x1000)
    soc.crg = CRG(platform.request("sys_clk"))
    add_limber(soc, verilog="Limber.v", name="bignum", origin=0x9000_0000)
    soc.finalize()

    region = soc.bus.regions["bignum"]
    assert (region.origin, region.size, region.cached) == (0x9000_0000, 4096, False)
    assert "BIGNUM_INTERRUPT" in soc.constants
    assert "Limber.v" in [Path(source[0]).name for source in platform.sources]
