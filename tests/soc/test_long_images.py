"""Images that go to the monitor in pieces, and boards from before there were any."""

import random
import struct

import pytest

from tests.support import reference
from tests.support.images import ISA, header, slots_of
from tests.support.running import run_cases
from tests.support.serial_line import (
    END,
    RUN,
    boot,
    booted_line,
    framed,
    monitor_sources,
    with_buffer,
)

RELEASED_PROGRAMS = [
    *("binary-ltr", "binary-rtl", "csd", "fixed-window", "ladder", "sliding-window"),
    *("modinv", "modmul", "miller-rabin", "rsa-crt", "rsa-public"),
    *("ecdsa-p256-verify", "p256", "x25519"),
]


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
    cramped.prepare_reset()
    setattr(cramped, when, [bytes] * before + [reset])
    assert outputs_of(source, "--port", cramped.path) == outputs
    assert not getattr(cramped, when)


@pytest.fixture(scope="module")
def old_board(limber, tmp_path_factory):
    """The first release's `fast`, with a monitor that takes no pieces and keeps no keys."""
    unused = {"LOAD_BEGIN": "250", "LOAD_PIECE": "251", "LOAD_END": "252"}
    unused |= {"GIVE_KEYS": "246", "RUN_KEEPING": "247", "LOCK": "248", "DISCARD_KEYS": "249"}
    changes = {f"LIMBER_MONITOR_{name}": number for name, number in unused.items()}
    changes["case MONITOR_DESCRIBE"] = "case 245"
    sources = monitor_sources(tmp_path_factory.mktemp("old"), changes | with_buffer(16 << 10))
    with booted_line(
        "--set=program_words=1024", "--set=sum_unit=false", "--core-clk-freq=1e6", *sources
    ) as line:
        yield line


@pytest.mark.long
@pytest.mark.parametrize("program", RELEASED_PROGRAMS)
def test_an_old_board_runs_the_released_programs(old_board, program):
    case = reference.seeded_case(program, 256, 0)
    [result] = run_cases(program, [case], "--core=fast", "--port", old_board.path)
    assert result.outputs == reference.expected(program, case)


@pytest.mark.long
def test_an_old_board_does_not_say_which_core_it_has(limber, old_board):
    call = ["run", "modmul", "a=6", "b=7", "modulus=11", "--port", old_board.path]
    assert "0x9" in limber(*call).stdout
    done = limber(*call, "--core=max", check=False)
    assert done.returncode == 1 and "needs another core" in done.stderr


@pytest.mark.long
def test_an_old_board_cannot_keep_keys_and_still_runs_single_cases(limber, old_board):
    case = reference.seeded_case("rsa-crt", 64, 0)
    call = ["run", "rsa-crt", *(f"{name}={value}" for name, value in case.items())]
    done = limber(*call, "--lock", "--port", old_board.path, check=False)
    assert (done.returncode, done.stdout) == (1, "") and "monitor is too old" in done.stderr
    output = reference.expected("rsa-crt", case)["output"]
    assert hex(output) in limber(*call, "--port", old_board.path).stdout


@pytest.mark.long
@pytest.mark.parametrize(
    ("core", "words", "error"), [("fast", 1025, "unsupported"), ("max", 4096, "too-long")]
)
def test_an_image_that_outgrows_an_old_board_gets_advice(
    limber, old_board, filled, core, words, error
):
    source, _ = filled(core, words)
    done = limber("run", source, "--core", core, "--port", old_board.path, check=False)
    assert done.returncode == 1
    assert f"({error})" in done.stderr and "--set program_words=1024" in done.stderr


def test_no_demonstration_s_image_outlasts_the_boot(limber, tmp_path):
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
    reply, _ = soc.communicate(framed(RUN + b"\0" + entry_0_with_no_operands))
    assert reply.startswith(END + RUN + b"\0" + words(ISA["errors"]["no-such-entry"]["code"]))
