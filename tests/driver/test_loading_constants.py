"""The driver loads constants of more bits than one slot takes, and guards them."""

import pytest

from devkit.isa import ISA
from tests.driver.driver_bench import DIGIT_BITS, SCRATCH_BYTES
from tests.support.images import control_word, header, slots_of, with_control_word
from tests.support.long_constants import SOURCE, TOTAL

FIRST_PIECE_SLOT = 17
CAPACITY = ISA["layouts"]["operand"]["capacity"]["at"]


@pytest.fixture
def image(assembled):
    return assembled(SOURCE)


def total(driver, image, addend=2, kept=5):
    slots = slots_of(image)
    assert kept is None or driver.write(slots["kept"], 64, kept) == "ok"
    assert driver.write(slots["addend"], 64, addend) == "ok"
    error = driver.run()
    return driver.read(slots["sum"], 252)[1] if error == "ok" else error


@pytest.mark.parametrize("way", ["load", "load_in_pieces", "load_compiled"])
def test_they_outlast_a_discarded_key_a_failed_run_and_a_scrub(driver, image, way):
    assert header(image, "constant_bits") > 8 * SCRATCH_BYTES
    load = getattr(driver, way, lambda words: driver.call(way, words))
    assert load(image) == "ok" and total(driver, image) == TOTAL + 7
    assert driver.call("discard_key") == "ok"
    assert total(driver, image, kept=None) == "missing-input"
    assert driver.write(FIRST_PIECE_SLOT, 8, 1) == driver.write(31, 8, 1) == "bad-access"
    assert total(driver, image, addend=3) == "program-error"
    assert driver.call("scrub") == driver.call("lock") == "ok"
    assert driver.another_handle().write(FIRST_PIECE_SLOT, 8, 1) == "locked"
    assert total(driver, image, kept=None) == TOTAL + 7


def test_they_may_come_in_any_number_of_slots(driver, image):
    word, digits = control_word(image, FIRST_PIECE_SLOT), 160
    capacity = digits * DIGIT_BITS << CAPACITY
    image = with_control_word(image, FIRST_PIECE_SLOT + 2, word - capacity + digits)
    image = with_control_word(image, FIRST_PIECE_SLOT, word & ~(0xFFFF << CAPACITY) | capacity)
    for load in (driver.load, driver.load_in_pieces):
        assert load(image) == "ok" and total(driver, image) == TOTAL + 7


def test_a_run_that_lacks_a_piece_fails(driver, image):
    assert driver.load(image) == "ok"
    driver.put("select", FIRST_PIECE_SLOT)
    driver.put("size", 1)
    assert total(driver, image) == "missing-input"


def test_nothing_runs_before_a_load_in_pieces_has_ended_well(driver, image):
    damaged = bytearray(image)
    damaged[len(image) // 2] ^= 1
    assert driver.begin() == driver.piece(bytes(damaged)) == "ok"
    assert total(driver, image) == "missing-input"
    assert driver.call("load_end") == "bad-image"
    assert driver.run() == "no-such-entry"


def test_a_reset_among_the_constants_spoils_the_load(driver, image):
    half = len(image) // 2
    assert driver.begin() == driver.piece(image[:half]) == "ok"
    driver.library.bench_reset(driver.core)
    assert driver.piece(image[half:]) == "bad-access" and driver.run() == "no-such-entry"


def test_pieces_that_do_not_add_up_are_a_bad_image(driver, image):
    word = control_word(image, FIRST_PIECE_SLOT)
    for changed in (0, word - (1 << CAPACITY), word + (32 << CAPACITY)):
        wrong = with_control_word(image, FIRST_PIECE_SLOT, changed)
        assert driver.load(wrong) == driver.load_in_pieces(wrong) == "bad-image"
