"""What `RemoteLimber` leaves in a core, which LiteX's own server reaches on the driver's bench."""

import json
import os
import random
import signal
import struct
import subprocess
import sys
import threading
import time
import traceback
import zlib

import pytest

from devkit import reference
from devkit.isa import ISA
from devkit.paths import BINARY, ROOT
from devkit.running import run_cases
from litex_limber import CoreError, RemoteLimber, WithSize
from tests.driver.driver_bench import CORE, rsa_key
from tests.support.images import header, slots_of
from tests.support.long_constants import SOURCE, TOTAL

SECRET, KEY = 0xC0FFEE_0DDBA11_5EED_F00D_FACE_1, 0xABCDEF_0123_4567_89AB_CDEF
SQUARE = SECRET * SECRET
PROGRAM = """
.entry square
  .input  secret a, bits=144
  .input  b, bits=64
  .output result, bits=288
  .small  low
    imul    result, a, a
    bits    low, b, 0, 8
    require low, "zero", "b is zero"
.end
.entry endless
  .input  secret c, bits=144
  .while 1
  .end
.end
"""
GUESS = """
.input  key secret pin, bits=96, like=96
.input  attempt, bits=96
.small  same
    eq      same, attempt, pin
    require same, "wrong-pin", "the PINs differ"
"""
WRITTEN = """
.key    code, bits=96
.entry choose
  .input  secret new, bits=96, like=96
    keep    code, new, 96
.end
.entry try
  .input  secret guess, bits=96, like=96
  .small  right
    eq      right, guess, code
    require right, "wrong-guess", "that is not the code"
.end
"""
SCRIPT = """
import sys
from litex import RemoteClient
from litex_limber import RemoteLimber

client = RemoteClient("127.0.0.1", int(sys.argv[1]), csr_csv="csr.csv")
client.open()
client.socket.settimeout(60)
core = RemoteLimber(client)
core.assume_loaded("p.img")
core.give_keys(pin=int(sys.argv[2]))
print("given", flush=True)
sys.stdin.read()
client.close()
"""


@pytest.fixture
def loaded(client, driver, source):
    """`loaded(text)` gives a handle and its image. The C driver loads it, which is quicker."""
    with RemoteLimber(client, timeout=600) as core:

        def load(text, change=lambda image: image):
            image = change(subprocess.check_output([BINARY, "asm", source(text), *CORE]))
            assert driver.load(image) == "ok"
            core.assume_loaded(image)
            return core, image

        yield load


def holds(driver, *numbers):
    """Whether the core's RAM has the middle of any of them."""
    memory = f"{driver.digit_memory():b}"
    return any(f"{number:b}"[8:72] in memory for number in numbers)


def is_clean(driver, image):
    driver.put("select", slots_of(image)["result"])
    shows_output = driver.get("size") != 0
    is_busy = driver.get("status") & 1
    return not (shows_output or is_busy or driver.get("valid") or holds(driver, SECRET, SQUARE))


def refusal(call, *arguments, **inputs):
    with pytest.raises(CoreError) as raised:
        call(*arguments, **inputs)
    return raised.value


def at(kind, register):
    window = ISA["constants"]["data_window"]
    return kind, window + 1 if register == "data" else ISA["registers"][register]["at"]


def press_ctrl_c():
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
    time.sleep(0.1)


def test_a_run_an_error_and_a_timeout_leave_nothing(loaded, driver, server):
    core, image = loaded(PROGRAM)
    seen = []
    server.comm.before[at("read", "data")] = lambda: seen.append(holds(driver, SQUARE))
    assert core.run("square", a=SECRET, b=1) == {"result": SQUARE}
    assert seen == [True] and is_clean(driver, image)
    assert refusal(core.run, "square", a=SECRET, b=0).code == "zero"
    assert is_clean(driver, image)
    core.timeout = 0
    assert refusal(core.run, "endless", c=SECRET).code == "timeout"
    assert is_clean(driver, image)


@pytest.mark.parametrize("step", ["write data", "write start", "read size", "read data"])
def test_ctrl_c_leaves_nothing_and_the_next_run_is_right(loaded, driver, server, step):
    core, image = loaded(PROGRAM)
    server.comm.before[at(*step.split())] = press_ctrl_c
    with pytest.raises(KeyboardInterrupt):
        core.run("square", a=SECRET, b=1)
    assert is_clean(driver, image)
    assert core.run("square", a=3, b=1) == {"result": 9}


def test_a_late_answer_leaves_nothing_and_is_not_taken_for_the_next(loaded, driver, client, server):
    core, image = loaded(PROGRAM)
    client.socket.settimeout(3)
    server.comm.before[at("read", "data")] = lambda: time.sleep(3.5)
    assert refusal(core.run, "square", a=SECRET, b=1).code == "no-answer"
    assert is_clean(driver, image)
    client.socket.settimeout(60)
    assert core.run("square", a=3, b=1) == {"result": 9}


def test_abort_ends_and_erases_the_run_that_another_script_has_left(loaded, driver, monkeypatch):
    core, image = loaded(PROGRAM)
    assert driver.write(slots_of(image)["c"], 144, SECRET) == driver.start(1) == "ok"
    with monkeypatch.context() as patch:
        patch.setattr("litex_limber.remote.port.SETTLING_SECONDS", 0)
        assert "abort()" in str(refusal(core.run, "square", a=3, b=1))
    core.abort()
    assert is_clean(driver, image)
    assert core.run("square", a=3, b=1) == {"result": 9}


def test_neither_the_handle_nor_an_error_holds_a_secret(loaded):
    core, _ = loaded(GUESS)
    for error in [
        refusal(core.run, pin=KEY, attempt=1),
        refusal(core.give_keys, pin=KEY, other=1),
    ]:
        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__.tb_next)]
        assert len(frames) > 1 and all("inputs" not in frame.f_locals for frame in frames)
        assert str(KEY) not in repr([vars(core), *(frame.f_locals for frame in frames)])


def test_a_key_serves_the_handle_and_ends_with_it(loaded, driver):
    core, image = loaded(GUESS)
    assert refusal(core.run, pin=KEY, attempt=1).code == "wrong-pin"
    assert core.run(attempt=KEY) == {} and holds(driver, KEY)
    core.close()
    assert not holds(driver, KEY) and driver.get("valid") == 0
    core.load(image)
    assert refusal(core.run, attempt=KEY).code == "missing-input"


def test_a_written_key_outlasts_the_erasing_but_not_the_handle(loaded, driver):
    core, _ = loaded(WRITTEN)
    core.run("choose", new=KEY)
    assert core.run("try", guess=KEY) == core.run("try", guess=KEY) == {}
    assert holds(driver, KEY)
    core.close()
    assert not holds(driver, KEY) and driver.get("valid") == 0


def test_a_key_that_is_cut_short_is_erased(loaded, driver, server):
    core, _ = loaded(GUESS)
    server.comm.before[at("write", "data")] = press_ctrl_c
    with pytest.raises(KeyboardInterrupt):
        core.give_keys(pin=KEY)
    assert not holds(driver, KEY) and driver.get("valid") == 0


@pytest.mark.parametrize("ending", [None, signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_script_takes_its_key_with_it(loaded, driver, client, tmp_path, ending):
    (tmp_path / "p.img").write_bytes(loaded(GUESS)[1])
    client.close()
    command = [sys.executable, "-c", SCRIPT, str(client.port), str(KEY)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}

    def as_in_a_terminal():
        for number in (signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)

    environment = os.environ | {"PYTHONPATH": str(ROOT / "soc")}
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment, preexec_fn=as_in_a_terminal, **pipes
    ) as script:
        assert script.stdout.readline() == "given\n" and holds(driver, KEY)
        script.send_signal(ending) if ending else script.stdin.close()
        assert (script.wait(120) == 0) == (ending is None)
    assert not holds(driver, KEY) and driver.get("valid") == 0


def is_locked(driver):
    return driver.get("vault") >> ISA["layouts"]["vault"]["lock"]["at"] & 1


def test_a_locked_key_stays(loaded, client, driver):
    core, image = loaded(GUESS)
    core.give_keys(pin=KEY)
    core.lock()
    assert refusal(core.give_keys, pin=1).code == "locked"
    core.close()
    with RemoteLimber(client) as second:
        second.assume_loaded(image)
        assert second.run(attempt=KEY) == {} and is_locked(driver)


def without_verdict(image):
    """As it would have been stored before images had one."""
    words = list(struct.unpack(f"<{len(image) // 4}I", image))
    control = len(ISA["header"]) + header(image, "program_words")
    words[control + 2 * ISA["constants"]["constants_slot"] + 1] = 0
    data = struct.pack(f"<{len(words) - 1}I", *words[:-1]).replace(b"forbids_lock", b"unknown_text")
    return data + struct.pack("<I", zlib.crc32(data))


def test_the_lock_obeys_the_image_s_verdict(loaded, client, driver):
    exposed = """
    .input  key secret k, bits=96, like=96
    .input  a, bits=96
    .output sum, bits=97
        iadd    sum, k, a
    """
    core, image = loaded(exposed)
    reason = json.loads(image[-4 - 4 * header(image, "description_words") : -4])["forbids_lock"]
    assert reason in str(refusal(core.lock))
    core.load(image)
    core.give_keys(k=KEY)
    assert reason in str(refusal(core.lock))
    assert "load()" in str(refusal(core.assume_loaded, without_verdict(image)))
    second = RemoteLimber(client)
    assert "assume_loaded()" in str(refusal(second.lock))
    second.assume_loaded(image)
    assert reason in str(refusal(second.lock)) and not is_locked(driver)

    loaded(exposed, without_verdict)[0].lock()
    assert is_locked(driver)


def test_another_image_than_the_core_has_is_not_assumed(loaded, driver):
    core, image = loaded(GUESS)
    for other in [GUESS.replace("attempt, bits=96", "attempt, bits=97"), WRITTEN, PROGRAM]:
        loaded(other)
        assert "load()" in str(refusal(core.assume_loaded, image))
    core.load(image)
    assert core.run(pin=KEY, attempt=KEY) == {}


def test_the_image_that_the_c_driver_has_built_in_is_assumed(client, driver, limber, tmp_path):
    key = reference.rsa_key(random.Random(1), 130, 150)
    assert driver.call("rsa_set_key", rsa_key(key)) == driver.call("lock") == "ok"
    limber("asm", "rsa-crt", *CORE, "-o", tmp_path / "rsa.img")
    with RemoteLimber(client) as core:
        core.assume_loaded(tmp_path / "rsa.img")
        assert pow(core.run(input=WithSize(5, 280))["output"], key["e"], key["n"]) == 5


def test_long_constants_load_and_outlast_the_erasing(loaded):
    core, image = loaded(SOURCE)
    assert core.run(kept=5, addend=2) == {"sum": TOTAL + 7}
    core.assume_loaded(image)
    assert core.run(addend=4) == {"sum": TOTAL + 9}


def test_an_input_that_follows_an_unknown_key_takes_the_advised_size(loaded, client):
    core, image = loaded(GUESS.replace("attempt, bits=96", "secret attempt, bits=96, like=pin"))
    core.give_keys(pin=KEY)
    with RemoteLimber(client) as second:
        second.assume_loaded(image)
        assert "WithSize(value, bits)" in str(refusal(second.run, attempt=KEY))
        assert second.run(attempt=WithSize(KEY, 96)) == {}


def test_a_secret_that_outgrows_its_usual_size_does_not_show_by_how_much(loaded, source):
    text = ".input secret a, bits=500, like=64\n.output result, bits=1000\nimul result, a, a\n"
    core, _ = loaded(text)
    cases = [{"a": 1 << bits - 1} for bits in (64, 65, 97, 500)]
    cycles = []
    for case in cases:
        assert core.run(**case) == {"result": case["a"] ** 2}
        cycles.append(core.cycles)
    assert cycles[0] < cycles[1] == cycles[2] == cycles[3]
    assert cycles == [result.cycles for result in run_cases(source(text), cases, *CORE)]
