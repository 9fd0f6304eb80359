"""The simulated SoC behind a pseudo-terminal, on a line that can be made to lose bytes."""

import os
import select
import subprocess
import threading
import time
import tty
import zlib
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.paths import BINARY, ROOT

END, LOAD, RUN, PIECE = b"\xc0", b"\x01\x01", b"\x01\x02", b"\x01\x05"
GIVE_KEYS, RUN_KEEPING = b"\x01\x07", b"\x01\x08"
READY = b"Limber monitor ready\r\n"
SECONDS_BETWEEN_SIGNS = 2


def framed(payload):
    frame = payload + zlib.crc32(payload).to_bytes(4, "little")
    return END + frame.replace(b"\xdb", b"\xdb\xdd").replace(END, b"\xdb\xdc") + END


def monitor_sources(folder, changes):
    """Options of `limber boot` for a copy of the usual firmware, with some of its text replaced."""
    texts = {path.name: path.read_text() for path in ROOT.glob("firmware/monitor/**/*.[ch]")}
    assert all(any(old in text for text in texts.values()) for old in changes)
    for name, text in texts.items():
        for old, new in changes.items():
            text = text.replace(old, new)
        (folder / name).write_text(text)
    return ["--firmware", *(folder / name for name in texts)]


def with_buffer(length):
    """The change that gives the monitor a buffer of this many bytes."""
    return {"soc_workspace_end - soc_workspace": str(length)}


def boot(options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    soc = subprocess.Popen([BINARY, "boot", "--console", *options], **pipes)
    assert any(READY in text for text in soc.stdout)
    return soc


class Line:
    """Joins a pseudo-terminal to the SoC's UART. `faults` replaces bytes by way and count.

    Each request to run first goes through the next of `on_run`, which returns what is left of it.
    `on_piece` does the same for the start of each piece of an image, and `on_keys` for giving keys.

    A simulated board can take minutes over what a real one does at once. So while it works on a
    request, the line sends the host signs of life, and holds the reply back until it is whole.
    """

    def __init__(self, options):
        self.next_sign, self.reply = None, b""
        self.options, self.soc = options, boot(options)
        self.faults, self.counts, self.open = {}, {"up": 0, "down": 0}, True
        self.on_run, self.on_piece, self.on_keys, self.spares = [], [], [], []
        self.master, self.slave = os.openpty()
        tty.setraw(self.slave)
        self.path = os.ttyname(self.slave)
        self.thread = threading.Thread(target=self.carry)
        self.thread.start()

    def hooks(self):
        runs = dict.fromkeys([RUN, RUN_KEEPING], self.on_run)
        return runs | {PIECE: self.on_piece, GIVE_KEYS: self.on_keys}

    def is_working(self):
        """The simulator sleeps while its CPU waits for a byte."""
        for path in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                if f") R {self.soc.pid} ".encode() in path.read_bytes():
                    return True
        return False

    def carry(self):
        while self.open:
            if self.next_sign and time.monotonic() > self.next_sign:
                if self.is_working():
                    self.print(END)
                    self.next_sign = time.monotonic() + SECONDS_BETWEEN_SIGNS
                else:
                    self.release()
            for source in select.select([self.master, self.soc.stdout.fileno()], [], [], 0.1)[0][
                :1
            ]:
                way = "down" if source == self.master else "up"
                passed = bytearray()
                for byte in os.read(source, 4096):
                    passed += self.faults.pop((way, self.counts[way]), bytes([byte]))
                    self.counts[way] += 1
                for head, hooks in self.hooks().items():
                    if way == "down" and hooks and passed.startswith(END + head):
                        passed = hooks.pop(0)(passed)
                if way == "down":
                    os.write(self.soc.stdin.fileno(), passed)
                    self.next_sign = time.monotonic() + SECONDS_BETWEEN_SIGNS
                else:
                    self.reply += passed
                    if not self.next_sign or (passed.endswith(END) and self.reply.strip(END)):
                        self.release()

    def release(self):
        self.print(self.reply)
        self.next_sign, self.reply = None, b""

    def spoil(self, way, after, replacement):
        self.faults[way, self.counts[way] + after] = replacement

    def print(self, text):
        os.write(self.master, text)

    def prepare_reset(self):
        """On a busy machine, a boot in the middle of a request can outlast the host's patience."""
        self.spares.append(boot(self.options))

    def reset(self):
        self.soc.communicate()
        self.soc = self.spares.pop() if self.spares else boot(self.options)

    def reset_between_requests(self):
        """Outside a hook, `reset` alone would close a pipe that `carry` is reading."""
        self.open = False
        self.thread.join()
        self.reset()
        self.open, self.thread = True, threading.Thread(target=self.carry)
        self.thread.start()

    def load(self, image):
        """Behind the host's back, as a demonstration does."""
        self.soc.stdin.write(framed(LOAD + b"\0" + image))
        reply = b""
        while reply.count(END) < 2:
            reply += self.soc.stdout.read(1)
        assert reply.startswith(END + LOAD + bytes(5))


@contextmanager
def booted_line(*options):
    line = Line(options)
    try:
        yield line
    finally:
        line.open = False
        line.thread.join()
        line.soc.communicate()
