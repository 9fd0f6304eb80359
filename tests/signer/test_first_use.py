"""The locked `signer` on the RTL, in short. Its other tests are in the long tier."""

from tests.signer.signer_bench import REFERENCE, SIGNINGS


def test_it_signs_while_its_seed_can_be_neither_read_nor_replaced(core):
    seed = core.slot("ed25519_public", "seed")
    for entry, inputs in SIGNINGS.items():
        core.put(seed, 256, 1)
        assert core.refusal() == "locked"
        assert core.run(entry, **inputs) == getattr(REFERENCE, entry)(**inputs)
        core.write("select", seed)
        assert (core.read("data"), core.refusal()) == (0, "bad-access")
