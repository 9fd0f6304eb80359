"""`limber selftest` passes on sound cores, and names the part in which a bit is stuck."""

import random
import re

import pytest

from devkit.boards import ROWS
from devkit.paths import DOCS, ROOT
from tests.support.serial_line import booted_line
from tests.support.stuck_bits import EVERY_WORD, Fault, FaultyCore
from tests.support.tiers import long, long_except

PRESETS = sorted(path.stem for path in ROOT.glob("hw/cores/*.toml"))
AGREES = "The core agrees with the model"

SIGNALS = {
    "DigitMultiplier": ["io_product"],
    "SumUnit": ["io_memory_write_payload_digit"],
    "Sha2": ["io_result_payload"],
    "Vault": ["io_frozen", "io_locking", "loading"],
    "Wiper": ["io_wipe_digit_valid", "io_wipe_digit_payload_digit", "io_wipe_clearRegister"],
}

# The RAMs of which every bit is tried, by a part of their path, with their count on `fast`.
WHOLE_RAMS = {
    r"sequencer\.blockRam": ("registers", 1),
    r"microcode\.blockRam": ("program RAM", 1),
    r"sharedRam(_2)?\.": ("digit memory", 14),
    r"sharedRam_1\.": ("modulus memory", 3),
    r"schedule_words": ("hash unit", 1),
}
SECONDS_ON_A_BOARD = r"from (\d+) seconds on `(\w+)` to (\d+) on `(\w+)`"
RING, CONTROL_STORE, QUEUE = r"engine\.blockRam", r"controlStore", r"at_ram$"


def verdicts(report):
    return re.findall(r"^(ok|skipped|FAILED|not run) +(?! |noise source)(.*): ", report, re.M)


@pytest.mark.parametrize("core", long_except(PRESETS, "fast", "tiny", "least"))
def test_a_preset_passes_every_check(limber, core):
    report = limber("selftest", "--core", core).stdout
    assert {verdict for verdict, _ in verdicts(report)} == {"ok"}
    assert f"Core: --core {core}\n" in report and AGREES in report
    parts = [part for _, part in verdicts(report)]
    assert ("hash unit" in parts) == ("hash_unit = true" in limber("show", core).stdout)
    assert ("skipped  noise source" in report) == (
        "mask_unit = true" in limber("show", core).stdout
    )

    # The traffic sets the time on a board.
    [traffic] = re.findall(r"(\d+) bytes", report)
    seconds = round(int(traffic) * 10 / 115_200)
    manual = " ".join((DOCS / "boards.md").read_text().split())
    [(least, on_least, most, on_most)] = re.findall(SECONDS_ON_A_BOARD, manual)
    assert int(least) <= seconds <= int(most)
    assert seconds == int({on_least: least, on_most: most}.get(core, seconds))


def test_a_core_with_no_vault_has_no_lock_to_check(limber):
    done = limber("selftest", "--core=least", "--lock", check=False)
    assert (done.returncode, done.stdout) == (2, "") and "no vault" in done.stderr


@pytest.mark.parametrize(
    "changes",
    [
        long(["control=hardwired"]),
        long(
            ["vault=false", "digit_bits=5", "max_bits=64", "memory_digits=64", "modulus_digits=16"]
        ),
    ],
    ids=["hardwired", "least memories and no vault"],
)
def test_a_core_of_one_s_own_passes(limber, changes):
    report = limber("selftest", "--core=compact", *(f"--set={each}" for each in changes)).stdout
    assert {verdict for verdict, _ in verdicts(report)} == {"ok"}
    assert (("ok", "vault") in verdicts(report)) == ("vault=false" not in changes)


@pytest.mark.long
@pytest.mark.parametrize("board", ROWS)
def test_a_simulated_board_passes_and_is_left_unlocked(limber, board):
    with booted_line(*board.split(), "--sim") as line:
        report = limber("selftest", "--port", line.path).stdout
        assert f"Core: --core {ROWS[board]['core']}\n" in report and AGREES in report
        assert [each for each in verdicts(report) if each[0] != "ok"] == [("skipped", "vault")]
        limber("run", "modmul", "a=2", "b=3", "modulus=7", "--port", line.path)


@pytest.mark.long
def test_the_simulated_soc_passes(limber):
    report = limber("selftest", "--on=soc").stdout
    assert "On: the simulated SoC" in report and AGREES in report
    assert "ok       noise source: passes" in report


@pytest.fixture(scope="module")
def faulty(limber, tmp_path_factory):
    folder = tmp_path_factory.mktemp("faulty")
    limber("verilog", "-o", folder)
    return FaultyCore(folder, SIGNALS)


@pytest.fixture
def blamed(limber, faulty):
    """The part that the self-test names, or None."""

    def run(site, word, bit, value):
        with faulty.port(Fault(site.path, word, bit, value)) as port:
            done = limber("selftest", "--lock", "--port", port, check=False)
        failed = [part for verdict, part in verdicts(done.stdout) if verdict == "FAILED"]
        assert done.returncode == len(failed), done.stdout + done.stderr
        assert all(f"The fault is in the {part}: " in done.stdout for part in failed)
        return failed[0] if failed else None

    return run


@pytest.mark.long
def test_with_no_fault_it_passes_and_a_locked_board_is_no_fault(limber, faulty):
    with faulty.port(None) as port:
        assert AGREES in limber("selftest", "--lock", "--port", port).stdout
        done = limber("selftest", "--port", port, check=False)
    assert done.returncode == 1 and "locked until reset" in done.stderr
    assert "FAILED" not in done.stdout


@pytest.mark.long
def test_every_ram_has_a_test(faulty):
    tested = "|".join([*WHOLE_RAMS, RING, CONTROL_STORE, QUEUE])
    assert faulty.find(tested) == [site for site in faulty.sites if site.words > 1]


@pytest.mark.long
def test_a_stuck_bit_in_each_multiplier_is_named(faulty, blamed):
    sites, rng = faulty.find("io_product"), random.Random(1)
    faults = [(site, 0, rng.randrange(site.bits), rng.randrange(2)) for site in sites]
    faults += [(sites[-1], 0, 35, 0), (sites[0], 0, 0, 0)]
    assert len(sites) == 22
    assert {fault: blamed(*fault) for fault in faults} == dict.fromkeys(faults, "multipliers")


@pytest.mark.long
@pytest.mark.parametrize("pattern", WHOLE_RAMS, ids=[part for part, _ in WHOLE_RAMS.values()])
def test_one_stuck_cell_in_each_block_of_ram_is_named(faulty, blamed, pattern):
    (part, count), sites, rng = WHOLE_RAMS[pattern], faulty.find(pattern), random.Random(2)
    assert len(sites) == count
    cells = [
        (site, rng.randrange(site.words // 4, site.words), rng.randrange(site.bits))
        for site in sites * (1 if count > 1 else 4)
    ]
    faults = [(*cell, value) for cell in cells for value in (0, 1)]
    # A cell that the first program needs fails that check, which names its part among others.
    wrong = {fault: named for fault in faults if part not in (named := blamed(*fault) or "")}
    assert not wrong


@pytest.mark.long
@pytest.mark.parametrize(
    ("pattern", "word", "bit", "value", "part"),
    [
        (RING, 300, 5, 0, "ring RAM"),
        (RING, EVERY_WORD, 17, 1, "ring RAM"),
        (CONTROL_STORE, 200, 17, 1, "control store"),
        (CONTROL_STORE, 37, 2, 0, "control store"),
        (CONTROL_STORE, EVERY_WORD, 24, 0, "control store"),
        (r"sequencer\.blockRam", EVERY_WORD, 9, 1, "sequencer, or its registers"),
        (r"microcode\.blockRam", EVERY_WORD, 30, 0, "sequencer, or its registers, program RAM"),
        (r"sharedRam_2\.", EVERY_WORD, 0, 0, "digit memory"),
        (QUEUE, 3, 0, 1, "sum unit, or its queue"),
        (r"io_memory_write_payload_digit", 0, 4, 0, "sum unit"),
        (r"io_result_payload", 0, 63, 0, "hash unit"),
        (r"io_wipe_digit_payload_digit", 0, 17, 1, "vault"),
        (r"io_wipe_digit_valid", 0, 0, 0, "vault"),
        (r"io_wipe_clearRegister", 0, 0, 0, "vault"),
        (r"at_loading", 0, 0, 0, "vault"),
        (r"io_locking", 0, 0, 0, "vault"),
        (r"io_frozen", 0, 0, 0, "vault"),
    ],
)
def test_a_stuck_bit_elsewhere_is_named(faulty, blamed, pattern, word, bit, value, part):
    assert (blamed(faulty.find(pattern)[0], word, bit, value) or "").startswith(part)
