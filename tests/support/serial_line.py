"""The simulated SoC behind a pseudo-terminal, on a line that can be made to lose bytes."""

import os
import select
import subprocess
import threading
import tty
import zlib
from contextlib import contextmanager

from tests.support.paths import BINARY

END, LOAD, RUN = b"\xc0", b"\x01\x01", b"\x01\x02"
READY = b"Limber monitor ready\r\n"


def boot():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    soc = subprocess.Popen([BINARY, "boot", "--console"], **pipes)
    assert any(READY in text for text in soc.stdout)
    return soc


class Line:
    """Joins a pseudo-terminal to the SoC's UART. `faults` replaces bytes by way and count.

    Each request to run first goes through the next of `on_run`, which returns what is left of it.
    """

    def __init__(self):
        self.soc, self.faults, self.counts, self.open = boot(), {}, {"up": 0, "down": 0}, True
        self.on_run = []
        self.master, self.slave = os.openpty()
        tty.setraw(self.slave)
        self.path = os.ttyname(self.slave)
        self.thread = threading.Thread(target=self.carry)
        self.thread.start()

    def carry(self):
        while self.open:
            for source in select.select([self.master, self.soc.stdout.fileno()], [], [], 0.1)[0][
                :1
            ]:
                way = "down" if source == self.master else "up"
                passed = bytearray()
                for byte in os.read(source, 4096):
                    passed += self.faults.pop((way, self.counts[way]), bytes([byte]))
                    self.counts[way] += 1
                if way == "down" and self.on_run and passed.startswith(END + RUN):
                    passed = self.on_run.pop(0)(passed)
                os.write(self.soc.stdin.fileno() if way == "down" else self.master, passed)

    def spoil(self, way, after, replacement):
        self.faults[way, self.counts[way] + after] = replacement

    def print(self, text):
        os.write(self.master, text)

    def reset(self):
        self.soc.communicate()
        self.soc = boot()

    def load(self, image):
        """Behind the host's back, as a demonstration does."""
        payload = LOAD + b"\0" + image
        frame = payload + zlib.crc32(payload).to_bytes(4, "little")
        frame = frame.replace(b"\xdb", b"\xdb\xdd").replace(END, b"\xdb\xdc")
        self.soc.stdin.write(END + frame + END)
        reply = b""
        while reply.count(END) < 2:
            reply += self.soc.stdout.read(1)
        assert reply.startswith(END + LOAD + bytes(5))


@contextmanager
def booted_line():
    line = Line()
    try:
        yield line
    finally:
        line.open = False
        line.thread.join()
        line.soc.communicate()
