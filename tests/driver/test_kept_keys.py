"""What the driver and the monitor can do to a key that a program wrote."""

import struct

import pytest

from devkit.isa import ISA
from tests.driver.driver_bench import CORE, NO_LIMIT
from tests.driver.monitor_frames import converse, frame
from tests.support.images import slots_of
from tests.support.sequences import RATCHET, SEED

DERIVE, STEP, SHOW = range(3)
DIVISOR, KEY = 65521, 3 * SEED
COMMANDS = ISA["monitor"]


@pytest.fixture(scope="module")
def image(limber, tmp_path_factory):
    source = tmp_path_factory.mktemp("ratchet") / "ratchet.uasm"
    source.write_text(RATCHET)
    limber("asm", source, *CORE, "-o", source.with_suffix(".img"))
    return source.with_suffix(".img").read_bytes()


@pytest.fixture
def slots(driver, image):
    """With the key derived."""
    slots = slots_of(image)
    assert driver.load(image) == driver.write(slots["seed"], 64, SEED) == "ok"
    assert driver.write(slots["label"], 2, 3) == driver.run(DERIVE) == "ok"
    return slots


def remainder(driver, slots):
    assert driver.write(slots["divisor"], 16, DIVISOR) == "ok"
    error = driver.run(SHOW)
    return driver.read(slots["rest"], 2)[1] if error == "ok" else error


def is_in_memory(driver, number):
    return f"{number:b}" in f"{driver.digit_memory():b}"


@pytest.mark.parametrize(("locked", "refusal"), [(False, "bad-access"), (True, "locked")])
def test_the_host_can_neither_read_nor_write_it(driver, slots, locked, refusal):
    assert not locked or driver.call("lock") == "ok"
    assert driver.read(slots["derived"], 10) == ("bad-access", 0)
    assert (driver.get("size"), driver.get("data")) == (0, 0)
    assert driver.write(slots["derived"], 8, 1) == refusal
    driver.put("data", 1)
    assert remainder(driver, slots) == KEY % DIVISOR


def test_a_scrub_spares_it_though_the_first_entry_keeps_it(driver, slots):
    assert driver.call("scrub") == "ok"
    assert remainder(driver, slots) == KEY % DIVISOR


@pytest.mark.parametrize("call", ["wipe", "discard_key", "unload"])
def test_it_can_be_erased(driver, slots, call):
    assert is_in_memory(driver, KEY)
    driver.call(call)
    assert driver.get("valid") == 0 and not is_in_memory(driver, KEY)


def operands(slots, **values):
    fields = (
        struct.pack("<III", slots[name], value.bit_length(), 8) + value.to_bytes(8)
        for name, value in values.items()
    )
    return struct.pack("<I", len(values)) + b"".join(fields)


def request(command, entry, slots, outputs=(), limit=NO_LIMIT, **inputs):
    head = struct.pack(f"<IQI{len(outputs)}I", entry, limit, len(outputs), *outputs)
    return frame(COMMANDS[command], head + operands(slots, **inputs))


def statuses(driver, requests):
    return [status for _, status, _ in converse(driver, requests)]


def test_the_monitor_runs_a_repeated_request_once(driver, slots):
    step, other_step = (request("run_keeping", STEP, slots, limit=n) for n in (10**6, 10**7))
    show = request("run_keeping", SHOW, slots, [slots["rest"]], divisor=DIVISOR)
    replies = converse(driver, [step, b"noise\xc0", step, other_step, show, show])
    assert [status for _, status, _ in replies] == ["ok", "bad-access", *["ok"] * 4]
    assert replies[0] == replies[2] and replies[4] == replies[5]
    assert int.from_bytes(replies[5][2][12:-8]) == (KEY + 2) % DIVISOR


@pytest.mark.parametrize("command", ["run", "discard_keys"])
def test_a_job_that_stands_alone_or_a_discard_leaves_no_key(driver, slots, command):
    assert statuses(driver, [request(command, STEP, slots)]) == ["ok"]
    assert driver.get("valid") == 0
    assert not is_in_memory(driver, SEED) and not is_in_memory(driver, KEY >> 8)


def test_the_monitor_gives_only_keys_and_nothing_undoes_its_lock(driver, slots, image):
    give = frame(COMMANDS["give_keys"], operands(slots, label=5, seed=77))
    exchanges = [
        (frame(COMMANDS["give_keys"], operands(slots, seed=77)[:-1]), "bad-access"),
        (give, "ok"),
        (frame(COMMANDS["lock"]), "ok"),
        (frame(COMMANDS["lock"]), "ok"),
        (request("run_keeping", DERIVE, slots), "missing-input"),
        (request("run", DERIVE, slots, label=2), "ok"),
        (give, "locked"),
        (frame(COMMANDS["load"], image), "locked"),
        (frame(COMMANDS["discard_keys"]), "ok"),
    ]
    requests, expected = zip(*exchanges, strict=True)
    assert statuses(driver, requests) == list(expected)
    assert remainder(driver, slots) == 2 * 77
