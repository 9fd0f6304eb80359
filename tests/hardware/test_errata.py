"""Each paper's mistake, shown on whole numbers. The paper's preset is right where it bites."""

import random
import statistics

import pytest

from devkit.reference import full
from devkit.running import run_cases, run_seeded


def montgomery(x, y, modulus, digit_bits, digits, kept_bits=None):
    """A row at a time, with no last subtraction. The sum may have room for only `kept_bits`."""
    radix, total = 2**digit_bits, 0
    constant = pow(-modulus, -1, radix)
    for row in range(digits):
        total += (x >> row * digit_bits) % radix * y
        total = (total + total * constant % radix * modulus) // radix
        total %= 2 ** (kept_bits or 2 * digit_bits * digits)
    return total


def products(count, bits, bound=1):
    rng = random.Random(bits)
    moduli = [full(rng, bits) | 1 for _ in range(count)]
    return [(rng.randrange(bound * m), rng.randrange(bound * m), m) for m in moduli]


def assert_the_core_is_right(core, triples):
    cases = [{"a": a, "b": b, "modulus": modulus} for a, b, modulus in triples]
    results = run_cases("modmul", cases, "--core", core, "--on=rtl")
    assert [r.outputs["result"] for r in results] == [a * b % m for a, b, m in triples]


def test_rodriguez_flores_loses_the_top_carry_in_64_digits():
    def wrong(digits):
        bits = 16 * digits
        return [
            (x, y, m)
            for x, y, m in products(100, 1024)
            if ((montgomery(x, y, m, 16, digits, bits) << bits) - x * y) % m
        ]

    assert len(wrong(64)) > 25 and wrong(65) == []
    assert_the_core_is_right("compact", wrong(64))


def test_rodriguez_flores_ladder_must_read_the_old_values(limber, tmp_path):
    (tmp_path / "printed.uasm").write_text(
        ".input modulus, base, exponent\n.output result\n.modulus m\n.residue r0, r1, mod=m\n"
        "setmod m, modulus\nenter r0, 1\nenter r1, base\n.for bit in exponent, from_top\n"
        ".when bit\nmul r0, r0, r1\nmul r1, r1, r1\n.else\nmul r0, r0, r0\nmul r1, r1, r0\n.end\n"
        ".end\nleave result, r0\n"
    )
    case = {"base": 3, "exponent": 0b1011, "modulus": 2**61 - 1}
    printed, ours = (
        run_cases(program, [case], "--core=compact", "--on=rtl")[0].outputs["result"]
        for program in (tmp_path / "printed.uasm", "ladder")
    )
    assert (printed, ours) == (3**14, 3**11)


@pytest.mark.long
def test_perin_needs_two_spare_bits_to_bound_a_product():
    def unbounded(bits):
        triples = products(400, bits, bound=2)
        return [(x, y, m) for x, y, m in triples if montgomery(x, y, m, 16, 64) >= 2 * m]

    assert unbounded(1023) and not unbounded(1022)
    assert_the_core_is_right("systolic", unbounded(1023))
    short, long = (run_seeded("modmul", bits, "--core=systolic") for bits in (1022, 1023))
    assert long.cycles_per_product == short.cycles_per_product + 6  # the 65th row


def test_san_and_at_must_subtract_a_sum_that_equals_the_modulus():
    p, q = 2**521 - 1, 2**127 - 1
    assert montgomery(p, q, p * q, 64, 11) == p * q
    assert_the_core_is_right("karatsuba", [(p, q, p * q)])


@pytest.mark.long
def test_suzuki_s_product_is_only_congruent():
    triples = products(20, 512)
    scaled = [m * pow(-m, -1, 2**34) for _, _, m in triples]
    lengths = [
        montgomery(x, y, multiple, 17, 33).bit_length()
        for (x, y, _), multiple in zip(triples, scaled, strict=True)
    ]
    assert min(lengths) > 530 and max(lengths) >= 545
    assert_the_core_is_right("orup", triples)


@pytest.mark.parametrize(("longest_shift", "steps"), [(2, 569), (3, 439), (4, 387), (8, 344)])
def test_rezai_s_product_takes_a_step_for_each_signed_digit(longest_shift, steps):
    options = ["--core=multiplierless", f"--set=longest_shift={longest_shift}"]
    cycles = statistics.mean(
        run_seeded("binary-rtl", 1024, *options, seed=seed).cycles_per_product for seed in range(3)
    )
    # Ours also loads 65 digits, has 12 cycles of pipeline, and passes 16 bits of zeros at the top.
    ours = cycles - 65 - 12 - 16 / longest_shift
    assert ours == pytest.approx(steps, rel=0.01)
