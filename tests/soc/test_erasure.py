"""No secret outlasts its use in the SoC's RAM or on its line, however it was given."""

import hashlib
import json
import os
import random
import re

import pytest

from devkit import reference
from devkit.openssl import openssl, verify_ecdsa
from devkit.running import run_cases, run_lines
from tests.support.serial_line import (
    END,
    RUN,
    booted_line,
    framed,
    payloads,
    wait_until,
)
from tests.support.ssh import key_lines, running_agent
from tests.support.traces import cpu_memories, holders, in_ram, on_line

SECRET = random.Random(1).randbytes(32)
KEY = int.from_bytes(SECRET)
SWIFT_25F = ["--board=ulx3s", "--device=25F", "--core=swift", "--sim"]
REMAINDER = """
.input {kind} k, bits=256, like=256
.input divisor, bits=16
.output rest, bits=16
.modulus m, bits=16
.residue x, mod=m
setmod m, divisor
enter x, k
leave rest, x
"""


@pytest.fixture(scope="module")
def line(limber):
    with booted_line() as line:
        yield line


def assert_erased(line, secrets):
    assert not in_ram(line, secrets) and not on_line(line.printed, secrets)


def start_frame(line, payload, secrets):
    """Sends all of a request but its CRC and its end. The search must now find the secret."""
    found = holders(cpu_memories(line, framed(payload)[:-5]), secrets)
    assert {"main_ram", "mem"} & set(found)


def check_every_ending(line, secrets):
    """The request that gave these secrets comes again: garbled, unfinished, and cut by a reset."""
    assert_erased(line, secrets)
    request = next(each for each in payloads(line.sent) if holders({"sent": each}, secrets))

    start_frame(line, request, secrets)
    garbled = line.memories(END)
    assert not holders(garbled, secrets)

    start_frame(line, request, secrets)
    wait_until(lambda: not holders(line.memories(), secrets), seconds=60)

    start_frame(line, request, secrets)
    line.reset_between_requests()
    assert not holders(line.memories(), secrets) and not on_line(line.printed, secrets)


def test_an_input_of_one_run(line, source):
    program = source(REMAINDER.format(kind="secret"))
    [result] = run_cases(program, [{"k": KEY, "divisor": 65521}], "--port", line.path)
    assert result.outputs == {"rest": KEY % 65521}
    used_stack = line.memories()["sram"].lstrip(b"\0")
    check_every_ending(line, [KEY])
    # A call that reached deeper than the monitor erases would leave more than a fresh start does.
    assert len(used_stack) <= len(line.memories()["sram"].lstrip(b"\0"))


@pytest.mark.long
@pytest.mark.parametrize("flag", ["--sequence", "--lock"])
def test_a_kept_key(line, source, flag):
    line.sent.clear()
    program = source(REMAINDER.format(kind="key secret") + '.lockable "it is a test"\n')
    done = run_lines(program, [{"divisor": 65521}], flag, f"k={KEY}", "--port", line.path)
    assert json.loads(done.stdout)["outputs"] == {"rest": hex(KEY % 65521)}
    check_every_ending(line, [KEY])


def private_numbers(key):
    text = openssl("pkey", "-in", key, "-text", "-noout").decode()
    numbers = re.findall(r"^(\w+):\n((?: .*\n)+)", text, re.MULTILINE)
    public = ("modulus", "pub")
    return [int(re.sub(r"\W", "", digits), 16) for name, digits in numbers if name not in public]


@pytest.mark.long
def test_an_rsa_key_from_a_file(limber, line, tmp_path):
    key = tmp_path / "key.pem"
    openssl("genpkey", "-algorithm", "RSA", "-pkeyopt", "rsa_keygen_bits:2048", "-out", key)
    limber("run", "rsa-crt", "--key", key, "input=5", "--port", line.path)
    check_every_ending(line, private_numbers(key))


@pytest.mark.long
def test_a_secret_output(line):
    case = reference.seeded_case("modmul", 4096)
    [result] = run_cases("modmul", [case], "--port", line.path)
    secrets = [result.outputs["result"]]
    assert on_line(line.printed, secrets) and not in_ram(line, secrets)

    request = [each for each in payloads(line.sent) if each.startswith(RUN)][-1]
    with line.paused():
        line.soc.stdin.write(framed(request))
        line.printed.clear()
        while not on_line(line.printed, secrets):
            line.printed += line.soc.stdout.read(1)
        line.reset()
    assert not payloads(line.printed), "the reset came too late to cut the reply short"
    start = line.printed[line.printed.index(b"LiteX") :]
    assert not in_ram(line, secrets) and not on_line(start, secrets)


@pytest.mark.long
def test_a_reset_during_a_run(line):
    def reset_once_it_runs(request):
        line.soc.stdin.write(request)
        while not request.endswith(END):
            request = os.read(line.master, 4096)
            line.soc.stdin.write(request)
        assert line.soc.stdout.read(1) == END, "a sign of life"
        line.reset()
        found.append(holders(line.memories(), secrets))
        return b""

    case, found = reference.seeded_case("ladder", 1024), []
    secrets, line.on_run = [case["base"], case["exponent"]], [reset_once_it_runs]
    [result] = run_cases("ladder", [case], "--port", line.path)
    assert result.outputs == reference.expected("ladder", case) and found == [[]]
    assert_erased(line, secrets)


@pytest.mark.long
def test_the_agent_s_seed(limber, tmp_path):
    (tmp_path / "seed").write_bytes(SECRET)
    with booted_line(*SWIFT_25F) as line:
        options = ["--secret", tmp_path / "seed", "--port", line.path]
        with running_agent(tmp_path / "socket", *options) as agent:
            assert agent.printed_keys == key_lines(SECRET)
        check_every_ending(line, [SECRET])


@pytest.mark.long
def test_a_seed_in_the_firmware(limber, tmp_path):
    (tmp_path / "seed").write_bytes(SECRET)
    with booted_line(*SWIFT_25F, "--secret", tmp_path / "seed") as line:
        assert_erased(line, [SECRET])
        with running_agent(tmp_path / "socket", "--port", line.path) as agent:
            assert agent.printed_keys == key_lines(SECRET)
        assert_erased(line, [SECRET])
        line.reset_between_requests()
        assert_erased(line, [SECRET])
        done = limber("agent", "--socket", tmp_path / "socket", "--port", line.path, check=False)
    assert done.returncode == 1 and "no copy of the seed left" in done.stderr


@pytest.mark.long
def test_a_board_that_copies_its_firmware_from_flash(limber, source):
    with booted_line("--board=icebreaker", "--sim") as line:
        program = source(REMAINDER.format(kind="secret"))
        [result] = run_cases(program, [{"k": KEY, "divisor": 65521}], "--port", line.path)
        assert result.outputs == {"rest": KEY % 65521}
        check_every_ending(line, [KEY])


@pytest.mark.long
def test_the_ulx3s_signs_with_openssl_s_key_and_keeps_nothing_of_it(limber, tmp_path):
    key, public = tmp_path / "key.pem", tmp_path / "public.der"
    openssl("genpkey", "-algorithm", "EC", "-pkeyopt", "ec_paramgen_curve:P-256", "-out", key)
    openssl("pkey", "-in", key, "-pubout", "-outform", "DER", "-out", public)
    digest = hashlib.sha256(b"a message").digest()
    with booted_line("--board=ulx3s", "--sim") as line:
        call = ["ecdsa-p256-sign", "--key", key, f"hash=0x{digest.hex()}", "--port", line.path]
        outputs = json.loads(limber("run", *call, "--json").stdout)["outputs"]
        verify_ecdsa(public, digest, int(outputs["r"], 16), int(outputs["s"], 16))
        line.reset_between_requests()
        check_every_ending(line, private_numbers(key))
