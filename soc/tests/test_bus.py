"""The core gets exactly the accesses that a master means, or the SoC is refused."""

import pytest
from litex.build.generic_platform import Pins
from litex.build.io import CRG
from litex.build.sim import SimPlatform
from litex.soc.integration.soc import SoCIORegion
from litex.soc.integration.soc_core import SoCCore
from litex.soc.interconnect import axi, wishbone
from migen import If, Module, passive, run_simulation

from litex_limber import add_limber

ORIGIN = 0x9000_0000


@pytest.fixture(autouse=True)
def verilog(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Limber.v").write_text("// Limber core: {}\nmodule Limber (wb_cyc);\nendmodule\n")


def new_soc(standard="wishbone", width=32, **options):
    platform = SimPlatform("SIM", [("sys_clk", 0, Pins(1))])
    options |= {"bus_standard": standard, "bus_data_width": width}
    soc = SoCCore(platform, 1_000_000, uart_name="stub", integrated_rom_size=0x1000, **options)
    soc.crg = CRG(platform.request("sys_clk"))
    return soc


def add(soc, origin=ORIGIN):
    return add_limber(soc, verilog="Limber.v", origin=origin)


def reaching_the_core(standard, width, host):
    """The accesses, with a recorder in the core's place and `host` as the only master."""
    soc = new_soc(standard, width)
    limber, master = add(soc), wishbone.Interface(data_width=32, addressing="word")
    soc.bus.masters.clear()
    soc.bus.slaves = {"limber": soc.bus.slaves["limber"]}
    soc.bus.add_master("host", master)
    top, core, seen = Module(), limber.bus, []
    top.submodules += soc.bus, limber.whole_words
    top.sync += [core.ack.eq(0), If(core.cyc & core.stb & ~core.ack, core.ack.eq(1))]

    @passive
    def record():
        for _ in range(1000):
            if (yield core.ack):
                seen.append(("write" if (yield core.we) else "read", (yield core.adr) * 4 & 0xFFF))
            yield
        raise TimeoutError("an access was never answered")

    run_simulation(top, [host(master), record()])
    return seen


@pytest.mark.parametrize(
    "bus", [("wishbone", 32), ("wishbone", 64), ("wishbone", 128), ("axi-lite", 32), ("axi", 32)]
)
def test_each_whole_word_arrives_once_and_no_part_of_one(bus):
    meant = [("read", 0x44), ("read", 0x48), ("write", 0x48), ("read", 0x400), ("write", 0x804)]

    def host(master):
        for cti in (wishbone.CTI_BURST_NONE, wishbone.CTI_BURST_END):
            for kind, offset in meant:
                yield master.sel.eq(0b1111)
                word = (ORIGIN + offset) // 4
                if kind == "read":
                    yield from master.read(word, cti=cti)
                else:
                    yield from master.write(word, 1, cti=cti)
                    yield from master.write(word, 1, sel=0b0011, cti=cti)

    assert reaching_the_core(*bus, host) == 2 * meant


@pytest.mark.parametrize("standard", ["axi-lite", "axi"])
@pytest.mark.parametrize("width", [64, 128])
def test_a_wide_axi_bus_is_refused_and_changes_nothing(standard, width, tmp_path):
    soc = new_soc(standard, width)
    with pytest.raises(ValueError, match=f"{width} bits; make the bus 32 bits wide"):
        add_limber(soc)
    assert "limber" not in soc.bus.regions and not (tmp_path / "build").exists()


@pytest.mark.parametrize("kind", [axi.AXILiteInterface, axi.AXIInterface])
@pytest.mark.parametrize(
    ("standard", "bus_bits", "master_bits"),
    [("wishbone", 64, 32), ("wishbone", 64, 64), ("wishbone", 32, 64), ("axi-lite", 32, 64)],
)
def test_an_axi_master_whose_reads_get_wider_is_refused(kind, standard, bus_bits, master_bits):
    soc = new_soc(standard, bus_bits)
    add(soc)
    soc.bus.add_master("dma", kind(data_width=master_bits))
    with pytest.raises(ValueError, match="an AXI master"):
        soc.finalize()


def test_a_cpu_with_a_wide_axi_port_behind_wishbone_is_refused():
    """As LiteX builds Rocket."""
    soc, port = new_soc(), wishbone.Interface(data_width=64, address_width=32, addressing="word")
    soc.cpu.submodules += axi.AXI2Wishbone(axi.AXIInterface(data_width=64), port)
    soc.cpu.periph_buses.append(port)
    with pytest.raises(ValueError, match="AXI of 64 bits"):
        add(soc)


@pytest.mark.parametrize("bus_bits", [32, 64])
def test_axi_slaves_and_narrow_masters_are_no_cause(bus_bits):
    soc = new_soc("wishbone", bus_bits)
    add(soc)
    for bits in (32, 64):
        soc.add_memory_region(f"other{bits}", bits << 24 | 1 << 20 | 1 << 28, 0x1000)
        soc.bus.add_slave(f"other{bits}", axi.AXILiteInterface(data_width=bits))
    if bus_bits == 32:
        soc.bus.add_master("dma", axi.AXILiteInterface(data_width=32))
    soc.finalize()
    assert "limber" in soc.bus.slaves


def test_an_address_that_the_cpu_caches_is_refused():
    soc = new_soc()
    soc.bus.add_region("mine", SoCIORegion(0x3000_0000, 0x1_0000, cached=False))
    with pytest.raises(ValueError, match=r"may cache 0x30000000; .* from 0x80000000 to"):
        add(soc, 0x3000_0000)
    add(soc, 0x8000_0000)


def test_a_timeout_that_would_cut_an_access_short_is_refused():
    with pytest.raises(ValueError, match="at least 128"):
        add(new_soc(bus_timeout=32))
    add(new_soc(bus_timeout=128))


def test_a_core_with_the_plain_control_needs_a_longer_timeout(tmp_path):
    verilog = tmp_path / "Limber.v"
    verilog.write_text(verilog.read_text().replace("{}", '{"control": "plain"}'))
    with pytest.raises(ValueError, match="at least 255"):
        add(new_soc(bus_timeout=128))
    add(new_soc(bus_timeout=255))
