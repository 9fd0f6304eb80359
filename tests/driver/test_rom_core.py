"""The C driver and the Python host on ROM cores."""

import ctypes
import random
import threading

import pytest
from litex import RemoteClient
from litex.tools.litex_server import RemoteServer

from devkit import reference
from litex_limber import CoreError, RemoteLimber
from tests.driver.bridge import CSR_CSV, Bridge
from tests.driver.driver_bench import CORE, Driver, compile_bench, number, rsa_key
from tests.driver.test_crypto_calls import call, modexp, rsa_private
from tests.support.images import slots_of

pytestmark = pytest.mark.long

CONSTANTS = [random.Random(seed).getrandbits(2000) for seed in range(36)]
SUMS = "\n".join(f"iadd sum, sum, {constant:#x}" for constant in CONSTANTS)
# The written key lies below the constants, which take two slots.
SOURCE = f"""
.lockable "its key guards nothing"
.const  LAST = 1
.key    code, bits=96
.entry choose
  .input  secret new, bits=96, like=96
    keep    code, new, 96
.end
.entry total
  .input  addend, bits=64
  .output sum, bits=2016
    iadd    sum, code, addend
    {SUMS}
    iadd    sum, sum, LAST
.end
"""
KEY = 0xABCDEF_0123_4567_89AB_CDEF
TOTAL = KEY + 2 + sum(CONSTANTS) + 1


def bench_with(limber, folder, program):
    limber("verilog", *CORE, "--program", program, "-o", folder)
    compile_bench(folder)
    return ctypes.CDLL(str(folder / "obj_dir" / "bench.so"))


@pytest.fixture(scope="module")
def summing(limber, tmp_path_factory):
    """The bench, its image, and one that differs only in a constant."""
    folder = tmp_path_factory.mktemp("rom")
    (folder / "sum.uasm").write_text(SOURCE)
    library = bench_with(limber, folder, folder / "sum.uasm")
    limber("asm", folder / "sum.uasm", *CORE, "-DLAST=2", "-o", folder / "other.img")
    return library, *((folder / name).read_bytes() for name in ("limber_rom.img", "other.img"))


def total(driver, slots):
    assert driver.write(slots["addend"], 64, 2) == "ok"
    error = driver.run(1)
    return driver.read(slots["sum"], 252)[1] if error == "ok" else error


def choose(driver, slots):
    assert driver.write(slots["new"], 96, KEY) == driver.run(0) == "ok"


def holds_key(driver):
    return f"{KEY:b}" in f"{driver.digit_memory():b}"


@pytest.mark.parametrize("way", ["load", "load_in_pieces"])
def test_a_load_knows_the_image_and_only_drops_the_keys(summing, way):
    library, image, other = summing
    driver, slots = Driver(library), slots_of(image)
    load = getattr(driver, way)
    choose(driver, slots)
    assert total(driver, slots) == TOTAL

    assert load(other) == "fixed-image"
    assert load(image[:100] + b"x" + image[101:]) == "bad-image"
    assert load(image) == "ok"
    assert total(driver, slots) == "missing-input"
    choose(driver, slots)
    assert driver.call("scrub") == driver.call("lock") == "ok"
    assert load(image) == "locked"
    assert total(driver, slots) == TOTAL


@pytest.mark.parametrize("way", ["wipe", "unload", "discard_key", "reset"])
def test_a_written_key_is_erased_and_the_constants_are_not(summing, way):
    library, image, _ = summing
    driver, slots = Driver(library), slots_of(image)
    choose(driver, slots)
    assert driver.call("scrub") == "ok" and holds_key(driver)
    if way == "reset":
        library.bench_reset(driver.core)
        driver = driver.another_handle()
    else:
        assert driver.call(way) == "ok"
    assert not holds_key(driver)
    choose(driver, slots)
    assert total(driver, slots) == TOTAL


def test_the_python_host_knows_the_image(summing, tmp_path):
    library, image, other = summing
    server = RemoteServer(Bridge(), "127.0.0.1", 0)
    server.open()
    server.comm.driver = Driver(library)
    threading.Thread(target=server._serve_thread, daemon=True).start()
    (tmp_path / "csr.csv").write_text(CSR_CSV)
    client = RemoteClient(*server.socket.getsockname(), csr_csv=tmp_path / "csr.csv")
    client.open()
    client.socket.settimeout(60)
    with RemoteLimber(client, timeout=600) as core:
        for name_image in (core.load, core.assume_loaded):
            with pytest.raises(CoreError, match="another image in ROM"):
                name_image(other)
            name_image(image)
        for _ in ("after a load", "after a wipe"):
            core.run("choose", new=KEY)
            assert core.run("total", addend=2) == {"sum": TOTAL}
            core.wipe()
        core.run("choose", new=KEY)
    assert not holds_key(server.comm.driver)
    client.close()


def test_a_built_in_call_uses_the_rom_and_the_others_are_unsupported(limber, tmp_path):
    driver = Driver(bench_with(limber, tmp_path, "rsa-crt"))
    key = reference.seeded_case("rsa-crt", 256)
    signature = reference.expected("rsa-crt", key)["output"]
    for _ in ("after power-up", "after a reset"):
        assert rsa_private(driver, key, key["input"]) == signature
        assert modexp(driver, 3, 5, 7) == "unsupported"
        assert driver.call("rsa_set_key", rsa_key(key)) == driver.call("lock") == "ok"
        assert call(driver.another_handle(), "rsa_use_key", 32, number(key["input"])) == signature
        driver.library.bench_reset(driver.core)
