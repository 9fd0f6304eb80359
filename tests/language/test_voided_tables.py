"""`setmod` voids its tables, wherever they are declared. This needs no built-in program."""

LOOP = """
.input a
.output r
.modulus m
.small i
    bits i, a, 0, 1
  .for j in 0..2
    setmod m, 7
    .residue t[2], mod=m
    enter t[j], 3
    leave r, t[min(i, j)]
  .end
"""


def test_an_entry_of_the_last_turn_is_unset_in_the_next(limber, source):
    assert "r = 0x3" in limber("run", source(LOOP), "a=1").stdout
    assert "unset-entry" in limber("run", source(LOOP), "a=0", "--json", check=False).stdout
