"""`mask`, and the checks that keep a result from following one."""

import json

import pytest

HEAD = """.input secret k, bits=64, like=64
.input n, bits=64
.output result, bits=600
.integer r, t, bits=600
.small s
mask r, 100, "the key"
"""
CANCELS = "iadd result, k, r\nisub result, result, r\n"
CASE = ["k=5", "n=77", "--json"]


def outcome(limber, program, *options):
    return json.loads(limber("run", program, *CASE, *options, check=False).stdout)


@pytest.mark.parametrize("count", ["0", "1", "17", "18", "19", "600", "size(n)"])
def test_a_mask_has_just_its_bits(limber, source, count):
    program = source(f'{HEAD}mask t, {count}, "it"\nsel result, 1, t, k\n')
    bits = 7 if count == "size(n)" else int(count)
    assert outcome(limber, program, "--masks=ones")["outputs"] == {"result": hex(2**bits - 1)}
    assert outcome(limber, program, "--masks=zeros")["outputs"] == {"result": "0x0"}


def test_the_model_s_masks_are_new_at_each_draw_and_the_same_in_each_process(limber, source):
    program = source(f'{HEAD}mask t, 100, "it"\nshl t, t, 100\niadd t, t, r\nsel result, 1, t, k\n')
    first, again = (outcome(limber, program, "--masks=varied") for _ in range(2))
    assert first == again and len({0, *divmod(int(first["outputs"]["result"], 16), 2**100)}) == 3


def test_a_mask_that_is_too_long_is_refused(limber, source):
    done = limber("check", source(f'{HEAD}mask t, 601, "it"\n{CANCELS}'), check=False)
    assert done.returncode == 1 and "longer than its register" in done.stderr
    program = source(f'{HEAD}mask t, size(n) + 594, "it"\n{CANCELS}')
    assert outcome(limber, program)["code"] == "overflow"


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("iadd result, r, n", "`result` follows from a mask and from no other secret"),
        (f".key kept, bits=100\nkeep kept, r, 100\n{CANCELS}", "cannot become a key"),
        (f"mov t, k\ncompress256 t, r, 0\n{CANCELS}", "cannot be hashed"),
        (f'reveal r, "why not"\n{CANCELS}', "cannot be revealed"),
        (f'len s, r\nrequire s, "zero", "it is 0"\n{CANCELS}', "cannot decide an error"),
        (f"len s, r\n.when s\nmov r, 1\n.end\n{CANCELS}", "this branch or loop depends on a mask"),
        (f'len s, k\nmask r, s, "it"\n{CANCELS}', "time depends on the secret `k`"),
        (f".routine drawn\nrow d=d, write\n.end\n{CANCELS}", "only `mask` can use the mask unit"),
    ],
)
def test_a_mask_is_no_random_number(limber, source, lines, message):
    done = limber("check", source(HEAD + lines), check=False)
    assert done.returncode == 1 and message in done.stderr, done.stderr


@pytest.mark.parametrize(
    ("lines", "what", "masks"),
    [
        ("iadd result, k, r", "an output", "zeros"),
        (f'imul t, k, r\nlen s, t\nrequire s, "zero", "it is 0"\n{CANCELS}', "error", "zeros"),
        (
            f'iadd t, k, r\nbits s, t, 100, 1\nreveal s, "a carry"\n.times s\n.end\n{CANCELS}',
            "the count of cycles",
            "ones",
        ),
    ],
)
def test_the_model_finds_a_mask_that_does_not_cancel(limber, source, lines, what, masks):
    found = outcome(limber, source(HEAD + lines))
    assert found["code"] == "follows-masks"
    assert what in found["error"] and f"--masks {masks}," in found["error"]


def test_the_second_judge_takes_a_mask_for_a_secret(limber, source):
    public = ".input k, n\n.integer r\n.small s\nmov r, n\nlen s, r\n.times s\n.end\n"
    copying = limber("disasm", source(public)).stdout
    assert "outputs" in outcome(limber, source(copying), "--check-secrets")
    drawing = copying.replace("a=a, d=d, write", "d=d, mask")
    assert outcome(limber, source(drawing), "--check-secrets")["code"] == "secret-leak"


def test_check_names_the_masks_or_says_why_there_are_none(limber, source):
    text = HEAD.replace("mask r", "mov r, 0\n.if core.mask_unit\nmask r")
    program = source(f'{text}mask t, size(n), "the input"\n.end\n{CANCELS}')
    assert "  masks: the key (100 bits), the input\n" in limber("check", program).stdout
    for core in ["--core=compact", "--set=mask_unit=false"]:
        assert "masks: none, as this core has no generator" in limber("check", program, core).stdout
    assert "  masks: none\n" in limber("check", "ladder").stdout


def test_only_a_core_with_a_generator_takes_masks(limber, source, tmp_path):
    program, image = source(HEAD + CANCELS), tmp_path / "image"
    csd = ["--core=multiplierless", "--set=mask_unit=true", "--allow-variable-time"]
    for core in [["--set=mask_unit=false"], csd]:
        assert "this core has no mask unit" in limber("check", program, *core, check=False).stderr
    limber("asm", program, "-o", image)
    assert outcome(limber, image)["outputs"] == {"result": "0x5"}
    done = limber("run", image, *CASE, "--set=mask_unit=false", check=False)
    assert done.returncode == 1 and "lacks (mask_unit)" in done.stderr
    done = limber("run", image, *CASE, "--on=rtl", "--masks=zeros", check=False)
    assert done.returncode == 2 and "--masks is for the model" in done.stderr
