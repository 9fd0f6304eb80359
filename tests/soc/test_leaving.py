"""However a host leaves, the next one who opens the port cannot use its keys."""

import os
import signal
import struct
import subprocess

import pytest

from devkit.isa import ISA
from devkit.paths import BINARY
from tests.support.serial_line import (
    DISCARD_KEYS,
    RUN_KEEPING,
    booted_line,
    payloads,
    wait_until,
)

# `use` needs the key, and `spin` would take hours to simulate.
PROGRAM = """
.input key secret k, bits=64, like=64
.entry use
  .integer copy, bits=64
    mov copy, k
.end
.entry spin
  .small forever
    mov forever, 1
  .while forever
    mov forever, forever | 1
  .end
.end
"""
USE_WITHOUT_TOKEN = RUN_KEEPING + b"\x77" + struct.pack("<IQII", 0, 10**6, 0, 0)
MISSING_INPUT = ISA["errors"]["missing-input"]["code"]
ENDINGS = [signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT]


@pytest.fixture(scope="module")
def line(limber):
    with booted_line() as line:
        yield line


@pytest.fixture
def start(line, source, tmp_path):
    """Starts a sequence of these entries."""

    def with_usual_signals():
        for ending in [signal.SIGINT, *ENDINGS]:
            signal.signal(ending, signal.SIG_DFL)

    def start(entries, *options, stdout=subprocess.PIPE):
        cases = tmp_path / "cases.jsonl"
        cases.write_text("".join(f'{{"entry": "{entry}"}}\n' for entry in entries))
        call = [source(PROGRAM), "k=12345", "--sequence", "--cases", cases, "--port", line.path]
        line.sent.clear()
        command = [BINARY, "run", *call, *options]
        return subprocess.Popen(command, stdout=stdout, preexec_fn=with_usual_signals)

    return start


def runs(line):
    return [request for request in payloads(line.sent) if request.startswith(RUN_KEEPING)]


def assert_discarded(line):
    wait_until(lambda: payloads(line.sent)[-1].startswith(DISCARD_KEYS), seconds=30)
    assert line.ask(runs(line)[0]) != 0, "not even with the token"
    assert line.ask(USE_WITHOUT_TOKEN) == MISSING_INPUT


@pytest.mark.parametrize(
    "ending", [signal.SIGINT, *(pytest.param(each, marks=pytest.mark.long) for each in ENDINGS)]
)
def test_a_signal_aborts_a_long_run_and_discards_the_keys(line, start, ending):
    with start(["use", "spin"]) as host:
        wait_until(lambda: len(runs(line)) == 2)
        host.send_signal(ending)
        assert host.wait(60) == -ending
    assert_discarded(line)


@pytest.mark.long
@pytest.mark.parametrize("reader", ["gone", "full disk"])
def test_output_that_cannot_be_written_discards_the_keys(line, start, reader):
    ends = os.pipe()
    os.close(ends[0])
    with open(ends[1] if reader == "gone" else "/dev/full", "w") as output:
        assert start(["use"] * 3, stdout=output).wait(600) == 1
    assert len(runs(line)) == 1
    assert_discarded(line)


@pytest.mark.long
def test_the_keys_of_a_host_that_is_killed_serve_no_other(line, start):
    def kill(request):
        host.kill()
        return b""

    line.on_run = [bytes, kill]
    with start(["use"] * 2) as host:
        assert host.wait(600) == -signal.SIGKILL
    [with_token] = runs(line)
    assert line.ask(with_token[:2] + b"\x76" + with_token[3:]) == 0, "the keys are still there"
    assert line.ask(USE_WITHOUT_TOKEN) == MISSING_INPUT
    assert line.ask(with_token) != 0
