"""The core's registers, at the far end of LiteX's `RemoteClient`."""

import socket
import time
from collections.abc import Sequence

from litex.tools.litex_client import RemoteClient

from litex_limber import isa
from litex_limber.errors import CoreError

# LiteX's Ethernet bridge buffers only 16 words, and its serial bridge gives up after 100 ms.
WRITE_BURST = 8
READ_BURST = 64
# Writes get no answer, so without a read now and then they would pile up in front of the next.
WRITES_IN_FLIGHT = 128

WINDOWS = {"data": isa.CONSTANTS["data_window"], "load_data": isa.CONSTANTS["load_window"]}


def _at(register: str) -> int:
    return int(isa.REGISTERS[register]["at"])


class Port:
    def __init__(self, client: RemoteClient, base: int) -> None:
        client.open()
        # Otherwise each read that follows a write waits for TCP's delayed acknowledgement.
        client.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self._client, self._base = client, base
        # Before it writes to what may be another peripheral.
        self.state()
        self._has_windows = self._probe_windows()

    def _probe_windows(self) -> bool:
        """With no slot chosen, `data` refuses a write. An older core ignores its window."""
        self.write("select", isa.CONSTANTS["operand_slots"])
        self.write("refused", 0)
        self._write(WINDOWS["data"], [0])
        return self.state()["refused"] != 0

    def _write(self, offset: int, words: Sequence[int]) -> None:
        self._client.write(self._base + 4 * offset, list(words))

    def _read(self, offset: int, count: int) -> list[int]:
        began, patience = time.monotonic(), self._client.socket.gettimeout()
        words: list[int] = self._client.read(self._base + 4 * offset, count)
        # A RemoteClient that has waited in vain makes up zeros, and may get the answer next time.
        gave_up = patience and not any(words) and time.monotonic() - began >= patience
        if gave_up or len(words) != count:
            raise CoreError("no-answer", "litex_server does not answer in time")
        return words

    def state(self) -> dict[str, int]:
        """The registers up to the cycle counter, none of which a read disturbs."""
        words = self._read(0, _at("cycles_high") + 1)
        if words[_at("magic")] != isa.CONSTANTS["core_magic"]:
            raise CoreError("no-core", f"no Limber core answers at {self._base:#x}")
        return {name: words[_at(name)] for name in isa.REGISTERS if _at(name) < len(words)}

    def read(self, register: str) -> int:
        return self._read(_at(register), 1)[0]

    def write(self, register: str, word: int) -> None:
        self._write(_at(register), [word])

    def send(self, register: str, words: Sequence[int]) -> None:
        """Writes each word to `data` or to `load_data`."""
        offset, burst = self._way_to(register, WRITE_BURST)
        for first in range(0, len(words), burst):
            self._write(offset, words[first : first + burst])
            if (first + burst) % WRITES_IN_FLIGHT == 0:
                self.read("status")

    def receive(self, count: int) -> list[int]:
        """Reads `data` that many times."""
        offset, burst = self._way_to("data", READ_BURST)
        lengths = (min(burst, count - first) for first in range(0, count, burst))
        return [word for length in lengths for word in self._read(offset, length)]

    def _way_to(self, register: str, burst: int) -> tuple[int, int]:
        return (WINDOWS[register], burst) if self._has_windows else (_at(register), 1)
