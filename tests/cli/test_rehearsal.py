"""Every command that first runs the user's case on the model makes the checks of `limber run`."""

import pytest

SUM = """.input secret key, bits=64, like=64
.output result, bits=70
.integer r, bits=64
    mask r, 32, "the key"
    iadd result, key, {term}
    .assert result > key, "it has not grown"
"""
MASKS = "--set=mask_unit=true"


@pytest.mark.parametrize(
    "command",
    [
        ["run"],
        ["explore", "--device=ice40-up5k"],
        ["leak", "--secret=key"],
        ["boot", "--program"],
    ],
    ids=lambda command: command[0],
)
@pytest.mark.parametrize(
    ("term", "message"), [("0", "it has not grown"), ("r", "depends on a mask")]
)
def test_a_wrong_program_is_refused(limber, source, command, term, message):
    done = limber(*command, source(SUM.format(term=term)), "key=7", MASKS, check=False)
    assert done.returncode == 1 and message in done.stdout + done.stderr


def test_an_error_that_only_some_masks_give_is_named(limber, source):
    text = SUM.format(term="r").replace("bits=70", "bits=8")
    done = limber("run", source(text), "key=7", MASKS, check=False)
    assert done.returncode == 1 and "some masks give `overflow`" in done.stdout + done.stderr


def test_a_file_s_name_without_its_sign_is_explained(limber):
    done = limber("run", "modmul", "a=2", "b=3", "modulus=m.txt", check=False)
    assert done.returncode and "write @FILE" in done.stdout + done.stderr
