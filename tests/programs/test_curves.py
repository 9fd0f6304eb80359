"""The curve library, against affine arithmetic in Python."""

import random

import pytest

from devkit import reference, signing
from devkit.curves import (
    BRAINPOOL,
    ED25519,
    MULTIPLIERS,
    P256,
    SECP256K1,
    TOYS,
    X_FUNCTIONS,
    Weierstrass,
    module,
)
from devkit.paths import ROOT
from devkit.running import run_cases, run_on_both, run_seeded

SMALL_FORM = "--set=program_words=640"

OPERATIONS = """
.entry generator
.input secret k, bits=c.ORDER_BITS, like=c.ORDER_BITS
.output finite, x, y
.residue c.point p, mod=c.field
.small good
    c.set_up
    c.multiply_generator good, p, k
    give finite, x, y, good, p
.end
.entry multiply
.input secret k, bits=c.ORDER_BITS, like=c.ORDER_BITS
.output finite, x, y
.residue c.point p, mod=c.field
.small good
    c.set_up
    c.enter_point good, p, c.GX, c.GY
    c.multiply good, p, k, p
    give finite, x, y, good, p
.end
.entry double
.input u1, u2, qx, qy
.output finite, x, y
.residue c.point p, mod=c.field
.small good
    c.set_up
    c.enter_point good, p, qx, qy
    c.public_double_multiply good, p, u1, u2, p
    give finite, x, y, good, p
.end
.entry decompress
.input qx, odd
.output finite, x, y
.residue c.point p, mod=c.field
.small good
    c.set_up
    bits good, odd, 0, 1
    c.decompress good, p, qx, good
    give finite, x, y, good, p
.end
"""
GIVE = """
.macro give finite, x, y, good, p
    mov finite, good
    leave x, p.x
    leave y, p.y
.end
"""


@pytest.fixture
def points(tmp_path):
    """Runs an entry under the second judge, and gives its points and its distinct cycle counts."""

    def run(text, entry, cases, *options):
        (tmp_path / "curve.uasm").write_text(GIVE + text)
        program = f"{tmp_path / 'curve.uasm'}:{entry}"
        results = run_cases(program, cases, "--check-secrets", *options)
        assert [r.code for r in results] == [None] * len(cases)
        found = [(r.outputs["x"], r.outputs["y"]) if r.outputs["finite"] else None for r in results]
        return found, {r.cycles for r in results}

    return run


@pytest.mark.parametrize(
    ("entry", "setting"),
    [("multiply", f"c.WINDOW={n}") for n in (1, 2, 4)]
    + [("generator", f"c.TEETH={n}") for n in (1, 2, 4)],
)
@pytest.mark.parametrize("curve", TOYS.values(), ids=TOYS)
def test_every_scalar_of_a_small_curve(points, curve, entry, setting):
    scalars = range(1 << curve.order.bit_length())
    cases = [{"k": k} for k in scalars]
    found, cycles = points(module("c", curve) + OPERATIONS, entry, cases, "-D", setting)
    assert found == [curve.times(k, curve.g) for k in scalars]
    assert len(cycles) == 1


@pytest.mark.parametrize("slides", [0, 1])
def test_double_multiples_meet_every_exception_on_a_small_curve(points, slides):
    curve, rng = TOYS["any a"], random.Random(slides)
    triples = [(rng.randrange(512), rng.randrange(512), rng.randrange(1, 271)) for _ in range(300)]
    triples += [(0, 0, 1), (1, 1, 1), (1, 270, 1), (0, 271, 5), (5, 0, 9)]
    keys = [curve.times(d, curve.g) for _, _, d in triples]
    cases = [
        {"u1": a, "u2": b, "qx": q[0], "qy": q[1]}
        for (a, b, _), q in zip(triples, keys, strict=True)
    ]
    found, _ = points(module("c", curve) + OPERATIONS, "double", cases, "-D", f"c.SLIDES={slides}")
    assert found == [curve.times(a + b * d, curve.g) for a, b, d in triples]


@pytest.mark.parametrize("curve", [*TOYS.values(), BRAINPOOL], ids=[*TOYS, "brainpool"])
def test_decompression(points, curve):
    pairs = [(x, odd) for x in [*range(20), curve.p] for odd in (0, 1)]
    cases = [{"qx": x, "odd": odd} for x, odd in pairs]
    found, _ = points(module("c", curve) + OPERATIONS, "decompress", cases)
    for (x, odd), point in zip(pairs, found, strict=True):
        has_root = x < curve.p and pow(x**3 + curve.a * x + curve.b, curve.p // 2, curve.p) == 1
        assert (point is not None) == has_root
        assert point is None or (curve.has(*point) and point[0] == x and point[1] % 2 == odd)


def nearest_to_exceptions(curve):
    """The last sum is a doubling where the scalar is the order plus twice its last digit."""
    near = [
        base + step
        for base in (0, curve.order)
        for step in (-30, -14, -6, -2, -1, 0, 1, 2, 6, 14, 30)
    ]
    return [k for k in near if k >= 0] + [2 ** curve.order.bit_length() - 1]


@pytest.mark.parametrize(
    ("name", "form"), [*((name, "--core=fast") for name in MULTIPLIERS), ("p256", SMALL_FORM)]
)
def test_the_scalars_nearest_to_the_formulas_exceptions(name, form):
    curve = MULTIPLIERS[name]
    digits = [curve.order + 2 * digit for digit in range(-15, 16, 2)] if name == "p256" else []
    cases = [
        {"scalar": k, "x": curve.gx, "y": curve.gy} for k in nearest_to_exceptions(curve) + digits
    ]
    assert [r.outputs for r in run_cases(name, cases, form)] == [
        reference.expected(name, c) for c in cases
    ]


def test_the_generator_s_table_on_a_real_curve(points):
    scalars = [*nearest_to_exceptions(BRAINPOOL), 3**150]
    found, cycles = points(
        module("c", BRAINPOOL) + OPERATIONS, "generator", [{"k": k} for k in scalars]
    )
    assert found == [BRAINPOOL.times(k, BRAINPOOL.g) for k in scalars]
    assert len(cycles) == 1


PLAIN_P256 = """
.include "p256-curve.uasm"
.entry triple
.input a, b, bits=256
.output finite, x, y
.small good, has_point
    set_up_curve
    enter_point good, a, b
    copy_point px, py, pz, qx, qy, qz
    call double_point
    call add_point
    normalise has_point
    mov finite, good & has_point
    leave x, px
    leave y, py
.end
"""


def test_the_plain_p256_triples_a_point_of_the_curve_and_no_other(points):
    found, _ = points(PLAIN_P256, "triple", [{"a": P256.gx, "b": P256.gy + n} for n in (0, 1)])
    assert found == [P256.times(3, P256.g), None]


def test_two_curves_share_an_entry(tmp_path):
    (tmp_path / "two.uasm").write_text(
        '.include "curves/p256.uasm"\n.include "curves/secp256k1.uasm"\n'
        ".input secret k, bits=256, like=256\n.output a, b, c, d\n"
        "p256.exchange a, b, k, p256.GX, p256.GY\n"
        "secp256k1.exchange c, d, k, secp256k1.GX, secp256k1.GY\n"
    )
    [result] = run_on_both(tmp_path / "two.uasm", [{"k": 5**100}])
    assert (*result.outputs.values(),) == P256.times(5**100, P256.g) + SECP256K1.times(
        5**100, SECP256K1.g
    )


@pytest.mark.parametrize(("core", "more"), [("fast", []), ("max", ["rsa-crt"])])
def test_the_programs_of_a_handshake_fit_one_image(limber, tmp_path, core, more):
    names = ["p256", "ecdsa-p256-verify", "x25519", *more]
    entries = (f'.entry e{n}\n.include "{name}.uasm"\n.end\n' for n, name in enumerate(names))
    (tmp_path / "all.uasm").write_text("".join(entries))
    for n, name in enumerate(names):
        case = reference.seeded_case(name, 256)
        [result] = run_cases(f"{tmp_path / 'all.uasm'}:e{n}", [case], "--core", core)
        assert result.outputs == reference.expected(name, case)


@pytest.mark.parametrize(
    ("program", "words", "digits"),
    [("p256", 545, 1605), ("ecdsa-p256-verify", 606, 1121), ("x25519", 368, 657)],
)
def test_they_keep_within_their_budgets_of_words_and_memory(program, words, digits):
    run_seeded(
        program, 256, "--core=tiny", f"--set=program_words={words}", f"--set=memory_digits={digits}"
    )


def test_p256_and_its_verifier_are_quick_without_a_sum_unit_too():
    core = "--set=sum_unit=false"
    assert run_seeded("p256", 256, core).cycles <= 300_000
    assert all(
        run_seeded("ecdsa-p256-verify", 256, core, seed=n).cycles <= 330_000 for n in range(4)
    )


def test_an_edwards_curve(points):
    text = """
    .include "curves/ed25519.uasm"
    .entry e
    .input secret u1, u2, bits=253, like=253
    .input qy, odd
    .output finite, x, y
    .residue ed25519.point p, mod=ed25519.field
    .small good, on_curve
        ed25519.set_up
        bits good, odd, 0, 1
        ed25519.decompress good, p, qy, good
        leave x, p.x
        ed25519.enter_point on_curve, p, x, qy
        ed25519.double_multiply p, u1, u2, p
        give finite, x, y, good & on_curve, p
    .end
    """
    of_order_two = (0, ED25519.p - 1)
    keys = [
        ED25519.times(77, ED25519.g),
        ED25519.add(ED25519.g, of_order_two),
        of_order_two,
        (0, 1),
    ]
    sums = list(zip([3**150, 0, 2**253 - 1, 1], [5**100, 3, 1, 9], keys, strict=True))
    cases = [{"u1": a, "u2": b, "qy": y, "odd": x % 2} for a, b, (x, y) in sums]
    bad = [{"qy": 2, "odd": 0}, {"qy": 1, "odd": 1}, {"qy": ED25519.p, "odd": 0}]
    found, _ = points(text, "e", cases + [cases[0] | each for each in bad])
    right = [ED25519.add(ED25519.times(a, ED25519.g), ED25519.times(b, q)) for a, b, q in sums]
    assert found == right + [None] * len(bad)


@pytest.mark.parametrize(
    ("name", "program", "u"), [("curve25519", "x25519", 9), ("curve448", "x448", 5)]
)
def test_a_montgomery_curve_s_points_agree_with_its_ladder(tmp_path, name, program, u):
    (tmp_path / "m.uasm").write_text(f"""
    .include "curves/{name}.uasm"
    .input secret k, bits=250, like=250
    .output by_table, by_ladder, of_sum, is_good
    .residue {name}.point p, q, mod={name}.shifted.field
    .small a, b, c, d
        {name}.set_up
        {name}.decompress a, q, {u}, {name}.GV & 1
        {name}.enter_point b, p, {u}, {name}.GV
        {name}.multiply p.x, k, p.x
        leave by_ladder, p.x
        {name}.multiply_generator c, p, k
        leave by_table, p.x
        {name}.public_double_multiply d, p, 1000, 234, q
        leave of_sum, p.x
        mov is_good, a & b & c & d
    """)
    [result] = run_cases(tmp_path / "m.uasm", [{"k": 7**88}], "--check-secrets", "--core=max")
    product, total = (X_FUNCTIONS[program].x_of(k, u) for k in (7**88, 1234))
    assert list(result.outputs.values()) == [product, product, total, 1]


def bls12_381():
    z = -0xD201000000010000
    order = z**4 - z**2 + 1
    curve = Weierstrass((z - 1) ** 2 * order // 3 + z, 0, 4, order, 0, 0)
    return Weierstrass(curve.p, 0, 4, order, *curve.times((z - 1) ** 2 // 3, curve.point_at(4)))


def test_the_example_on_bls12_381_refuses_a_point_outside_its_group():
    curve = bls12_381()
    inside, outside = curve.g, curve.point_at(4)
    cases = [{"scalar": 3**160, "x": x, "y": y} for x, y in (inside, outside)]
    good, bad = run_cases(ROOT / "examples/programs/bls12-381-g1.uasm", cases)
    assert (*good.outputs.values(),) == curve.times(3**160, inside)
    assert bad.code == "not-in-group"


def test_verifying_takes_no_longer_for_a_large_cofactor(source):
    curve = bls12_381()
    program = source(
        f"{module('c', curve)}.input r, s\n.output valid\nc.verify valid, 1, r, s, c.GX, c.GY"
    )
    good = signing.with_nonce(curve, 1, 1, 3)
    results = run_cases(program, [good, good | {"s": 5}], "--max-cycles=3000000")
    assert [r.outputs for r in results] == [{"valid": 1}, {"valid": 0}]


def test_the_simple_p256_adds_and_doubles(source):
    program = source("""
    .include "p256-curve.uasm"
    .input x, y, bits=256
    .output good, result_x, result_y
    .small on_curve, finite
        set_up_curve
        enter_point on_curve, x, y
        copy_point px, py, pz, qx, qy, qz
        call double_point
        call add_point
        normalise finite
        mov good, on_curve & finite
        leave result_x, px
        leave result_y, py
    """)
    [result] = run_cases(program, [{"x": P256.gx, "y": P256.gy}])
    assert (*result.outputs.values(),) == (1, *P256.times(3, P256.g))


def test_a_locked_scalar_meets_no_point_of_a_small_order(limber, source):
    curve = bls12_381()
    program = source(f"""{module("c", curve)}
    .input key secret scalar, bits=255, like=255
    .input x, y, bits=381
    .output result_x, result_y, bits=381
        c.exchange result_x, result_y, scalar, x, y
    """)
    # (0, 2) has the order 3.
    refused = limber("run", program, "--lock", "scalar=93", "x=0", "y=2", check=False)
    assert refused.returncode == 1 and "[not-in-group]" in refused.stderr
