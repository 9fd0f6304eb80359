"""But for an entry's outputs, the bus reads the same from the locked RTL for any seed."""

import pytest

from devkit.curves import P256
from devkit.isa import ISA
from tests.signer import rams
from tests.signer.signer_bench import LABEL, QUICK_RSA, REFERENCE, SEED, SIGNINGS, SLOTS

pytestmark = pytest.mark.long

# They differ in every bit.
SEEDS = [SEED, bytes(byte ^ 0xFF for byte in SEED)]
ADDRESSES = range(2 ** ISA["constants"]["bus_address_bits"])
WORDS_PAST_THE_END = 8

SUCCESSES = [
    *SIGNINGS.items(),
    # Each of these has one output fewer than an entry before it.
    ("ed25519_public", {}),
    ("ecdsa_p256_public", {}),
    ("x25519_public", {}),
    ("p256_public", {}),
    ("p256_agree", {"x": P256.gx, "y": P256.gy}),
    ("x25519_agree", {"u": 5}),
]
FAILURES = [
    ("x25519_agree", {"u": 1}, "low-order-point"),
    ("p256_agree", {"x": 1, "y": 1}, "not-on-curve"),
    ("ecdsa_p256_sign", {"hash": 2**256}, "too-long"),
    ("ed25519_sign", {}, "missing-input"),
    ("rsa_sign", {"input": 1}, "missing-input"),
    ("rsa_generate", {"length": 256, "e": 4}, "bad-exponent"),
]


def slots(core, outputs=()):
    """The size of each, and the words after those of an output."""
    seen = []
    for slot in SLOTS:
        core.write("select", slot)
        size = core.read("size")
        words = [core.read("data") for _ in range(-(-size // 32) + WORDS_PAST_THE_END)]
        seen.append((size, words[-WORDS_PAST_THE_END:] if slot in outputs else words))
    return seen


def output_slots(core, entry):
    return [output["slot"] for output in core.entries[entry]["outputs"]]


def view(core, outputs=()):
    return slots(core, outputs), [core.library.bench_access(at, False, 0) for at in ADDRESSES]


def assert_same_for_each_seed(boot, views):
    first, second = (list(views(boot(seed))) for seed in SEEDS)
    assert first and first == second


def test_after_each_entry(boot):
    def views(core):
        for entry, inputs in SUCCESSES:
            assert isinstance(core.run(entry, **inputs | {"label": LABEL}), dict)
            yield view(core, output_slots(core, entry))

    assert_same_for_each_seed(boot, views)


def test_an_output_that_is_not_left_out_shows_the_difference(boot):
    def views(core):
        core.run("ed25519_public", label=LABEL)
        yield view(core)

    with pytest.raises(AssertionError):
        assert_same_for_each_seed(boot, views)


def test_after_each_error(boot):
    def views(core):
        yield view(core)
        for entry, inputs, error in FAILURES:
            assert core.run(entry, label=LABEL, **inputs) == error
            yield view(core)

    assert_same_for_each_seed(boot, views)


def test_during_each_entry_and_after_its_abort(boot):
    def views(core):
        for entry, inputs in [*SUCCESSES, ("rsa_generate", QUICK_RSA)]:
            # While the key is derived, and while it is used.
            for cycles in (1000, 30_000):
                core.start(entry, **inputs | {"label": LABEL})
                core.wait(cycles)
                yield view(core)
                core.abort()
                assert core.finish(entry) == "aborted"
                yield view(core)

    assert_same_for_each_seed(boot, views)


def test_after_the_rsa_entries(core):
    """Their cycles follow the seed, so the slots are compared with nothing."""
    signing = {"label": QUICK_RSA["label"], "input": 8}
    for entry, inputs in [("rsa_generate", QUICK_RSA), ("rsa_sign", signing)]:
        assert isinstance(core.run(entry, **inputs), dict)
        [output] = output_slots(core, entry)
        seen = slots(core, [output])
        assert [slot for slot, (size, _) in enumerate(seen) if size] == [output]
        assert not any(any(words) for _, words in seen)
    assert core.run("rsa_sign", **signing | {"label": LABEL}) == "other-key"
    assert not any(size or any(words) for size, words in slots(core))


def test_an_abort_erases_the_derived_key(core):
    key = REFERENCE.p256_key("sign p256", LABEL)
    core.start("ecdsa_p256_sign", **SIGNINGS["ecdsa_p256_sign"])
    core.wait(100_000)
    assert rams.holds(core, key)
    core.abort()
    assert not rams.holds(core, key) and rams.holds(core, int.from_bytes(SEED))


def test_the_data_lines_during_a_write(boot):
    """No CPU looks at them then, but another master on the bus could."""

    def views(core):
        # An empty label moves no word.
        core.start("x25519_public", label=b"")
        core.wait(10**6)
        core.write("select", core.slot("x25519_public", "result"))
        yield core.write("data", 0)

    assert_same_for_each_seed(boot, views)
