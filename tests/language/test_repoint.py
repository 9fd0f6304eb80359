"""`repoint` moves where registers get their addresses, and changes no value."""

import pytest

from devkit.running import run_cases

HEADING = """
.input a, b, skip, bits=64
.output result
.modulus m, bits=64
.residue x, y, table[2], mod=m
.integer early, late, bits=64
.small flag
    bits flag, skip, 0, 1
"""
BODIES = {
    "around a value": "mov early, a\nrepoint\niadd late, early, b\nmov result, late",
    "on one path": ".when flag\nrepoint\n.end\niadd late, a, b\nmov result, late",
    "on each path": ".when flag\nrepoint\n.else\nrepoint\n.end\niadd late, a, b\nmov result, late",
    "jumped over": """
        br flag, fresh
        mov late, a
        jmp both
 fresh: repoint
        mov late, a
  both: iadd result, late, b""",
    "just before a jump's target": """
        br flag, fresh
        jmp both
 fresh: repoint
  both: iadd result, a, b""",
    "in a loop": """
        setmod m, 1000003
        enter x, a
        enter y, b
      .for i in 0..2
        repoint
        mov table[i], x
        swap x, y, 1
      .end
        add x, table[0], table[1]
        leave result, x""",
}


@pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)
@pytest.mark.parametrize(
    ("line", "runner"), [("repoint", "model"), ("repoint", "rtl"), ('repoint "all"', "model")]
)
def test_no_value_changes(tmp_path, body, line, runner):
    (tmp_path / "p.uasm").write_text(HEADING + body.replace("repoint", line))
    cases = [{"a": 1234, "b": 4321, "skip": skip} for skip in (0, 1)]
    results = run_cases(tmp_path / "p.uasm", cases, "--on", runner)
    assert [result.outputs for result in results] == [{"result": 5555}] * 2


def test_only_registers_that_are_first_used_after_it_are_pointed_there(limber, tmp_path):
    def words(body):
        (tmp_path / "p.uasm").write_text(HEADING + body)
        return limber("asm", tmp_path / "p.uasm", "--format=listing").stdout.splitlines()

    body = BODIES["around a value"]
    listing = words(body)
    first = next(at for at, line in enumerate(listing) if line.endswith(": repoint"))
    after = next(at for at, line in enumerate(listing) if ": iadd" in line)
    assert [line.split()[2] for line in listing[first:after]] == ["li", "li"], "`late` and `result`"
    assert len(listing) == len(words(body.replace("repoint", ""))) + 1, "`late` has moved"


def test_all_points_what_holds_a_value_too(limber, tmp_path):
    source = tmp_path / "p.uasm"
    source.write_text(HEADING + BODIES["around a value"].replace("repoint", 'repoint "all"'))
    listing = limber("asm", source, "--format=listing").stdout.splitlines()
    kept_lengths = [line for line in listing if "getlen r8" in line]
    assert len(kept_lengths) == 2, "`early` and `b`"


@pytest.mark.parametrize("line", ["repoint", 'repoint "all"'])
def test_another_entry_s_scratch_is_left_alone(tmp_path, line):
    (tmp_path / "p.uasm").write_text(f"""
    .entry with_scratch
    .input a, bits=64
    .output result
        setbit result, a, 3
    .end
    .entry sum
    .input a, b, bits=64
    .output result
    .integer early, bits=64
    .small count
        mov early, a
        mov count, 1
        {line}
        shr early, early, count
        iadd result, early, b
    .end""")
    [result] = run_cases(f"{tmp_path / 'p.uasm'}:sum", [{"a": 10, "b": 7}])
    assert result.outputs == {"result": 12}
