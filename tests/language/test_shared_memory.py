"""Entries take turns in the memory: where it is short, even in that of their inputs."""

import json
import random

import pytest

from devkit.running import run_cases

PROGRAM = """
.input  key secret k, bits=64, like=64
.input  a, bits=64
.output r
.entry compare
        .input  left, right, bytes=1500
        .small  same
        eq      same, left, right
        mov     r, same
.end
.entry add
        .integer t[24], bits=1000
    .for i in 0..24
        iadd    r, a, k
        shl     t[i], r, 40 * i
    .end
        mov     r, 0
    .for i in 0..24
        iadd    r, r, t[i]
    .end
.end
"""


@pytest.mark.parametrize("runner", ["model", "rtl"])
def test_entries_take_turns_in_one_memory(limber, source, tmp_path, runner):
    def digits(core):
        return int(limber("check", source(PROGRAM), *core).stdout.split(", ")[1].split()[0])

    assert digits([]) > 3072 >= digits(["--set=memory_digits=3072"])
    # The smaller core's image runs on the usual one too.
    limber("asm", source(PROGRAM), "--set=memory_digits=3072", "-o", tmp_path / "image")
    draw, cases = random.Random(1), []
    for same in [True, False, True]:
        left, a = draw.randbytes(1500).hex(), draw.getrandbits(64)
        right = left if same else f"{left[:-2]}{int(left[-2:], 16) ^ 1:02x}"
        cases.append({"entry": "compare", "a": a, "left": left, "right": right, "r": same})
        cases.append({"entry": "add", "a": a, "r": sum(a + 7 << 40 * i for i in range(24))})
    arguments = [tmp_path / "image", "k=7", "--sequence", "--cases=/dev/stdin", "--on", runner]
    done = limber("run", *arguments, input="\n".join(map(json.dumps, cases)))
    assert "6 outputs checked, 0 refused or wrong" in done.stderr


def test_signer_shares_max_with_what_a_client_needs_to_check_its_server(limber, source):
    entries = {"check": "ecdsa-p256-verify", "rsa": "rsa-public", "agree": "x25519"}
    text = "".join(f'.entry {name}\n.include "{it}.uasm"\n.end\n' for name, it in entries.items())
    values = [f"seed={'07' * 32}", "label=", "--core=max", "--json", "-DBLIND=0"]
    both = source(f'.include "signer.uasm"\n{text}')
    signed = [
        json.loads(limber("run", f"{it}:ed25519_sign", f"message={'a5' * 2560}", *values).stdout)
        for it in [both, "signer"]
    ]
    assert signed[0]["outputs"] == signed[1]["outputs"]


def test_outputs_that_share_a_slot_still_lend_their_memory(limber, source):
    """The output of each entry is written only once its longest variables are dead."""
    entry = """.entry e{0}
        .output r
        .integer x, y, z
        shl     x, a, 1000
        shl     y, a, {0}
        iadd    z, x, y
        mov     r, z
.end
"""
    one, two = (".input a, bits=8\n" + "".join(map(entry.format, range(n))) for n in (1, 2))

    def digits(text):
        return int(limber("check", source(text)).stdout.split(", ")[1].split()[0])

    assert digits(two) == digits(one)
    for n in range(2):
        [result] = run_cases(f"{source(two)}:e{n}", [{"a": 201}])
        assert result.outputs == {"r": (201 << 1000) + (201 << n)}
