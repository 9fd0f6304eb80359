"""Curves in Python's integers, by the textbook's affine formulas."""

from dataclasses import dataclass

Point = tuple[int, int] | None


@dataclass(frozen=True)
class Weierstrass:
    p: int
    a: int
    b: int
    order: int
    gx: int
    gy: int

    @property
    def g(self) -> tuple[int, int]:
        return self.gx, self.gy

    def has(self, x: int, y: int) -> bool:
        return x < self.p and y < self.p and (y * y - x**3 - self.a * x - self.b) % self.p == 0

    def point_at(self, x: int) -> Point:
        y = pow(x**3 + self.a * x + self.b, (self.p + 1) // 4, self.p)
        return (x, y) if self.has(x, y) else None

    def add(self, a: Point, b: Point) -> Point:
        if a is None or b is None:
            return a or b
        if a[0] == b[0] and (a[1] + b[1]) % self.p == 0:
            return None
        rise, run = (3 * a[0] ** 2 + self.a, 2 * a[1]) if a == b else (b[1] - a[1], b[0] - a[0])
        slope = rise * pow(run, -1, self.p)
        x = (slope * slope - a[0] - b[0]) % self.p
        return x, (slope * (a[0] - x) - a[1]) % self.p

    def times(self, scalar: int, point: Point) -> Point:
        total = None
        for bit in bin(scalar)[2:]:
            total = self.add(self.add(total, total), point if bit == "1" else None)
        return total

    def verify(self, hash: int, r: int, s: int, x: int, y: int) -> bool:
        n = self.order
        if not (0 < r < n and 0 < s < n and self.has(x, y)):
            return False
        w = pow(s, -1, n)
        total = self.add(self.times(hash * w % n, self.g), self.times(r * w % n, (x, y)))
        return total is not None and total[0] % n == r


@dataclass(frozen=True)
class Montgomery:
    p: int
    a: int
    cofactor: int

    def x_of(self, scalar: int, u: int) -> int:
        """By Montgomery's own formulas for x-only doubling and differential addition."""
        low, high = (1, 0), (u, 1)
        for bit in bin(scalar)[2:]:
            (a, b), (c, d) = low, high
            total = ((a * c - b * d) ** 2 % self.p, u * (a * d - b * c) ** 2 % self.p)
            x, z = high if bit == "1" else low
            twice = (
                (x * x - z * z) ** 2 % self.p,
                4 * x * z * (x * x + self.a * x * z + z * z) % self.p,
            )
            low, high = (total, twice) if bit == "1" else (twice, total)
        return low[0] * pow(low[1], self.p - 2, self.p) % self.p

    def exchange(self, scalar: int, u: int) -> int:
        top = 1 << self.p.bit_length() - 1
        return self.x_of(scalar % top & -self.cofactor | top, u % (2 * top))


@dataclass(frozen=True)
class Edwards:
    """With a = -1."""

    p: int
    d: int
    order: int
    g: tuple[int, int]

    def add(self, a: tuple[int, int], b: tuple[int, int]) -> tuple[int, int]:
        t = self.d * a[0] * b[0] * a[1] * b[1]
        x, y = a[0] * b[1] + a[1] * b[0], a[1] * b[1] + a[0] * b[0]
        return x * pow(1 + t, -1, self.p) % self.p, y * pow(1 - t, -1, self.p) % self.p

    def times(self, scalar: int, point: tuple[int, int]) -> tuple[int, int]:
        total = (0, 1)
        for bit in bin(scalar)[2:]:
            total = self.add(total, total)
            total = self.add(total, point) if bit == "1" else total
        return total


def module(name: str, c: Weierstrass) -> str:
    """The curve as source."""
    constants = {"P": c.p, "A": c.a, "B": c.b, "ORDER": c.order, "GX": c.gx, "GY": c.gy}
    lines = "".join(f".const {key} = {value}\n" for key, value in constants.items())
    return f'.module {name}\n{lines}.include "weierstrass.uasm"\n.end\n'


ED25519 = Edwards(
    p=2**255 - 19,
    d=-121665 * pow(121666, -1, 2**255 - 19),
    order=2**252 + 0x14DEF9DEA2F79CD65812631A5CF5D3ED,
    g=(
        0x216936D3CD6E53FEC0A4E231FDD6DC5C692CC7609525A7B2C9562D608F25D51A,
        4 * pow(5, -1, 2**255 - 19) % (2**255 - 19),
    ),
)
P256 = Weierstrass(
    p=2**256 - 2**224 + 2**192 + 2**96 - 1,
    a=-3,
    b=0x5AC635D8AA3A93E7B3EBBD55769886BC651D06B0CC53B0F63BCE3C3E27D2604B,
    order=0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551,
    gx=0x6B17D1F2E12C4247F8BCE6E563A440F277037D812DEB33A0F4A13945D898C296,
    gy=0x4FE342E2FE1A7F9B8EE7EB4A7C0F9E162BCE33576B315ECECBB6406837BF51F5,
)
P384 = Weierstrass(
    p=2**384 - 2**128 - 2**96 + 2**32 - 1,
    a=-3,
    b=int(
        "B3312FA7E23EE7E4988E056BE3F82D19181D9C6EFE8141120314088F5013875AC6"
        "56398D8A2ED19D2A85C8EDD3EC2AEF",
        16,
    ),
    order=int(
        "FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFC7634D81F4372DDF58"
        "1A0DB248B0A77AECEC196ACCC52973",
        16,
    ),
    gx=int(
        "AA87CA22BE8B05378EB1C71EF320AD746E1D3B628BA79B9859F741E082542A3855"
        "02F25DBF55296C3A545E3872760AB7",
        16,
    ),
    gy=int(
        "3617DE4A96262C6F5D9E98BF9292DC29F8F41DBD289A147CE9DA3113B5F0B8C00A"
        "60B1CE1D7E819D7A431D7C90EA0E5F",
        16,
    ),
)
P521 = Weierstrass(
    p=2**521 - 1,
    a=-3,
    b=int(
        "51953EB9618E1C9A1F929A21A0B68540EEA2DA725B99B315F3B8B489918EF109E1"
        "56193951EC7E937B1652C0BD3BB1BF073573DF883D2C34F1EF451FD46B503F00",
        16,
    ),
    order=int(
        "1FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF"
        "A51868783BF2F966B7FCC0148F709A5D03BB5C9B8899C47AEBB6FB71E91386409",
        16,
    ),
    gx=int(
        "C6858E06B70404E9CD9E3ECB662395B4429C648139053FB521F828AF606B4D3DBA"
        "A14B5E77EFE75928FE1DC127A2FFA8DE3348B3C1856A429BF97E7E31C2E5BD66",
        16,
    ),
    gy=int(
        "11839296A789A3BC0045C8A5FB42C7D1BD998F54449579B446817AFBD17273E662"
        "C97EE72995EF42640C550B9013FAD0761353C7086A272C24088BE94769FD16650",
        16,
    ),
)
SECP256K1 = Weierstrass(
    p=2**256 - 2**32 - 977,
    a=0,
    b=0x7,
    order=0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141,
    gx=0x79BE667EF9DCBBAC55A06295CE870B07029BFCDB2DCE28D959F2815B16F81798,
    gy=0x483ADA7726A3C4655DA4FBFC0E1108A8FD17B448A68554199C47D08FFB10D4B8,
)
BRAINPOOL = Weierstrass(
    p=0xA9FB57DBA1EEA9BC3E660A909D838D726E3BF623D52620282013481D1F6E5377,
    a=0x7D5A0975FC2C3057EEF67530417AFFE7FB8055C126DC5C6CE94A4B44F330B5D9,
    b=0x26DC5C6CE94A4B44F330B5D9BBD77CBF958416295CF7E1CE6BCCDC18FF8C07B6,
    order=0xA9FB57DBA1EEA9BC3E660A909D838D718C397AA3B561A6F7901E0E82974856A7,
    gx=0x8BD2AEB9CB7E57CB2C4B482FFC81B7AFB9DE27E1E3BD23C23A4453BD9ACE3262,
    gy=0x547EF835C3DAC4FD97F8461A14611DC9C27745132DED8E545C1D54C72F046997,
)

# Small enough to try every scalar. Each group's order is prime.
TOYS = {
    "any a": Weierstrass(p=251, a=1, b=4, order=271, gx=0, gy=2),
    "a = 0": Weierstrass(p=211, a=0, b=2, order=199, gx=4, gy=53),
    "a = -3": Weierstrass(p=241, a=-3, b=1, order=227, gx=0, gy=1),
}

MULTIPLIERS = {"p256": P256, "p384": P384, "p521": P521, "secp256k1": SECP256K1}
VERIFIERS = {f"ecdsa-{name}-verify": curve for name, curve in MULTIPLIERS.items()}
X_FUNCTIONS = {
    "x25519": Montgomery(2**255 - 19, 486662, 8),
    "x448": Montgomery(2**448 - 2**224 - 1, 156326, 4),
}
