"""`run --sequence` and `run --lock`."""

import json

import pytest

from devkit import reference
from devkit.running import run_lines, run_sequence
from tests.support.sequences import (
    RATCHET,
    SEED,
    SHOW,
    STEP,
    check_sequence,
    derive,
    results,
    shown,
)

GIVEN_SEED = f"seed={SEED}"


@pytest.fixture
def ratchet(limber, tmp_path):
    (tmp_path / "ratchet.uasm").write_text(RATCHET)
    return tmp_path / "ratchet.uasm"


def test_keys_stay_until_a_case_replaces_them(ratchet):
    steps = [
        (derive(3), "missing-input"),
        (derive(3, seed=SEED), {}),
        (SHOW, shown(3 * SEED)),
        (derive(5), {}),
        (SHOW, shown(5 * SEED)),
        (derive(5, seed=77), {}),
        (derive(0), "no-label"),
        (derive(7), {}),
        (SHOW, shown(7 * 77)),
        # The core drops a key whose new value it refuses.
        (derive(7, seed=1 << 64), "too-long"),
        (derive(7), "missing-input"),
    ]
    check_sequence(ratchet, steps)


LOCKED = [
    (SHOW, "missing-input"),
    (derive(3), {}),
    (derive(9, seed=1), "locked"),
    (STEP, {}),
    (SHOW | {"divisor": 4}, "even-modulus"),
    (SHOW, shown(3 * SEED + 1)),
    (derive(0), "no-label"),
    (SHOW, "missing-input"),
    (derive(4), {}),
    (SHOW, shown(4 * SEED)),
]


def test_a_locked_core_refuses_another_seed_and_still_derives_keys(ratchet):
    runners = ["--on=rtl", "--on=soc", "--check-secrets"]
    check_sequence(ratchet, LOCKED, "--lock", GIVEN_SEED, also_on=runners)


def test_an_image_runs_as_its_source_does(limber, ratchet):
    limber("asm", ratchet, "-o", ratchet.with_suffix(".img"))
    check_sequence(
        ratchet.with_suffix(".img"), LOCKED, "--lock", GIVEN_SEED, also_on=["--check-secrets"]
    )


def test_a_run_that_passes_its_limit_leaves_other_keys_whole(ratchet):
    steps = [(derive(3), {}), (SHOW, "cycle-limit"), (STEP, {})]
    derived, _, stepped = run_sequence(ratchet, [derive(3), SHOW, STEP], GIVEN_SEED)
    limit = max(derived["cycles"], stepped["cycles"])
    check_sequence(ratchet, steps, "--lock", GIVEN_SEED, f"--max-cycles={limit}")


def test_a_kept_rsa_key_gives_the_results_and_cycles_of_one_that_comes_with_each_case(limber):
    case = reference.seeded_case("rsa-crt", 128, 0)
    key = [f"{name}={value}" for name, value in case.items() if name != "input"]
    inputs = [{"input": value} for value in (2, case["n"], case["input"])]
    alone = list(map(json.loads, run_lines("rsa-crt", inputs, *key).stdout.splitlines()))
    assert results(alone)[2] == {"output": hex(reference.expected("rsa-crt", case)["output"])}
    steps = list(zip(inputs, results(alone), strict=True))
    assert check_sequence("rsa-crt", steps, "--lock", *key) == alone


def test_a_case_names_its_entry_unless_the_command_does(ratchet):
    cases = [{"label": 3}, SHOW, {"entry": "sow", "id": 7}, {"entry": 2}, []]
    reports = run_sequence(f"{ratchet}:derive", cases, GIVEN_SEED)
    assert results(reports) == [{}, shown(3 * SEED), "no-such-entry", "no-such-entry", "bad-case"]
    assert reports[2]["id"] == 7 and "derive, step, show" in reports[2]["error"]
    assert results(run_sequence(ratchet, cases[:1], GIVEN_SEED)) == ["no-such-entry"]


@pytest.mark.parametrize("runner", ["model", "rtl"])
def test_without_the_flags_no_case_names_an_entry(ratchet, runner):
    cases = [derive(3), derive(4) | {"entry": "show"}]
    done = run_lines(f"{ratchet}:derive", cases, GIVEN_SEED, "--on", runner)
    assert results(map(json.loads, done.stdout.splitlines())) == [{}, {}]


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--set=vault=false", GIVEN_SEED], 2, "no vault"),
        (["--core=least", GIVEN_SEED], 2, "no vault"),
        ([f"seed={SEED << 1}"], 1, "`seed` is longer than the 64 bits"),
        ([f"seed={SEED}x"], 1, "`seed` is"),
        ([f"sead={SEED}"], 2, "did you mean `seed`?"),
    ],
)
def test_a_key_that_cannot_be_locked_in_runs_nothing(ratchet, options, status, message):
    done = run_lines(ratchet, [derive(3)], "--lock", *options)
    assert (done.returncode, done.stdout) == (status, "") and message in done.stderr
    assert str(SEED)[:8] not in done.stderr


def test_a_key_s_own_length_never_stands_in_for_a_size_that_is_not_given(ratchet):
    ratchet.write_text(".input n\n.input key secret d, like=n\n.output r\nmov r, n\n")
    done = run_lines(ratchet, [{"n": 255}], "--lock", "d=5")
    assert done.returncode == 2 and "--bits d=N" in done.stderr
    assert results(run_sequence(ratchet, [{"n": 255}], "d=5", "--bits=d=8")) == [{"r": "0xff"}]


def test_a_lock_that_covers_no_secret_is_refused(limber, ratchet):
    done = limber("run", "ladder", "base=2", "exponent=3", "modulus=7", "--lock", check=False)
    assert done.returncode == 1 and "`key`" in done.stderr
    assert "`key`" not in run_lines(ratchet, [derive(3)], "--lock", GIVEN_SEED).stderr
