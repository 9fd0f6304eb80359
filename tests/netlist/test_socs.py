"""Each family's whole SoC as gates, with its bitstream's RAM contents, seen only at its pins."""

import json
import struct
from pathlib import Path

import pytest

from devkit import reference
from devkit.running import run_cases
from tests.netlist import design
from tests.netlist.board import Board, PoweredBoard
from tests.netlist.families.ecp5 import Ecp5
from tests.netlist.families.gowin import Gowin
from tests.netlist.families.ice40 import Ice40
from tests.support.images import slots_of
from tests.support.serial_line import READY, monitor_sources

pytestmark = pytest.mark.long

BOARDS = {
    "ulx3s": Board(Ecp5(), "fast", "clk25", 25e6, "rst", 0, 115_200, seconds_to_boot=0.09),
    "tang-nano-20k": Board(Gowin(), "fast", "clk27", 27e6, "btn", 0, 115_200, seconds_to_boot=0.02),
    "icebreaker": Board(
        Ice40(), "tiny", "clk12", 12e6, "user_btn_n", 1, 19_200, seconds_to_boot=0.5
    ),
}
LOAD, RUN = 1, 2
PROGRAM, CASE = "modmul", reference.seeded_case("modmul", 256)


def built(limber, name, folder):
    """With the monitor, but without the demonstrations, which take tens of millions of cycles."""
    report = limber("boot", "--board", name, *monitor_sources(folder, {}), "--json")
    report = json.loads(report.stdout)
    netlist = design.read(report["netlist"])
    BOARDS[name].family.adapt(netlist)
    return report, netlist


def run_request(slots):
    request = struct.pack("<IQIII", 0, 10**6, 1, slots["result"], len(CASE))
    for name, value in CASE.items():
        number = value.to_bytes(-(-value.bit_length() // 8))
        request += struct.pack("<III", slots[name], value.bit_length(), len(number)) + number
    return request


@pytest.mark.parametrize("name", BOARDS)
def test_a_board_boots_and_runs_a_program_that_comes_over_its_uart(limber, tmp_path, name):
    board, (report, netlist) = BOARDS[name], built(limber, name, tmp_path)
    board.family.fill(netlist, Path(report["bitstream"]), Path(report["routed_netlist"]), tmp_path)
    soc = PoweredBoard(board, netlist)
    assert soc.clocks_mhz == {clock["mhz"] for clock in report["clocks"].values()}
    assert soc.has_noise == (board.core == "fast")

    console = soc.receive(READY, board.seconds_to_boot)
    print(f"{console.decode()}after {soc.circuit.now:.3f} s")
    assert console.endswith(READY)

    limber("asm", PROGRAM, "--core", board.core, "--format=image", "-o", tmp_path / "image")
    image = (tmp_path / "image").read_bytes()
    assert soc.ask(LOAD, image) == (0, b"")
    status, reply = soc.ask(RUN, run_request(slots_of(image)))
    assert status == 0
    cycles, length = struct.unpack_from("<QI", reply)
    outputs = {"result": int.from_bytes(reply[12:][:length])}
    [model] = run_cases(PROGRAM, [CASE], f"--core={board.core}")
    assert (outputs, cycles) == (model.outputs, model.cycles)
    assert outputs == reference.expected(PROGRAM, CASE)


def test_the_monitor_does_not_start_from_the_placeholder(limber, tmp_path):
    board, (_, netlist) = BOARDS["ulx3s"], built(limber, "ulx3s", tmp_path)
    console = PoweredBoard(board, netlist).receive(READY, board.seconds_to_boot)
    assert b"Liftoff!" in console and READY not in console
