"""Reads that come hard on the heels of a write, with numbers too long for the random programs."""

import pytest

from devkit.running import run_cases

pytestmark = pytest.mark.parametrize("runner", ["model", "rtl"])


def test_the_top_bits_of_a_number_that_is_still_being_written(tmp_path, runner):
    (tmp_path / "p.uasm").write_text(
        ".input a, bits=4000\n.output r\n.integer u, bits=4000\n.small i\n"
        "mov u, a\nbits i, u, 3980, 16\nmov r, i"
    )
    cases = [{"a": top << 3980} for top in (0xBEEF, 0x8001)]
    results = run_cases(tmp_path / "p.uasm", cases, "--on", runner)
    assert [result.outputs for result in results] == [{"r": 0xBEEF}, {"r": 0x8001}]


def test_a_product_that_is_read_under_its_partner_s_name(tmp_path, runner):
    (tmp_path / "p.uasm").write_text(
        ".input n\n.output r\n.modulus m\n.residue x, y, z, mod=m\n.small flag\n"
        "setmod m, n\nenter x, 3\nenter y, 5\nmov flag, 1\nmul z, y, y\n"
        "mul x, x, x\nswap x, y, flag\nmul z, y, y\nleave r, z"
    )
    [result] = run_cases(tmp_path / "p.uasm", [{"n": 2**255 - 19}], "--on", runner, "--core=max")
    assert result.outputs == {"r": 81}
