"""`.key` and `keep`. `rejected/key-*.uasm` are the programs that they must refuse."""

import pytest

from devkit.isa import ISA
from devkit.running import run_cases, run_lines, run_sequence
from tests.support.images import header
from tests.support.sequences import RATCHET, SEED, SHOW, STEP, check_sequence, derive, results
from tests.support.tiers import long

# It has no constant, so the linker must add the digit that makes a wipe spare its keys.
STORE = """
.key first, second, bits=100
.entry put
  .input secret a, b, bits=128, like=128
  .input count, bits=16
  .small n
    bits    n, count, 0, 16
    keep    first, a, n
    keep    second, b, 100
.end
.entry resize
  .input count, bits=16
  .small n
    bits    n, count, 0, 16
    keep    first, first, n
.end
.entry get
  .output value, length
    mov     value, first
    mov     length, size(first)
.end
.entry other
  .output value
    mov     value, second
.end
.entry crash
    fail    "crash", "it always does"
.end
"""
GET, OTHER, LONGEST = {"entry": "get"}, {"entry": "other"}, (1 << 100) - 1


@pytest.fixture
def source(limber, tmp_path):
    def write(text):
        (tmp_path / "keys.uasm").write_text(text)
        return tmp_path / "keys.uasm"

    return write


def put(a, count, b=7):
    return {"entry": "put", "a": a, "b": b, "count": count}


def got(value, length):
    return {"value": hex(value), "length": hex(length)}


@pytest.mark.parametrize(
    "core",
    [
        ["--core=fast"],
        long(["--core=tiny", "--set=written_keys=true"]),
        long(["--set=control=hardwired", "--set=vault=false"]),
    ],
)
def test_a_key_has_the_value_and_the_size_that_were_kept_last(source, core):
    steps = [
        (GET, "missing-input"),
        (put(LONGEST, 100), {}),
        ({"entry": "crash"}, "crash"),
        (GET, got(LONGEST, 100)),
        (put(5, 3), {}),
        (GET, got(5, 3)),
        # The digits of the longer key are still in memory.
        ({"entry": "resize", "count": 99}, {}),
        (GET, got(5, 99)),
        (put(0, 0), {}),
        (GET, got(0, 0)),
        (put(5, 37), {}),
        ({"entry": "resize", "count": 2}, "overflow"),
        (GET, "missing-input"),
        (OTHER, {"value": "0x7"}),
        (put(1, 101), "overflow"),
        (OTHER, "missing-input"),
        (put(1, 1), {}),
        (put(1, 1, b=LONGEST + 1), "overflow"),
        (GET, "missing-input"),
    ]
    check_sequence(source(STORE), steps, *core)


POWER = """
  .input base
  .output result
  .modulus m
  .residue x, y, mod=m
    setmod  m, p
    enter   x, base
    enter   y, 1
  .for bit in p, from_top
    mul     y, y, y
    mul     x, x, y
    swap    x, y, bit
  .end
    leave   result, x
"""


def test_a_kept_modulus_costs_what_an_input_of_its_size_does(source):
    prime = (1 << 1023) + 1155
    putting = ".entry put\n.input secret a, like=1024\nkeep p, a, 1024\n.end\n"
    cases = [{"entry": "put", "a": prime}, {"entry": "power", "base": 3}]
    _, kept = run_sequence(source(f".key p\n{putting}.entry power\n{POWER}.end\n"), cases)
    [given] = run_cases(source(f".input secret p\n{POWER}"), [{"p": prime, "base": 3}])
    assert (kept["outputs"], kept["cycles"]) == (
        {"result": hex(given.outputs["result"])},
        given.cycles,
    )


def test_an_entry_needs_only_the_keys_that_it_reads_before_keeping(limber, source):
    listed = limber("check", source(RATCHET)).stdout.splitlines()
    assert [line for line in listed if "key derived" in line] == [
        "  it keeps the key derived",
        "  it needs and keeps the key derived",
        "  it needs the key derived",
    ]
    assert "show: constant time in seed, derived" in listed
    [report] = run_sequence(source(RATCHET), [SHOW], f"seed={SEED}")
    assert report["code"] == "missing-input" and "`derived`" in report["error"]
    fresh = source(".key k, bits=8\n.output r\nkeep k, 200, 8\nmov r, k\n")
    assert run_cases(fresh, [{}])[0].outputs == {"r": 200}


def test_a_key_that_reaches_an_output_is_warned_of(limber, source):
    assert "the output `value` can give a key away" in limber("check", source(STORE)).stderr
    fresh = source(".key k, bits=8\n.output r\nkeep k, 200, 8\nmov r, k\n")
    assert "the output `r` can give a key away" in limber("check", fresh).stderr


def test_a_revealed_key_may_decide_a_branch(source):
    text = '.entry odd\n.output r\n.small low\nreveal derived, "a test"\nbits low, derived, 0, 1\n'
    text += "mov r, 0\n.when low\nmov r, 1\n.end\n.end\n"
    odd = {"entry": "odd"}
    steps = [(derive(1), {}), (odd, {"r": "0x1"}), (STEP, {}), (odd, {"r": "0x0"})]
    check_sequence(source(RATCHET + text), steps, f"seed={SEED}", also_on=["--check-secrets"])


def test_probes_see_a_key_from_an_earlier_run(source):
    text = ".entry look\n.small n\n.assert size(first) == 9 && first == 300\nmov n, size(first)\n"
    text += "keep first, 2, 4\n.assert size(first) == 4 && first == 2\n.end\n"
    look = {"entry": "look"}
    reports = run_sequence(source(STORE + text), [put(300, 9), look, look])
    assert results(reports) == [{}, {}, "assertion-failed"]


def test_only_a_core_with_written_keys_takes_them(limber, source, tmp_path):
    older = "--set=written_keys=false"
    done = limber("check", source(RATCHET), older, check=False)
    assert done.returncode == 1 and "`written_keys = true`" in done.stderr
    limber("asm", source(RATCHET), "-o", tmp_path / "keys.img")
    done = limber("run", f"{tmp_path}/keys.img:step", older, check=False)
    assert done.returncode == 1 and "lacks (written_keys)" in done.stderr

    bit = 1 << ISA["layouts"]["features"]["written_keys"]["at"] + 16
    assert header((tmp_path / "keys.img").read_bytes(), "isa_version") & bit
    limber("asm", "rsa-crt", "-o", tmp_path / "plain.img")
    assert not header((tmp_path / "plain.img").read_bytes(), "isa_version") & bit


def test_a_key_is_a_secret_to_an_engine_whose_time_follows_it(limber, source):
    csd = ["--core=multiplierless", "--set=written_keys=true"]
    done = limber("check", source(".key k, bits=8\nkeep k, 1, 8\n"), *csd, check=False)
    assert done.returncode == 1 and "`k` is secret" in done.stderr


def test_the_last_entry_is_the_linker_s(limber, source):
    def check(entries):
        text = "".join(f".entry e{n}\nkeep k, {n}, 8\n.end\n" for n in range(entries))
        return limber("check", source(".key k, bits=8\n" + text), check=False)

    assert check(15).returncode == 0 and "at most 15 entries" in check(16).stderr


@pytest.fixture
def machine_code(limber, source, tmp_path):
    limber("asm", source(STORE), "-o", tmp_path / "keys.img")
    return limber("disasm", tmp_path / "keys.img").stdout


def test_machine_code_assembles_to_the_same_image(limber, source, tmp_path, machine_code):
    limber("asm", source(machine_code), "-o", tmp_path / "again.img")
    assert (tmp_path / "again.img").read_bytes() == (tmp_path / "keys.img").read_bytes()


def test_the_second_judge_finds_a_branch_on_a_key_of_an_earlier_run(source, machine_code):
    spy = """
.entry spy, at=spy
.end
spy:    li r9, 0
        setlen r9, r9, 1
        run measure, r9
        take r9, 0
        jz r9, spied
spied:  halt
"""
    cases = [put(5, 9), {"entry": "spy"}]
    done = run_lines(source(machine_code + spy), cases, "--sequence", "--check-secrets")
    assert '"code":"secret-leak"' in done.stdout.splitlines()[1]
