"""Carries classic Wishbone accesses from one clock domain to another."""

from litex.gen import LiteXModule
from litex.soc.interconnect import wishbone
from migen import If, Signal
from migen.genlib.cdc import MultiReg


class WishboneCrossing(LiteXModule):
    """Repeats each access of `master`, in the `sys` domain, on `slave`, in `slave_domain`.

    A four-phase handshake, correct for any two clocks. Only `request` and `answer` are
    synchronized: address and data rest in registers from before their flag rises until the other
    side has responded.

    `slave_domain` must be reset with `sys`, and at no other time: half a handshake that restarts
    alone loses an access, or answers with wrong data. The slave itself may be reset at will.
    """

    def __init__(
        self, master: wishbone.Interface, slave: wishbone.Interface, slave_domain: str
    ) -> None:
        request, request_seen = Signal(), Signal()
        answer, answer_seen = Signal(), Signal()
        self.specials += MultiReg(request, request_seen, slave_domain)
        self.specials += MultiReg(answer, answer_seen)

        fields = ("adr", "we", "sel", "dat_w")
        held = {field: Signal.like(getattr(master, field)) for field in fields}
        read_data = Signal.like(slave.dat_r, reset_less=True)
        # Only the flags need the reset, which then has few loads in the faster domain.
        for field in fields:
            getattr(slave, field).reset_less = True
        asking = master.cyc & master.stb
        # A master that timed out must not take the late answer for that of its next access.
        abandoned = Signal()

        self.sync += [
            master.ack.eq(0),
            If(~asking, abandoned.eq(1)),
            If(
                asking & ~request & ~answer_seen,
                request.eq(1),
                abandoned.eq(0),
                *(held[field].eq(getattr(master, field)) for field in fields),
            ),
            If(
                request & answer_seen,
                request.eq(0),
                master.ack.eq(asking & ~abandoned),
                master.dat_r.eq(read_data),
            ),
        ]

        slave_sync = getattr(self.sync, slave_domain)
        slave_sync += [
            If(~request_seen, answer.eq(0)),
            If(
                request_seen & ~answer & ~slave.cyc,
                slave.cyc.eq(1),
                *(getattr(slave, field).eq(held[field]) for field in fields),
            ),
            If(slave.cyc & slave.ack, slave.cyc.eq(0), answer.eq(1), read_data.eq(slave.dat_r)),
        ]
        self.comb += slave.stb.eq(slave.cyc)
