"""A swap moves only addresses, so a value may lie in the memory of a partner that is dead."""

import pytest

from devkit.running import run_cases


def outliving_its_partner(kept, later):
    lines = [
        ".input n, choice\n.output r, bits=64\n.modulus m, bits=64\n.small flag",
        f".residue x, y, {', '.join(later)}, mod=m",
        "setmod m, n\nenter x, 3\nenter y, 5\nlen flag, choice\nswap x, y, flag",
        *(f"enter {name}, 2" for name in later),
        *(f"mul {kept}, {kept}, {name}" for name in later),
        f"leave r, {kept}",
    ]
    return "\n".join(lines)


# The swapped pair moves to aligned addresses, so only some counts of later residues reach it.
@pytest.mark.parametrize("count", range(1, 6))
@pytest.mark.parametrize(("kept", "values"), [("x", [3, 5]), ("y", [5, 3])])
def test_a_swapped_value_keeps_its_partner_s_memory(tmp_path, kept, values, count):
    later = [f"later_{number}" for number in range(count)]
    (tmp_path / "p.uasm").write_text(outliving_its_partner(kept, later))
    cases = [{"n": 2**64 - 59, "choice": choice} for choice in (0, 1)]
    results = run_cases(tmp_path / "p.uasm", cases)
    assert [result.outputs for result in results] == [{"r": value << count} for value in values]
