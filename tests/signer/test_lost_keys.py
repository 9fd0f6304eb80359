"""The ways in which signers have lost keys, but for flipped bits, tried on the locked RTL."""

import hashlib
import itertools
import math
import random

import pytest

from devkit import signing
from devkit.curves import ED25519, P256
from devkit.running import run_sequence
from tests.signer import rams
from tests.signer.signer_bench import (
    CORE,
    LABEL,
    QUICK_RSA,
    REFERENCE,
    SEED,
    SIGNINGS,
    SLOTS,
    Core,
    in_a_fork,
)

pytestmark = pytest.mark.long

MESSAGE = SIGNINGS["ed25519_sign"]["message"]
SIGNED = REFERENCE.ed25519_sign(LABEL, MESSAGE)
PUBLIC = REFERENCE.ed25519_public(LABEL)
RSA_KEY = REFERENCE.rsa_key(**QUICK_RSA)
RSA_SIGNING = {"label": QUICK_RSA["label"], "input": 125}
RSA_SIGNED = {"output": 5}


def commitment(outputs):
    """The public image of the nonce."""
    return outputs.get("r") or outputs["signature"][:32]


def rsa_cycles_on_the_model(*options):
    case = QUICK_RSA | {"entry": "rsa_generate", "label": QUICK_RSA["label"].hex()}
    [report] = run_sequence("signer", [case], f"seed={SEED.hex()}", "--lock", *CORE, *options)
    return report["cycles"]


@pytest.mark.parametrize("entry", SIGNINGS)
def test_the_host_cannot_supply_a_nonce(core, entry):
    rng = random.Random(1)
    for slot in SLOTS:
        core.put(slot, 256, rng.getrandbits(256))
    assert core.run(entry, **SIGNINGS[entry]) == getattr(REFERENCE, entry)(**SIGNINGS[entry])


@pytest.mark.parametrize("entry", SIGNINGS)
def test_the_host_cannot_predict_a_nonce(boot, entry):
    """All that the host knows is the same, and one bit of the seed is not."""
    seeds = [SEED, SEED[:-1] + bytes([SEED[-1] ^ 1]), SEED + b"\0"]
    assert len({commitment(boot(seed).run(entry, **SIGNINGS[entry])) for seed in seeds}) == 3


def test_no_nonce_meets_two_public_keys(core):
    other = core.run("ed25519_public", label=b"other")["public"]
    core.put(core.slot("ed25519_sign", "public"), 256, int.from_bytes(other))
    assert core.refusal() == "locked"
    assert core.run("ed25519_sign", **SIGNINGS["ed25519_sign"]) == SIGNED


def test_no_nonce_meets_a_message_that_changes_during_the_run(boot):
    # Without the check, which would hide a change that got through.
    core = boot(check=0)
    slot, tries = core.slot("ed25519_sign", "message"), 0
    core.start("ed25519_sign", **SIGNINGS["ed25519_sign"])
    while core.is_busy():
        core.write("data", tries)
        core.put(slot, 64, tries)
        assert core.refusal() == "busy" or not core.is_busy()
        tries += 1
        core.wait(997)
    assert tries > 100 and core.finish("ed25519_sign") == SIGNED


def test_no_nonce_meets_a_message_that_is_half_written_or_cut_short(core):
    slot = core.slot("ed25519_sign", "message")
    core.give("ed25519_sign", label=LABEL, message=MESSAGE)
    core.put(slot, 0, 0)
    core.write("size", 64)
    core.write("data", 1)
    assert core.run("ed25519_sign") == "missing-input"
    core.refusal()
    assert core.run("ed25519_sign", label=LABEL, message=bytes(2561)) == "missing-input"
    assert core.refusal() == "too-long"


def test_no_nonce_meets_two_messages_that_differ_only_in_size(core):
    """A size need not be whole bytes. Above 632 bits, the padding takes a new block."""
    messages = [(0, bits) for bits in [0, 1, 7, 8, 632, 633, 640]] + [(1, 1), (0x80, 8)]
    signed = [core.run("ed25519_sign", label=LABEL, message=message) for message in messages]
    assert len(set(map(commitment, signed))) == len(messages)
    assert signed[-1] == REFERENCE.ed25519_sign(LABEL, b"\x80")


def test_no_nonce_meets_two_hashes(core):
    """Hashes that are equal modulo the order share their nonce, so they must share all."""
    for hash in [5, (5, 256), 5 + P256.order]:
        signed = core.run("ecdsa_p256_sign", label=LABEL, hash=hash)
        assert signed == REFERENCE.ecdsa_p256_sign(LABEL, 5)
    # Its slot has room for a message.
    assert core.run("ecdsa_p256_sign", label=LABEL, hash=5 + 2**256) == "too-long"


def test_an_abort_or_a_reset_leaves_no_half_of_a_key(core):
    def after_abort():
        core.abort()
        return core.run("rsa_sign", **RSA_SIGNING)

    def after_reset():
        core.reset()
        core.await_wipe()
        return core.read("valid"), any(any(ram.words()) for ram in rams.digit_memories(core))

    # The key is written in the run's last cycles.
    core.start("rsa_generate", **QUICK_RSA)
    core.wait(rsa_cycles_on_the_model() - 4000)
    aborted = []
    while core.is_busy():
        aborted.append(in_a_fork(after_abort))
        assert in_a_fork(after_reset) == (0, False)
        core.wait(97)
    assert len(aborted) > 30 and aborted[:-1] == ["missing-input"] * (len(aborted) - 1)
    assert aborted[-1] in ["missing-input", RSA_SIGNED]
    assert core.run("rsa_sign", **RSA_SIGNING) == RSA_SIGNED

    # Nor does the key before it come back.
    core.start("rsa_generate", **QUICK_RSA)
    assert after_abort() == "missing-input"


def test_the_seed_cannot_be_replaced_under_the_lock(core):
    slot = core.slot("ed25519_public", "seed")
    changes = [
        lambda: core.put(slot, 256, 1),
        lambda: core.put(slot, 0, 0),
        lambda: core.put(SLOTS[-1], 32, 1),
        lambda: core.write("load_address", 0),
        lambda: core.write("load_data", 0),
        lambda: core.command_vault("wipe"),
    ]
    for change in changes:
        change()
        assert core.refusal() == "locked"
    # A slot's number must not wrap round, and the lock must outlast a write of 0 and an abort.
    core.put(slot + len(SLOTS), 256, 1)
    core.write("vault", 0)
    core.start("ed25519_public", label=LABEL)
    core.abort()
    core.put(slot, 256, 1)
    assert core.run("ed25519_public", label=LABEL) == PUBLIC


def test_a_seed_that_is_half_written_at_the_lock_cannot_be_finished(core):
    core = Core(core.library, core.image)
    core.put(core.slot("ed25519_public", "seed"), 0, 0)
    core.write("size", 256)
    for word in range(7):
        core.write("data", word)
    core.command_vault("lock")
    core.write("data", 7)
    assert core.run("ed25519_public", label=LABEL) == "missing-input"


@pytest.mark.parametrize("resets", [1, 3])
def test_a_reset_wipes_the_seed_before_any_of_it_can_be_replaced(core, resets):
    slot = core.slot("ed25519_public", "seed")
    core.start("ed25519_sign", **SIGNINGS["ed25519_sign"])
    core.wait(20_000)
    assert rams.holds(core, int.from_bytes(SEED))
    # A reset must not cut short the wipe of the one before it.
    for _ in range(resets):
        core.reset()
        core.put(slot, 32, 1)
        assert core.refusal() == "busy"
        core.wait(5000)
    core.await_wipe()
    assert not any(any(ram.words()) for ram in [*rams.digit_memories(core), rams.registers(core)])
    core.start("ed25519_public")
    assert core.refusal() == "no-such-entry"


def ecdsa_nonce(hash):
    return next(
        signing.candidates("sha256", P256.order, REFERENCE.p256_key("sign p256", LABEL), hash)
    )


def ed25519_nonce(message):
    prefix = hashlib.sha512(REFERENCE.derived("sign ed25519", LABEL)).digest()[32:]
    return signing.sha512_number(prefix + message) % ED25519.order


@pytest.mark.parametrize(
    ("entry", "name", "nonce", "draw"),
    [
        ("ecdsa_p256_sign", "hash", ecdsa_nonce, lambda i: 2**255 + i),
        ("ed25519_sign", "message", ed25519_nonce, lambda i: i.to_bytes(4)),
    ],
)
def test_the_time_does_not_show_a_nonce_s_leading_zeros(core, entry, name, nonce, draw):
    ordered, counts = sorted(map(draw, range(20_000)), key=nonce), set()
    assert nonce(ordered[0]) << 12 < nonce(ordered[-1])
    odd, even = (next(each for each in ordered if nonce(each) % 2 == low) for low in (1, 0))
    for value in (odd, even, ordered[-1]):
        inputs = {"label": LABEL, name: value}
        assert core.run(entry, **inputs) == getattr(REFERENCE, entry)(**inputs)
        counts.add((core.cycles(), core.read("products"), core.read("product_cycles")))
    assert len(counts) == 1


def test_the_time_does_not_show_the_primes_neighbours(core):
    """The reference draws each candidate afresh, and by the second judge only rejections count."""
    assert core.run("rsa_generate", **QUICK_RSA) == {"n": RSA_KEY["n"]}
    assert core.cycles() == rsa_cycles_on_the_model("--check-secrets")


def test_a_point_off_the_curve_is_refused(core):
    p, (_, root) = P256.p, P256.point_at(0)
    on_twist = next(x for x in itertools.count() if not P256.point_at(x))
    points = [(0, 0), (P256.gx, P256.gy + 1), (P256.gx, 0), (on_twist, 1), (p, root), (p, p)]
    for x, y in points:
        assert core.run("p256_agree", label=LABEL, x=x, y=y) == "not-on-curve"
    assert core.run("p256_agree", label=LABEL, x=2**256, y=root) == "too-long"
    assert core.run("p256_agree", label=LABEL, x=0, y=root) == REFERENCE.p256_agree(LABEL, 0, root)


def test_a_point_of_low_order_is_refused(core):
    """All of the curve's and its twist's, in each form that 256 bits allow."""
    p = ED25519.p
    of_order_8 = [
        0x00B8495F_16056286_FDB1329C_EB8D09DA_6AC49FF1_FAE35616_AEB8413B_7C7AEBE0,
        0x57119FD0_DD4E22D8_868E1C58_C45C4404_5BEF839C_55B1D0B1_248C50A3_BC959C5F,
    ]
    for u, top in itertools.product([0, 1, *of_order_8, p - 1, p, p + 1], [0, 2**255]):
        assert core.run("x25519_agree", label=LABEL, u=u + top) == "low-order-point"
    assert core.run("x25519_agree", label=LABEL, u=p + 9 + 2**255) == REFERENCE.x25519_public(LABEL)


def test_no_key_serves_two_algorithms(core):
    """Labels hold another purpose, its end, or what HKDF puts after the info."""
    labels = [b"", b"\0", b"\1", b"sign p256\0", b"agree p256\0"]
    entries = ["ecdsa_p256_public", "p256_public"]
    points = {(e, label): core.run(e, label=label) for e in entries for label in labels}
    assert all(point == getattr(REFERENCE, e)(label) for (e, label), point in points.items())
    assert len({point["x"] for point in points.values()}) == len(points)

    # Ed25519's y stands for a u on Curve25519, which must be no key of X25519.
    for label in [b"", b"agree x25519\0"]:
        y = int.from_bytes(core.run("ed25519_public", label=label)["public"], "little") % 2**255
        u = (1 + y) * pow(1 - y, -1, ED25519.p) % ED25519.p
        assert core.run("x25519_public", label=b"") == REFERENCE.x25519_public(b"") != {"result": u}


def test_no_two_rsa_keys_share_a_prime(core):
    """The last label begins with the first key's length and e."""
    imitation = (256).to_bytes(2) + (3).to_bytes(32) + QUICK_RSA["label"]
    moduli = [RSA_KEY["n"]]
    for change in [{"e": 5}, {"length": 257}, {"label": imitation}]:
        moduli.append(core.run("rsa_generate", **QUICK_RSA | change)["n"])
        assert moduli[-1] == REFERENCE.rsa_key(**QUICK_RSA | change)["n"]
    assert all(math.gcd(a, b) == 1 for a, b in itertools.combinations(moduli, 2))

    # Leading zeros must give the same key, and not one that is partly the same.
    padded = QUICK_RSA | {"length": (256, 4096), "e": (3, 4096)}
    assert core.run("rsa_generate", **padded) == {"n": RSA_KEY["n"]}
