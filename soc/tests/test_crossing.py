"""The clock crossing, against a plain memory, at awkward clock ratios."""

import random

import pytest
from litex.soc.interconnect import wishbone
from migen import run_simulation
from migen.sim import passive

from litex_limber.crossing import WishboneCrossing

PERIODS = [(10, 10), (20, 10), (10, 22), (34, 6), (6, 34), (14, 12)]


def simulate(periods, host):
    """Runs `host(master)` and returns every access that reached a slave of random speed."""
    master, slave = (wishbone.Interface(data_width=32, addressing="word") for _ in range(2))
    accesses = []

    @passive
    def memory():
        words, delays = {}, random.Random(1)
        while True:
            yield
            if (yield slave.cyc) and (yield slave.stb):
                for _ in range(delays.randrange(6)):
                    yield
                address, write = (yield slave.adr), (yield slave.we)
                if write:
                    words[address] = yield slave.dat_w
                accesses.append((address, write))
                yield slave.dat_r.eq(words.get(address, 0))
                yield slave.ack.eq(1)
                yield
                yield slave.ack.eq(0)
                yield slave.dat_r.eq(0xDEAD)

    @passive
    def watchdog():
        for _ in range(20_000):
            yield
        raise TimeoutError("an access was never answered")

    run_simulation(
        WishboneCrossing(master, slave, "far"),
        {"sys": [host(master), watchdog()], "far": memory()},
        clocks={"sys": periods[0], "far": periods[1]},
    )
    return accesses


@pytest.mark.parametrize("periods", PERIODS)
def test_each_access_arrives_once_and_in_order(periods):
    sent = []

    def host(bus):
        words, choices = {}, random.Random(2)
        for _ in range(60):
            address, write = choices.randrange(4), choices.randrange(2)
            sent.append((address, write))
            if write:
                words[address] = choices.getrandbits(32)
                yield from bus.write(address, words[address])
            else:
                assert (yield from bus.read(address)) == words.get(address, 0)

    assert simulate(periods, host) == sent


@pytest.mark.parametrize("periods", PERIODS)
def test_the_answer_to_an_abandoned_access_is_dropped(periods):
    def host(bus):
        yield from bus.write(1, 111)
        yield from bus.write(2, 222)
        for _ in range(50):
            yield
        yield [bus.adr.eq(1), bus.we.eq(0), bus.cyc.eq(1), bus.stb.eq(1)]
        yield
        yield [bus.cyc.eq(0), bus.stb.eq(0)]
        yield
        assert (yield from bus.read(2)) == 222

    assert simulate(periods, host)[2:] == [(1, 0), (2, 0)]
