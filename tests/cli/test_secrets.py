"""What the command says of secrets, sizes, widths and byte order, and where it leaves none."""

import json
import os
import re
import signal
import stat
import subprocess
from pathlib import Path

import pytest

from devkit.paths import BINARY
from tests.support.serial_line import wait_until

REVEALING = """
.input secret k, like=16
.output r
.small low
bits low, k, 0, 3
reveal low, "three bits may be known"
mov r, 0
.while low
mov low, low - 1
.end
"""


def test_an_image_keeps_its_reveals_and_the_judge_names_the_line_without_them(limber, tmp_path):
    source, image, machine = (tmp_path / name for name in ["a.uasm", "a.img", "machine.uasm"])
    source.write_text(REVEALING)
    limber("asm", source, "-o", image)
    lines = limber("disasm", image).stdout.splitlines()
    machine.write_text("\n".join(lines))
    for program in [source, image, machine]:
        assert "r = 0x0" in limber("run", program, "k=5", "--check-secrets").stdout

    lines = [line for line in lines if not line.startswith(".reveal")]
    machine.write_text("\n".join(lines))
    [branch] = [number for number, line in enumerate(lines, 1) if "jnz" in line]
    expecting_an_error = ["--cases", "/dev/stdin", "--check-secrets", "--json"]
    done = limber("run", machine, *expecting_an_error, input='{"k":5,"r":null}', check=False)
    assert (done.returncode, json.loads(done.stdout)["code"]) == (1, "secret-leak")
    assert f"machine.uasm:{branch}: a secret decides a branch" in done.stdout
    limber("run", machine, "k=5")


def test_the_judge_names_a_source_s_line_and_runs_only_on_the_model(limber):
    power = ["run", "ladder", "base=2", "exponent=3", "modulus=11", "--check-secrets"]
    done = limber(*power, "--core=multiplierless", "--allow-variable-time", check=False)
    assert "ladder.uasm:" in done.stderr and "[secret-leak]" in done.stderr
    assert limber(*power, "--on=rtl", check=False).returncode == 2


def test_a_secret_s_length_is_warned_of_once_with_its_cure(limber):
    cases = "\n".join(json.dumps({"exponent": 2**bits}) for bits in [3, 40, 90])
    power = ["run", "ladder", "base=2", "modulus=1009", "--cases", "/dev/stdin"]
    assert limber(*power, input=cases).stderr.count("--bits exponent=N") == 1
    assert "warning" not in limber(*power, "--bits", "exponent=96", input=cases).stderr


def test_a_value_that_outgrows_its_bits_is_warned_of(limber, tmp_path):
    source, image = tmp_path / "a.uasm", tmp_path / "a.img"
    source.write_text(".input a\n.output r, bits=9\n.integer u, bits=8\nmov u, a\nmov r, u\n")
    limber("asm", source, "-o", image)
    assert limber("run", source, "a=255").stderr == ""
    [warning] = limber("run", source, "a=256").stderr.splitlines()
    assert "a.uasm:4" in warning and "`u` outgrew its 8 bits" in warning
    for program in [source, image]:
        assert "`r` outgrew its 9 bits" in limber("run", program, "a=512").stderr


def test_little_endian_bytes_are_read_and_shown_in_their_order(limber, tmp_path):
    source, image, machine = (tmp_path / name for name in ["a.uasm", "a.img", "machine.uasm"])
    source.write_text(
        ".input a, endian=Little\n.input b\n.output r, bits=33, endian=little\n.output s\n"
        "mov r, a\nmov s, b\n"
    )
    limber("asm", source, "-o", image)
    limber("disasm", image, "-o", machine)
    for program in [source, image, machine]:
        for a in ["01:02:\n  00", "0x201", "513"]:
            lines = limber("run", program, f"a={a}", "b=01:02", "r=01:02:00").stdout.splitlines()
            assert lines[:2] + lines[3:] == ["r = 0x201", "s = 0x102", "r.bytes = 0102000000"]
    shown = json.loads(limber("run", source, "a=1", "b=2", "--json").stdout)
    assert (shown["outputs"], shown["bytes"]) == ({"r": "0x1", "s": "0x2"}, {"r": "0100000000"})


@pytest.mark.parametrize(
    ("arguments", "status", "lines"),
    [
        ("run modmul a=1 b=2 modulus=4", 1, 0),
        ("run modmul b=2 modulus=5 --cases /dev/stdin", 0, 2),
        ("run ladder base=2 exponent=999 modulus=5", 0, 2),
        ("check absent", 2, 0),
    ],
)
def test_a_standard_error_that_cannot_be_written_changes_nothing(arguments, status, lines):
    reader, closed_pipe = os.pipe()
    os.close(reader)
    for target in ["/dev/full", closed_pipe]:
        with open(target, "w") as errors:
            streams = {"input": b'{"a":1}\n{"a":2}', "stdout": subprocess.PIPE, "stderr": errors}
            done = subprocess.run([BINARY, *arguments.split()], **streams)
        assert (done.returncode, len(done.stdout.splitlines())) == (status, lines)


@pytest.mark.parametrize(
    "view", [["--timeline"], ["--on=rtl", "--core=tiny", "--wave"]], ids=lambda view: view[-1]
)
def test_only_the_user_can_read_a_record_of_a_run(limber, tmp_path, view):
    record = tmp_path / "record"
    for _ in ["new", "in place of one that others could read"]:
        limber("run", "ladder", "base=2", "exponent=3", "modulus=11", *view, record)
        assert stat.S_IMODE(record.stat().st_mode) == 0o600 and record.stat().st_size > 0
        record.chmod(0o644)


def test_a_wave_under_way_is_private_and_goes_at_a_signal(tmp_path):
    power = ["ladder", "base=2", f"exponent={2**1000}", f"modulus={2**1000 + 1}"]
    command = [BINARY, "run", *power, "--on=rtl", "--core=tiny", "--wave", tmp_path / "wave"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}) as run:
        wait_until(lambda: list(tmp_path.glob("limber-*/wave.fst")))
        [folder] = tmp_path.glob("limber-*")
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        run.terminate()
        assert run.wait(60) == -signal.SIGTERM
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "call", ["run x25519 --key", "agent --socket s --on rtl --secret", "boot --core swift --secret"]
)
def test_a_command_hides_its_memory_before_it_reads_a_secret(tmp_path, call):
    os.mkfifo(tmp_path / "secret")
    # Root owns the files in /proc of a process that cannot be dumped or traced.
    group = os.getegid() or 1
    with subprocess.Popen([BINARY, *call.split(), "secret"], cwd=tmp_path, group=group) as command:
        with open(tmp_path / "secret", "w"):
            process = Path(f"/proc/{command.pid}")
            assert re.search(r"Max core file size +0 +0 ", (process / "limits").read_text())
            assert (process / "mem").stat().st_gid == 0
        assert command.wait(60) != 0
