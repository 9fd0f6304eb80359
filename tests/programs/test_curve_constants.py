"""A curve with a mistyped constant is refused, rather than giving a wrong public key."""

import re

import pytest

USES = {
    "p256": [
        "c.multiply_generator finite, p, k",
        "c.public_double_multiply finite, p, k, k, p",
    ],
    "ed25519": ["c.multiply_generator p, k", "c.double_multiply p, k, k, p"],
}
PROGRAM = """
.input  k, bits=250
.output x
.residue c.point p, mod=c.field
.small  finite
        c.set_up
        c.enter_point finite, p, c.GX, c.GY
        {use}
        leave   x, p.x
"""
CONSTANTS = {"p256": ["A", "B", "ORDER", "GX", "GY"], "ed25519": ["GX", "GY"]}


@pytest.mark.parametrize(("name", "use"), [(name, use) for name in USES for use in USES[name]])
def test_a_mistyped_constant_is_refused(limber, source, name, use):
    curve = limber("show", f"curves/{name}").stdout.replace(f".module {name}", ".module c")
    program = PROGRAM.format(use=use)
    limber("check", source(curve + program))
    for constant in CONSTANTS[name]:
        mistyped, count = re.subn(rf"(\.const +{constant} = .*)", r"\1 + 2", curve)
        assert count == 1
        refused = limber("check", source(mistyped + program), check=False)
        assert refused.returncode == 1 and "constants do not agree" in refused.stderr, constant
