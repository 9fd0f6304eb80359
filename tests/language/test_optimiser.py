"""What the optimiser and the linker do with a user's program, as the command shows it."""

import re

import pytest

from devkit.running import run_cases, run_on_both

P = 2**256 - 2**224 + 2**192 + 2**96 - 1
FIELD = f""".input a, bits=256
.output r, bits=256
.modulus m, value={P}
.residue x, y, mod=m
.small found
setmod m, {P}
enter x, a
"""


def written(folder, text):
    (folder / "a.uasm").write_text(text)
    return folder / "a.uasm"


def test_a_difference_after_inv_is_right(tmp_path):
    source = written(tmp_path, f"{FIELD}inv found, x, x\nsub y, 0, x\nleave r, y")
    values = [2, 3, P - 1]
    found = run_on_both(source, [{"a": a} for a in values])
    assert [each.outputs["r"] for each in found] == [-pow(a, -1, P) % P for a in values]


REPLACED = ".routine residue_copy\nrow b=a, e=shape, repeat=e, d=d, write\n.end\n"


@pytest.mark.parametrize(
    ("start", "options", "said"),
    [
        (REPLACED, [], r"a\.uasm:1: the program is not optimised, as its own rows"),
        ("", ["--set=modulus_digits=64"], r"not optimised, as it would otherwise need \d+ digits"),
    ],
)
def test_every_command_says_when_it_holds_back(limber, tmp_path, start, options, said):
    source = written(tmp_path, f"{start}{FIELD}mul y, x, x\nleave r, y")
    assert re.search(said, limber("check", source, *options).stdout)
    for command in (["asm", source, "--format=hex"], ["run", source, "a=2"]):
        assert re.search(f"warning: .*{said}", limber(*command, *options).stderr)
        assert not limber(*command, *options, "--no-optimise").stderr


@pytest.mark.parametrize("entries", [1, 460, 461, 920, 2049])
def test_a_table_is_cleared_whole_in_about_a_cycle_for_each_digit(tmp_path, entries):
    text = f""".input a
    .output r
    .small total, t[{entries}]
        mov total, 0
    .for i in 0..{entries}
        mov total, total + t[i]
        mov t[i], 1
    .end
        mov r, total"""
    # The second case finds the ones that the first has left.
    found = run_on_both(written(tmp_path, text), [{"a": 0}] * 2)
    assert [each.outputs["r"] for each in found] == [0, 0]
    [bare] = run_cases(written(tmp_path, f".output r\n.small t[{entries}]\nmov r, t[0]"), [{}])
    assert bare.cycles < entries + 200


def test_the_profile_counts_the_clearing_of_a_table_for_its_declaration(limber, tmp_path):
    source = written(tmp_path, ".output r\n.small i, t[2049]\nmov r, t[0]")
    profile = limber("run", source, "--profile").stdout
    assert re.search(r"line\n +2\d{3} .* 1  \S*a\.uasm:2 +\.small i, t\[2049\]\n", profile)
