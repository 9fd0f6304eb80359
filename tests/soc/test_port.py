"""`run --port`, against the simulated SoC behind a pseudo-terminal on a line that loses bytes."""

import os
import select
import subprocess
import threading
import tty

import pytest

from tests.support.paths import BINARY
from tests.support.running import run_cases

CASES = [{"a": 3**40 + i, "b": 0xC0DBC0DB, "modulus": 2**89 - 1} for i in range(3)]


class Line:
    """Joins a pseudo-terminal to the SoC's UART. `faults` replaces bytes by way and count."""

    def __init__(self, soc):
        self.soc, self.faults, self.counts, self.open = soc, {}, {"up": 0, "down": 0}, True
        self.master, self.slave = os.openpty()
        tty.setraw(self.slave)
        self.path = os.ttyname(self.slave)
        self.thread = threading.Thread(target=self.carry)
        self.thread.start()

    def carry(self):
        ways = {
            self.master: ("down", self.soc.stdin.fileno()),
            self.soc.stdout.fileno(): ("up", self.master),
        }
        while self.open:
            for source in select.select(list(ways), [], [], 0.1)[0]:
                way, target = ways[source]
                passed = bytearray()
                for byte in os.read(source, 4096):
                    passed += self.faults.pop((way, self.counts[way]), bytes([byte]))
                    self.counts[way] += 1
                os.write(target, passed)

    def spoil(self, way, after, replacement):
        self.faults[way, self.counts[way] + after] = replacement


@pytest.fixture(scope="module")
def line(limber):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([BINARY, "boot", "--console"], **pipes) as soc:
        assert any(b"monitor ready" in text for text in soc.stdout)
        line = Line(soc)
        yield line
        line.open = False
        line.thread.join()


def test_a_board_gives_the_model_s_results_one_program_after_another(line):
    assert run_cases("modmul", CASES, "--port", line.path) == run_cases("modmul", CASES)
    case = [{"base": 3, "exponent": 200, "modulus": 1001}, {"base": 3, "exponent": 2, "modulus": 4}]
    assert run_cases("ladder", case, "--port", line.path) == run_cases("ladder", case)


@pytest.mark.parametrize("replacement", [b"", b"\x55", b"\xc0"], ids=["lost", "changed", "cut"])
def test_a_spoilt_byte_in_a_request_or_a_reply_costs_only_a_retry(line, replacement):
    clean = run_cases("modmul", CASES, "--port", line.path)
    for way, after in [("down", 3), ("down", 900), ("up", 40), ("up", 130)]:
        line.spoil(way, after, replacement)
    assert run_cases("modmul", CASES, "--port", line.path) == clean
    assert not line.faults


def test_a_reply_left_from_an_earlier_host_is_not_taken_for_ours(line):
    line.soc.stdin.write(b"noise\xc0")
    assert run_cases("modmul", CASES, "--port", line.path) == run_cases("modmul", CASES)


def test_an_image_for_another_core_is_refused(limber, line):
    done = limber(
        "run", "modmul", "a=1", "b=1", "modulus=3", "--core=max", "--port", line.path, check=False
    )
    assert done.returncode == 1 and "needs another core" in done.stderr


def test_a_device_that_only_babbles_is_a_clear_error(limber):
    master, slave = os.openpty()
    tty.setraw(slave)
    with subprocess.Popen(["yes", b"\xc0babble"], stdout=master) as babbler:
        done = limber("run", "modmul", "--port", os.ttyname(slave), check=False)
        babbler.kill()
    assert done.returncode == 1 and "no Limber monitor on" in done.stderr and not done.stdout


def test_a_file_is_no_port(limber, tmp_path):
    (tmp_path / "notes").write_text("mine")
    done = limber("run", "modmul", "--port", tmp_path / "notes", check=False)
    assert done.returncode == 2 and "as a serial port" in done.stderr
    assert (tmp_path / "notes").read_text() == "mine"
