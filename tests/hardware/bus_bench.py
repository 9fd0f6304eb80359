"""Runs inside cocotb: drives the core through other people's bus models, by its SVD file alone."""

import itertools
import os
import random
import re
import struct
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, FallingEdge, RisingEdge, Timer
from cocotbext.axi import AxiBurstType, AxiBus, AxiLiteBus, AxiLiteMaster, AxiMaster, AxiResp
from cocotbext.wishbone.driver import WBOp, WishboneMaster

from devkit.isa import ISA
from tests.support.images import header, slots_of

BUS = os.environ["BUS"]
IMAGE = Path("modmul.img").read_bytes()
OFFSETS = {
    register.findtext("name").lower(): int(register.findtext("addressOffset"))
    for register in ElementTree.parse("limber.svd").iter("register")
}
WINDOWS = {"data": "data_window", "load_data": "load_window"}


def packed(words):
    return struct.pack(f"<{len(words)}I", *words)


class Wishbone:
    """A block goes to its register, or increments through that register's window."""

    def __init__(self, dut, rng):
        names = {"datwr": "dat_w", "datrd": "dat_r"} | {
            n: n for n in ("cyc", "stb", "we", "adr", "ack")
        }
        self.master, self.rng = WishboneMaster(dut, "wb", dut.clk, signals_dict=names), rng

    async def cycle(self, register, values):
        addresses = itertools.repeat(OFFSETS[register] // 4)
        if register in WINDOWS and self.rng.random() < 0.7:
            first, words = (ISA["constants"][name] for name in (WINDOWS[register], "window_words"))
            addresses = itertools.cycle(range(first, first + words))
        beats = [WBOp(next(addresses), value, idle=self.rng.randrange(3)) for value in values]
        return await self.master.send_cycle(beats)

    async def write(self, register, words):
        await self.cycle(register, words)

    async def read(self, register, count=1):
        return [int(beat.datrd) for beat in await self.cycle(register, [None] * count)]


class Axi:
    """Every channel stalls at random. Bursts are fixed, or increment through a window."""

    def __init__(self, dut, rng):
        bus, master = (AxiBus, AxiMaster) if BUS == "axi4" else (AxiLiteBus, AxiLiteMaster)
        self.master, self.rng = master(bus.from_prefix(dut, "s_axi"), dut.clk, dut.reset), rng
        writer, reader = self.master.write_if, self.master.read_if
        channels = [writer.aw_channel, writer.w_channel, writer.b_channel]
        for channel in [*channels, reader.ar_channel, reader.r_channel]:
            channel.set_pause_generator(itertools.cycle([rng.random() < 0.6 for _ in range(97)]))

    def way(self, register):
        if register not in WINDOWS:
            return OFFSETS[register], {}
        if BUS == "axi4" and self.rng.random() < 0.5:
            return OFFSETS[register], {"burst": AxiBurstType.FIXED}
        return 4 * ISA["constants"][WINDOWS[register]], {}

    async def write(self, register, words):
        for first in range(0, len(words), 256):
            address, burst = self.way(register)
            done = await self.master.write(address, packed(words[first : first + 256]), **burst)
            assert done.resp == AxiResp.OKAY

    async def read(self, register, count=1):
        address, burst = self.way(register)
        done = await self.master.read(address, 4 * count, **burst)
        assert done.resp == AxiResp.OKAY
        return list(struct.unpack(f"<{count}I", done.data))


def ports_of(dut):
    """The models list the signals, and Verilator then gives copies that cannot be driven."""
    heading = re.search(r"module Limber \((.*?)\);", Path("Limber.v").read_text(), re.DOTALL)[1]
    ports = {name: getattr(dut, name) for name in re.findall(r"(\w+),?$", heading, re.MULTILINE)}
    return SimpleNamespace(_name="Limber", _log=dut._log, **ports)


async def host_of(dut):
    cocotb.start_soon(Clock(dut.clk, 4).start())
    host = (Wishbone if BUS == "wishbone" else Axi)(ports_of(dut), random.Random(1))
    dut.reset.value = 1
    await ClockCycles(dut.clk, 4)
    dut.reset.value = 0
    return host


async def put(host, slot, bits, words):
    await host.write("select", [slot])
    await host.write("size", [bits])
    await host.write("data", words)


@cocotb.test(timeout_time=180_000)
async def a_program_loads_and_runs(dut):
    host = await host_of(dut)
    while await host.read("status") != [0]:
        await ClockCycles(dut.clk, 200)
    words = iter(struct.unpack(f"<{len(IMAGE) // 4}I", IMAGE)[len(ISA["header"]) :])
    await host.write("load_address", [0])
    await host.write("load_data", list(itertools.islice(words, header(IMAGE, "program_words"))))
    await host.write("load_address", [1 << ISA["layouts"]["load_address"]["control"]["at"]])
    await host.write("load_data", list(itertools.islice(words, 2 * header(IMAGE, "control_words"))))
    assert header(IMAGE, "constant_bits") == 0
    await host.write("interrupt", [1])

    slots = slots_of(IMAGE)
    for case in (
        {"a": 3**79, "b": 5**54, "modulus": 2**127 - 1},
        {"a": 9, "b": 9, "modulus": 2**97 + 1},
    ):
        for name, value in case.items():
            await put(host, slots[name], 128, struct.unpack("<4I", value.to_bytes(16, "little")))
        await host.write("start", [0])
        await RisingEdge(dut.irq)
        await host.write("select", [slots["result"]])
        result = int.from_bytes(packed(await host.read("data", 4)), "little")
        assert result == case["a"] * case["b"] % case["modulus"]
        assert await host.read("error") == await host.read("refused") == [0]


@cocotb.test(timeout_time=50_000, skip=BUS == "wishbone")
async def reads_and_writes_at_once_all_get_their_turn(dut):
    host = await host_of(dut)
    reads = [cocotb.start_soon(host.read("magic")) for _ in range(20)]
    writes = [cocotb.start_soon(host.write("interrupt", [1])) for _ in range(20)]
    assert [await read for read in reads] == [[ISA["constants"]["core_magic"]]] * 20
    for write in writes:
        await write
    assert await host.read("interrupt") == [1]
    assert await host.read("magic", 2) == [
        ISA["constants"][n] for n in ("core_magic", "isa_version")
    ]


@cocotb.test(timeout_time=50_000, skip=BUS == "wishbone")
async def part_of_a_word_is_refused_and_changes_nothing(dut):
    host = await host_of(dut)
    assert (await host.master.write(OFFSETS["interrupt"], b"\1")).resp == AxiResp.SLVERR
    if BUS == "axi4":
        assert (await host.master.read(0, 4, size=0)).resp == AxiResp.SLVERR
        assert (await host.master.read(0, 16, burst=AxiBurstType.WRAP)).resp == AxiResp.SLVERR
    assert await host.read("interrupt") == [0]


@cocotb.test(timeout_time=50_000, skip=BUS == "wishbone")
async def a_beat_with_no_strobes_is_fine_and_changes_nothing(dut):
    host = await host_of(dut)
    channel = host.master.write_if.w_channel
    send = channel.send

    async def send_without_strobes(beat):
        beat.wstrb = 0
        await send(beat)

    channel.send = send_without_strobes
    await host.write("interrupt", [1])
    assert await host.read("interrupt") == [0]


@cocotb.test(timeout_time=50_000, skip=BUS != "wishbone")
async def a_master_that_leaves_in_the_answer_s_cycle_sees_no_ack(dut):
    await host_of(dut)
    dut.wb_cyc.value = dut.wb_stb.value = 1
    await RisingEdge(dut.wb_ack)
    await FallingEdge(dut.clk)
    dut.wb_stb.value = 0
    await Timer(1)
    assert dut.wb_ack.value == 0
