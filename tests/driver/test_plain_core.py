"""The hosts serve `least`, which cannot be locked, and leave no secret in any of its RAMs."""

import ctypes
import random
import struct
from contextlib import nullcontext

import pytest

from devkit.isa import ISA
from litex_limber import CoreError, RemoteLimber
from litex_limber.bus import LEAST_PLAIN_TIMEOUT
from tests.driver.driver_bench import NO_LIMIT, Input, Output, compile_bench, number
from tests.driver.monitor_frames import converse, frame
from tests.support.images import slots_of

pytestmark = pytest.mark.long

COMMANDS = ISA["monitor"]
SQUARE = """
.input  {key} secret value, bits=128, like=128
.input  secret n, bits=128, like=128
.input  turns, bits=16
.output square, bits=128
.modulus m, bits=128
.residue x, mod=m
.small  left
        setmod  m, n
        enter   x, value
        mul     x, x, x
        leave   square, x
        bits    left, turns, 0, 16
        require left, "no-turns", "there must be a turn"
    .while left
        mov     left, left - 1
    .end
"""
LIMIT = 100_000
# How a call ends, by the `turns` that make it end so. The last input is refused if it is too long.
ENDINGS = {"ok": 1, "program-error": 0, "cycle-limit": 0xFFFF, "too-long": 0x1_0000}


@pytest.fixture(scope="module")
def library(limber, tmp_path_factory):
    folder = tmp_path_factory.mktemp("least")
    limber("verilog", "--core=least", "-o", folder)
    compile_bench(folder)
    return ctypes.CDLL(str(folder / "obj_dir" / "bench.so"))


@pytest.fixture(scope="module", params=["", "key"], ids=["input", "key"])
def image(request, limber, tmp_path_factory):
    source = tmp_path_factory.mktemp("square") / "square.uasm"
    source.write_text(SQUARE.format(key=request.param))
    limber("asm", source, "--core=least", "-o", source.with_suffix(".img"))
    return source.with_suffix(".img").read_bytes()


def telling_rams(driver, call):
    """The RAMs that differ after `call(value, n)` with two pairs of secrets."""
    found = []
    for seed in (1, 2):
        numbers = random.Random(seed)
        call(numbers.getrandbits(127), numbers.getrandbits(128) | 1 << 127 | 1)
        found.append(driver.rams())
    return [name for name in found[0] if found[0][name] != found[1][name]]


def test_a_bare_run_shows_in_the_rams_until_a_wipe(driver, image):
    def run(value, n):
        assert driver.load(image) == "ok"
        for name, given in {"value": value, "n": n, "turns": 1}.items():
            assert driver.write(slots_of(image)[name], given.bit_length(), given) == "ok"
        assert driver.run() == "ok"

    def run_and_wipe(value, n):
        run(value, n)
        assert driver.call("wipe") == "ok"

    # The digit memory, the modulus memory and the registers.
    assert len(telling_rams(driver, run)) >= 3
    assert telling_rams(driver, run_and_wipe) == []


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_call_of_the_c_driver_leaves_nothing(driver, image, ending):
    slots, result = slots_of(image), ctypes.create_string_buffer(16)
    output = Output(slots["square"], ctypes.addressof(result), 16)

    def call(value, n):
        given = {"value": (128, value), "n": (128, n), "turns": (16, ENDINGS[ending])}
        inputs = (Input * 3)(*(Input(slots[k], bits, number(v)) for k, (bits, v) in given.items()))
        arguments = inputs, ctypes.c_size_t(3), ctypes.byref(output), ctypes.c_size_t(1)
        assert driver.call("call", 0, *arguments) == ending
        assert ending != "ok" or int.from_bytes(result.raw) == value * value % n
        if slots["value"] >= ISA["constants"]["kept_slots_from"]:
            assert driver.call("discard_key") == "ok"

    assert driver.load(image) == "ok"
    driver.library.limber_set_timeout(driver.core, ctypes.c_uint64(LIMIT))
    assert telling_rams(driver, call) == []


@pytest.mark.parametrize(("room", "ending"), [(16, "ok"), (1, "short-buffer")])
def test_a_built_in_call_leaves_nothing(driver, room, ending):
    def call(exponent, modulus):
        result, numbers = ctypes.create_string_buffer(room), map(number, (3, exponent, modulus))
        assert driver.call("modexp", result, ctypes.c_size_t(room), *numbers) == ending
        assert ending != "ok" or int.from_bytes(result.raw) == pow(3, exponent, modulus)

    assert telling_rams(driver, call) == []


def job(command, slots, limit, **inputs):
    body = struct.pack("<IQIII", 0, limit, 1, slots["square"], len(inputs))
    for name, value in inputs.items():
        body += struct.pack("<III", slots[name], value.bit_length(), 16) + value.to_bytes(16)
    return frame(COMMANDS[command], body)


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("command", ["run", "run_keeping"])
def test_a_job_or_a_sequence_of_the_monitor_leaves_nothing(driver, image, command, ending):
    def serve(value, n):
        requests = [job(command, slots_of(image), LIMIT, value=value, n=n, turns=ENDINGS[ending])]
        requests += [frame(COMMANDS["discard_keys"])] * (command == "run_keeping")
        (_, status, body), *_ = converse(driver, requests)
        assert status == ending
        assert ending != "ok" or int.from_bytes(body[12:-8]) == value * value % n

    assert driver.load(image) == "ok"
    assert telling_rams(driver, serve) == []


@pytest.mark.parametrize(
    ("turns", "timeout", "code"), [(1, 600, None), (0, 600, "no-turns"), (0xFFFF, 0.1, "timeout")]
)
def test_the_python_host_leaves_nothing(driver, client, image, turns, timeout, code):
    def run(value, n):
        assert driver.load(image) == "ok"
        with RemoteLimber(client, timeout=timeout) as core:
            core.assume_loaded(image)
            with pytest.raises(CoreError) if code else nullcontext() as raised:
                assert core.run(value=value, n=n, turns=turns) == {"square": value * value % n}
            assert not code or raised.value.code == code

    assert telling_rams(driver, run) == []


def test_every_host_refuses_the_lock(driver, client, image):
    with RemoteLimber(client, timeout=600) as core:
        core.load(image)
        with pytest.raises(CoreError, match="no vault, so it cannot be locked"):
            core.lock()
        assert driver.call("lock") == "unsupported"
        assert converse(driver, [frame(COMMANDS["lock"])])[0][1] == "unsupported"
        assert core.run(value=3, n=7, turns=1) == {"square": 2}
        core.wipe()
    assert driver.get("valid") == 0


def test_no_access_comes_near_the_least_timeout_of_a_bus(driver, image):
    slots, longest = slots_of(image), driver.library.bench_longest_access
    driver.library.bench_time_accesses(driver.core)
    assert driver.load(image) == "ok"
    for bits in (1, 31, 33, 97, 128):
        for name in ("value", "n"):
            assert driver.write(slots[name], bits, 2**bits - 1) == "ok"
        assert driver.write(slots["turns"], 1, 1) == driver.run(0, NO_LIMIT) == "ok"
        assert driver.read(slots["square"], 16) == ("ok", 0)
    assert 32 < longest() <= 0.6 * LEAST_PLAIN_TIMEOUT
