"""A bit flips in the locked RTL while it signs. A wrong signature can give the key away."""

import random
from collections import Counter

import pytest

from devkit.isa import ISA
from devkit.signing import Signer
from tests.signer import rams
from tests.signer.signer_bench import DIGIT_BITS, LABEL, REFERENCE, SEED, SIGNINGS, in_a_fork
from tests.support.images import header

pytestmark = pytest.mark.long

# By then the registers point at the entry's numbers.
POINTED = 2000

# The ends of the hashes' constants and of the strings that name a key: the round constants,
# the initial states, the padding, RFC 6979's first V, the salt, and the purposes. A flip there
# gives another key or another nonce, and no error.
HASHED = [0x428A2F98, 0xD728AE22, 0x5BE0CD19, 0x137E2179, 0x80, 0x01010101]
HASHED += map(int.from_bytes, [b"signer 1", b"25519\0", b"p256\0"])


def outcome(core, entry, *flips):
    """Of the run that is under way, after each (RAM, address, bit) has flipped."""
    for ram, address, bit in flips:
        ram.flip(address, bit)
    outputs = core.finish(entry, patience=1_000_000)
    if isinstance(outputs, str):
        return "error"
    return "right" if outputs == getattr(REFERENCE, entry)(**SIGNINGS[entry]) else "wrong"


def at_random_cycles(core, entry, count, choose, first=POINTED):
    """Counts the outcomes. The last cycles copy the checked signature out, and are left alone."""
    assert core.run(entry, **SIGNINGS[entry]) == getattr(REFERENCE, entry)(**SIGNINGS[entry])
    rng = random.Random(1)
    cycles = sorted(rng.sample(range(int(first), core.cycles() - 1000), count))
    core.start(entry, **SIGNINGS[entry])
    outcomes = Counter()
    for before, cycle in zip([0, *cycles], cycles, strict=False):
        core.wait(cycle - before)
        outcomes[in_a_fork(outcome, core, entry, choose(rng))] += 1
    print(entry, dict(outcomes))
    return outcomes


def in_a_digit_that_the_run_wrote(core, entry):
    """Not in the inputs or the constants, which were there before it."""
    memories = rams.digit_memories(core)
    core.give(entry, **SIGNINGS[entry])
    loaded = [ram.words() for ram in memories]

    def choose(rng):
        written = [
            (ram, address)
            for ram, before in zip(memories, loaded, strict=True)
            for address, word in enumerate(ram.words())
            if word and not before[address]
        ]
        return *rng.choice(written), rng.randrange(DIGIT_BITS)

    return choose


@pytest.mark.parametrize("entry", SIGNINGS)
def test_a_flipped_digit_gives_the_right_signature_or_an_error(core, entry):
    outcomes = at_random_cycles(core, entry, 100, in_a_digit_that_the_run_wrote(core, entry))
    assert outcomes["error"] >= 5 and not outcomes["wrong"]


@pytest.mark.parametrize("entry", SIGNINGS)
def test_without_the_check_it_gives_wrong_ones(boot, entry):
    core = boot(check=0)
    assert at_random_cycles(core, entry, 40, in_a_digit_that_the_run_wrote(core, entry))["wrong"]


@pytest.mark.parametrize("entry", SIGNINGS)
def test_a_register_that_flips_in_the_second_pass_gives_no_wrong_signature(core, entry):
    file = rams.registers(core)

    def choose(rng):
        used = [number for number, word in enumerate(file.words()) if word]
        return file, rng.choice(used), rng.randrange(rams.REGISTER_BITS)

    core.run(entry, **SIGNINGS[entry])
    outcomes = at_random_cycles(core, entry, 100, choose, first=0.6 * core.cycles())
    assert outcomes["error"] >= 5 and not outcomes["wrong"]


@pytest.mark.parametrize(
    ("entry", "key"),
    [
        ("ecdsa_p256_sign", REFERENCE.p256_key("sign p256", LABEL)),
        ("ed25519_sign", int.from_bytes(REFERENCE.derived("sign ed25519", LABEL))),
    ],
    ids=SIGNINGS,
)
def test_a_flip_in_the_derived_key_is_refused(core, entry, key):
    """It flips as soon as it is there, so that both passes see it."""
    *copies, _ = rams.digit_memories(core)
    core.start(entry, **SIGNINGS[entry])
    while not rams.holds(core, key):
        assert core.is_busy()
        core.wait(200)
    outcomes = Counter()
    for _ in range(3):
        for address in copies[0].find(key):
            flips = [(ram, address + 1, 0) for ram in copies]
            outcomes[in_a_fork(outcome, core, entry, *flips)] += 1
        core.wait(200)
    assert not outcomes["wrong"] and outcomes["error"], outcomes


def constants_of(core, entry):
    """The addresses of those that the entry uses, by the registers that point at them."""
    core.start(entry, **SIGNINGS[entry])
    core.wait(POINTED)
    end = min(rams.digit_memories(core)[0].find(int.from_bytes(SEED)))
    start = end - -(-header(core.image, "constant_bits") // DIGIT_BITS)
    pointers = {word & 0xFFFF for word in rams.registers(core).words()}
    core.abort()
    return sorted(pointers & set(range(start, end)))


@pytest.mark.parametrize("entry", SIGNINGS)
def test_a_flip_in_a_curve_s_constants_gives_the_right_signature_or_an_error(core, entry):
    *copies, _ = rams.digit_memories(core)
    digits, hashed = copies[0].words(), {number % 2**DIGIT_BITS for number in HASHED}
    # A small value may happen to be an address inside SHA-512's round constants.
    first = list(digits).index(0xD728AE22 % 2**DIGIT_BITS)
    rounds = range(first, first + 80 * 64 // DIGIT_BITS)
    pointed = constants_of(core, entry)
    addresses = [at for at in pointed if digits[at] not in hashed and at not in rounds]

    def flipped_before_the_run(address):
        for ram in copies:
            ram.flip(address, 1)
        core.start(entry, **SIGNINGS[entry])
        return outcome(core, entry)

    outcomes = [in_a_fork(flipped_before_the_run, address) for address in addresses]
    print(entry, dict(Counter(outcomes)))
    assert outcomes.count("error") >= 10 and "wrong" not in outcomes


def test_a_flip_in_the_seed_is_not_noticed_but_gives_unrelated_keys(core):
    for ram in rams.digit_memories(core)[:2]:
        ram.flip(min(ram.find(int.from_bytes(SEED))), 0)
    other = Signer(SEED[:-1] + bytes([SEED[-1] ^ 1]))
    for entry, inputs in SIGNINGS.items():
        assert core.run(entry, **inputs) == getattr(other, entry)(**inputs)


@pytest.mark.parametrize("entry", SIGNINGS)
def test_an_address_that_flips_before_the_first_pass_gives_no_wrong_signature(core, entry):
    file = rams.registers(core)
    core.start(entry, **SIGNINGS[entry])
    core.wait(POINTED // 5)
    # The last registers hold the inputs' sizes, where a flip makes another input.
    for number, word in enumerate(file.words()[: -ISA["constants"]["operand_slots"]]):
        assert not word or in_a_fork(outcome, core, entry, (file, number, 0)) != "wrong"
