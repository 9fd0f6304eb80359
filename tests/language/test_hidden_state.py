"""What a secret leaves in the core decides no branch, by ways that random programs seldom take."""

import pytest

from devkit.running import run_cases

HEADING = """
.input secret k, bits=64
.input a, n, bits=64
.output r
.modulus m, p, bits=64
.residue x, y, table[2], mod=m
.residue z, mod=p
.integer u, bits=128
.small i, s
"""
BRANCH = "\nmov r, 0\n.when s\nmov r, 1\n.end\n"
OWN_PRODUCT = """
.instruction square out residue d, residue a, constant_time
    {}
    row unit=engine, a=a, b=a, m=reducer, e=shape, skip, repeat=e, d=d
.end
    setmod m, n
    enter x, a
    setmod p, k
    enter z, k
    square y, x
    eq s, x, y
"""
# A program, a row that makes it sound, and one that does not.
SLIPS = {
    "unwritten-result": (
        ".routine sum, constant_time\n{}\n.end\niadd u, a, n\nbits s, u, 0, 1",
        "row a=a, b=b, d=d, write",
        "row a=a, b=b, d=d",
    ),
    "modulus-read-back": (
        ".routine copy, constant_time\nrow a=a, d=d, write\n{}\n.end\n"
        "setmod m, n\nenter x, 1\nenter y, 2\neq s, x, y",
        "",
        "row a=d, d=d, write",
    ),
    "quotient-constant": (OWN_PRODUCT, "row unit=quotient, m=quotient, repeat=small", ""),
}


@pytest.mark.parametrize(("program", "sound", "careless"), SLIPS.values(), ids=SLIPS)
def test_a_careless_row_gives_a_secret(limber, source, program, sound, careless):
    limber("check", "--core=compact", source(HEADING + program.format(sound) + BRANCH))
    path = source(HEADING + program.format(careless) + BRANCH)
    done = limber("check", "--core=compact", path, check=False)
    assert done.returncode == 1, "it is accepted"
    assert "secret" in done.stderr


def test_a_public_call_of_a_procedure_reads_no_unset_entry(source):
    calls = """
    .proc fetch
        mov x, table[i]
    .end
        setmod m, n
        enter table[0], 1
        enter y, 1
        bits i, k, 0, 1
        call fetch
        bits i, a, 0, 1
        call fetch
        eq s, x, y"""
    cases = [{"k": 0, "a": index, "n": 7} for index in (0, 1)]
    results = run_cases(source(HEADING + calls + BRANCH), cases, "--check-secrets")
    assert [result.outputs or result.code for result in results] == [{"r": 1}, "unset-entry"]


def test_the_size_of_a_register_before_its_repoint_is_public(source):
    program = "mov s, size(u)" + BRANCH + "repoint\nmov u, a\nmov r, u"
    [result] = run_cases(source(HEADING + program), [{"k": 0, "a": 5, "n": 7}], "--check-secrets")
    assert (result.outputs or result.code) == {"r": 5}
