"""The driver's calls for hashes, signatures and new keys, and for the image `signer`."""

import ctypes
import hashlib

import pytest

from devkit import lms, rsa_keys, signing
from devkit.curves import P256
from devkit.reference import seeded_case
from tests.driver.driver_bench import CORE, Driver, Number, compile_bench, number
from tests.support.images import slots_of
from tests.support.released import RELEASED, stored_image
from tests.support.tiers import long_except

SEED, LABEL = bytes(range(32)), b"\0label"


def result_of(driver, function, length, *arguments):
    result = ctypes.create_string_buffer(length)
    assert driver.call(function, result, *arguments) == "ok"
    return result.raw


def joined(numbers, length=32):
    return b"".join(value.to_bytes(length) for value in numbers.values())


@pytest.mark.parametrize("name", signing.HASHES)
def test_a_hash(driver, name):
    for message in (b"", b"\0\0leading zeros count"):
        digest = hashlib.new(name, message).digest()
        assert result_of(driver, name, len(digest), number(message)) == digest
    assert driver.call(name, ctypes.create_string_buffer(64), number(bytes(1025))) == "unsupported"


@pytest.mark.parametrize("program", long_except(signing.ECDSA, "ecdsa-p256-sign"))
def test_ecdsa_signs_a_long_hash_and_leaves_no_key(limber, driver, program, tmp_path):
    case, bits = seeded_case(program, 256), signing.CURVES[program]
    length, digest = -(-bits // 8), ((case["hash"] + 1 << 560 - bits) - 1).to_bytes(70)
    arguments = [2 * length, number(digest), number(case["key"])]
    signature = result_of(driver, program.replace("-", "_"), *arguments)
    assert signature == joined(signing.expected(program, case), length)
    assert f"{case['key']:b}" not in f"{driver.digit_memory():b}"
    limber("asm", program, *CORE, "-o", tmp_path / "image")
    operands = slots_of((tmp_path / "image").read_bytes())
    valid = {name for name, slot in operands.items() if driver.get("valid") >> slot & 1}
    assert "key" in operands and not valid


def test_ed25519(driver):
    signature, valid = ctypes.create_string_buffer(64), ctypes.c_bool(False)
    public = result_of(driver, "ed25519_sign", 32, signature, number(LABEL), SEED)
    assert {"public": public, "signature": signature.raw} == signing.ed25519(SEED, LABEL)
    assert (
        driver.call("ed25519_verify", ctypes.byref(valid), number(LABEL), signature, public) == "ok"
    )
    assert valid.value


@pytest.mark.parametrize("program", long_except(lms.HASH_BYTES, "lms192-verify"))
def test_lms(driver, program):
    case = lms.seeded_case(program, 2, 5)

    def verdict(signature):
        valid, strings = ctypes.c_bool(True), [case["message"], signature, case["public"]]
        error = driver.call(program.replace("-", "_"), ctypes.byref(valid), *map(number, strings))
        return error, valid.value

    assert verdict(bytes(8001)) == ("unsupported", False)
    assert verdict(b"\0" + case["signature"]) == ("ok", False)
    assert verdict(case["signature"]) == ("ok", True)


@pytest.mark.long
def test_a_new_rsa_key_signs(driver):
    key, room, e = (Number * 7)(), ctypes.create_string_buffer(33 + 5 * 17), number(17)
    assert driver.call("rsa_generate", key, room, 257, e, number(SEED)) == "ok"
    signature = result_of(driver, "rsa_private", 33, ctypes.c_size_t(33), number(5), key)
    assert pow(int.from_bytes(signature), 17, rsa_keys.key_from_seed(SEED, 257, 17)["n"]) == 5


def test_signer_is_unsupported_where_it_does_not_fit(driver):
    assert driver.call("signer_load") == "unsupported"
    result_of(driver, "sha256", 32, number(b""))
    assert driver.call("signer_seed", number(SEED)) == "bad-access"
    room = ctypes.create_string_buffer(32)
    assert driver.call("signer_ed25519_public", room, number(LABEL)) == "missing-input"


@pytest.fixture(scope="module")
def roomy_library(limber, tmp_path_factory):
    folder = tmp_path_factory.mktemp("roomy")
    limber("verilog", "--set=program_words=8192", "--set=memory_digits=12288", "-o", folder)
    compile_bench(folder)
    return ctypes.CDLL(str(folder / "obj_dir/bench.so"))


@pytest.mark.long
@pytest.mark.parametrize("stored", [False, True], ids=["built in", "stored"])
def test_a_locked_signer(roomy_library, stored):
    """The stored image has other slots, and no RSA."""
    driver, signer = Driver(roomy_library), signing.Signer(SEED)
    if stored:
        assert driver.load(stored_image(RELEASED / "2/signer.txt")) == "ok"
    else:
        assert driver.call("signer_load") == "ok"
    assert driver.call("signer_seed", number(SEED[1:])) == "program-error"
    assert driver.call("signer_seed", number(SEED)) == driver.call("lock") == "ok"
    assert driver.call("signer_seed", number(bytes(32))) == "locked"
    assert driver.call("sha256", ctypes.create_string_buffer(32), number(b"")) == "unsupported"

    def call(name, length, *arguments):
        return result_of(driver, f"signer_{name}", length, number(LABEL), *arguments)

    def little(outputs):
        return outputs["result"].to_bytes(32, "little")

    assert signer.ed25519_sign(LABEL, b"\0") == {
        "public": call("ed25519_public", 32),
        "signature": call("ed25519_sign", 64, number(b"\0")),
    }
    assert call("ecdsa_p256_public", 64) == joined(signer.ecdsa_p256_public(LABEL))
    assert call("ecdsa_p256_sign", 64, number(77)) == joined(signer.ecdsa_p256_sign(LABEL, 77))
    assert call("x25519_public", 32) == little(signer.x25519_public(LABEL))
    assert call("x25519_agree", 32, little({"result": 77})) == little(
        signer.x25519_agree(LABEL, 77)
    )
    assert call("p256_public", 64) == joined(signer.p256_public(LABEL))
    x, y = P256.times(77, P256.g)
    assert call("p256_agree", 32, joined({"x": x, "y": y})) == joined(
        signer.p256_agree(LABEL, x, y)
    )

    room = ctypes.create_string_buffer(32)
    if stored:
        generate = ("signer_rsa_generate", room, number(LABEL), 256, number(3))
        assert driver.call(*generate) == "unsupported"
        return
    n, length = signer.rsa_key(LABEL, 256, 3)["n"], ctypes.c_size_t(32)
    assert call("rsa_generate", 32, 256, number(3)) == n.to_bytes(32)
    signature = result_of(driver, "signer_rsa_sign", 32, length, number(LABEL), number(5))
    assert pow(int.from_bytes(signature), 3, n) == 5
    assert driver.call("rsa_use_key", room, length, number(5)) == "missing-input"
