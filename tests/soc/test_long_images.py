"""Images that go to the monitor in pieces."""

import random
import signal
import struct

import pytest

from devkit.isa import ISA
from devkit.running import run_cases
from tests.support.images import header, slots_of
from tests.support.serial_line import (
    END,
    READY,
    RUN,
    boot,
    booted_line,
    framed,
    monitor_sources,
    payloads,
    with_buffer,
)


@pytest.fixture
def filled(limber, tmp_path):
    """Writes a sum of exactly so many program words, and gives its source and its outputs."""

    def write(additions):
        numbers = random.Random(additions)
        terms = [numbers.randrange(1, 8) for _ in range(additions)]
        body = "".join(f"mov sum, sum + {term}\n" for term in terms)
        source = tmp_path / "sum.uasm"
        source.write_text(f".output total\n.small sum\nmov sum, 0\n{body}mov total, sum\nhalt\n")
        return source, {"total": sum(terms)}

    def words_of(source, core):
        limber("asm", source, "--core", core, "-o", tmp_path / "sum.img")
        return header((tmp_path / "sum.img").read_bytes(), "program_words")

    def fill(core, words):
        source, outputs = write(100 + words - words_of(write(100)[0], core))
        assert words_of(source, core) == words
        return source, outputs

    return fill


def outputs_of(source, *options):
    [result] = run_cases(source, [{}], *options)
    return result.outputs


def test_the_rtl_runs_8192_words(filled):
    source, outputs = filled("max", 8192)
    assert outputs_of(source, "--core=max", "--on=rtl") == outputs


@pytest.mark.long
def test_a_board_with_32_kib_takes_a_full_image_of_max(filled):
    source, outputs = filled("max", 8192)
    with booted_line("--board", "ulx3s", "--device", "85F", "--sim") as line:
        assert outputs_of(source, "--core=max", "--port", line.path) == outputs


@pytest.fixture(scope="module")
def cramped(limber, tmp_path_factory):
    """A monitor whose buffer is shorter than a full program of `fast`."""
    sources = monitor_sources(tmp_path_factory.mktemp("cramped"), with_buffer(6000))
    with booted_line(*sources) as line:
        yield line


@pytest.mark.long
def test_a_piece_or_its_reply_may_be_spoilt(cramped, filled):
    def spoil_reply(request):
        cramped.spoil("up", 3, b"\x55")
        return request

    source, outputs = filled("fast", 2048)
    cramped.on_piece = [lambda request: request[:9] + request[10:], bytes, spoil_reply]
    assert outputs_of(source, "--port", cramped.path) == outputs
    assert not cramped.on_piece and not cramped.faults


@pytest.mark.long
@pytest.mark.parametrize(("when", "before"), [("on_piece", 2), ("on_run", 0)])
def test_a_board_that_is_reset_gets_every_piece_again(cramped, filled, when, before):
    def reset(request):
        cramped.reset()
        return request

    source, outputs = filled("fast", 2048)
    setattr(cramped, when, [bytes] * before + [reset])
    assert outputs_of(source, "--port", cramped.path) == outputs
    assert not getattr(cramped, when)


def test_neither_a_demonstration_s_image_nor_their_list_outlasts_the_boot(limber, tmp_path):
    def words(*values):
        return struct.pack(f"<{len(values)}I", *values)

    def string(data):
        return words(len(data)) + data

    limber("asm", "ladder", "-o", tmp_path / "ladder.img")
    image = (tmp_path / "ladder.img").read_bytes()
    slots = [slots_of(image)[name] for name in ("base", "exponent", "modulus", "result")]
    problem = b"".join(string(bytes([value])) for value in (5, 3, 19, 11))
    demos = tmp_path / "demos"
    demo = string(b"ladder") + string(image) + words(*slots)
    no_description = string(b"")
    demos.write_bytes(no_description + words(1, 8) + problem + demo)

    soc = boot([*monitor_sources(tmp_path, {}), "--data", demos])
    entry_0_with_no_operands = words(0, 10**6, 0, 0, 0)
    soc.stdin.write(framed(RUN + b"\0" + entry_0_with_no_operands))
    reply = b""
    while not payloads(reply):
        reply += soc.stdout.read(1)
    assert payloads(reply) == [RUN + b"\0" + words(ISA["errors"]["no-such-entry"]["code"])]

    # A frame that the reset cuts short lies where the list was, and looks like one.
    soc.stdin.write(END + words(1, 8) + problem)
    soc.send_signal(signal.SIGUSR1)
    printed = b""
    while READY not in printed:
        printed += soc.stdout.readline()
    soc.communicate()
    # The BIOS ends its lines with a line feed and then a carriage return.
    assert printed.split(b"Liftoff!")[1].split(b"\n\r", 1)[1] == READY
