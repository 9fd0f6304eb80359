"""Loads images and runs their entries."""

import time
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path

from litex.tools.litex_client import RemoteClient

from litex_limber import isa
from litex_limber.errors import CoreError
from litex_limber.image import Description, Image, words_for
from litex_limber.remote.operands import Call, Operand, Value, is_key
from litex_limber.remote.port import Port
from litex_limber.remote.suits import check_suits

POLL_SECONDS = 0.002
# Far longer than a wipe, or than any one instruction, takes.
SETTLING_SECONDS = 10.0


def _base(client: RemoteClient, name: str) -> int:
    regions = client.mems.d if hasattr(client, "mems") else {}
    if name.lower() not in regions:
        raise CoreError(
            "no-core", f"the client knows no region `{name}`; give it the SoC's csr.csv"
        )
    return int(regions[name.lower()].base)


def _read_image(image: bytes | str | PathLike[str]) -> Image:
    return Image(image if isinstance(image, bytes | bytearray) else Path(image).read_bytes())


def _check_names(given: Iterable[str], known: Sequence[str], kind: str) -> None:
    for name in given:
        if name not in known:
            listed = ", ".join(dict.fromkeys(known)) or "none"
            raise CoreError("bad-value", f"there is no {kind} `{name}`; the {kind}s are: {listed}")


class RemoteLimber:
    """The core that `add_limber` has added under `name`. docs/python.md is the manual.

    A run that lasts over `timeout` seconds is aborted. After a good run, `cycles` has its count.
    """

    def __init__(self, client: RemoteClient, name: str = "limber", *, timeout: float = 60) -> None:
        self.timeout = timeout
        self.cycles: int | None = None
        self._port = Port(client, _base(client, name))
        self._image: Image | None = None
        self._key_bits: dict[int, int] = {}

    def load(self, image: bytes | str | PathLike[str]) -> None:
        """Loads an image or its file, which drops the keys. An unfit one changes nothing."""
        new = _read_image(image)
        self._settle()
        check_suits(self._port, new)
        # The core starts nothing until it has a control store, so a reset cannot go unnoticed.
        self._open_memory(isa.flag("load_address", "control"))
        self._image, self._key_bits = None, {}
        self._fill_memory(new.control, 2 * isa.CONSTANTS["control_words"])
        self._open_memory(0)
        self._fill_memory(new.program, self._port.read("program_words"))
        if new.constants:
            self._give(isa.CONSTANTS["constants_slot"], new.header["constant_bits"], new.constants)
        self._image = new

    def assume_loaded(self, image: bytes | str | PathLike[str]) -> None:
        """Names the image that the core already has, as a locked core takes no other."""
        new = _read_image(image)
        self._settle()
        check_suits(self._port, new)
        self._image, self._key_bits = new, {}

    def run(self, entry: str | None = None, /, **inputs: Value) -> dict[str, int | bytes]:
        """Runs an entry, and gives its outputs. Keys that the core has can be left out."""
        self.cycles = None
        number = self._loaded().entry_number(entry)
        described = self._loaded().entries[number]
        _check_names(inputs, [known["name"] for known in described["inputs"]], "input")
        self._settle()
        self._check_complete(described, inputs)
        call = Call(described, inputs, self._key_bits)
        self._give_all(call.operands())

        self._command("start", number)
        if not self._rests_within(self.timeout):
            self.abort()
            raise CoreError("timeout", f"the run was aborted after {self.timeout} s")
        self._check_result()
        outputs = {
            output["name"]: call.output(output, self._take(output["slot"]))
            for output in described["outputs"]
        }
        # A reset in the meantime would have cut the outputs short.
        state = self._check_result()
        self.cycles = state["cycles_high"] << 32 | state["cycles_low"]
        return outputs

    def give_keys(self, /, **keys: Value) -> None:
        """Gives inputs that are declared as `key`, without a run."""
        entries = self._loaded().entries
        inputs = [known for entry in entries for known in entry["inputs"]]
        _check_names(keys, [known["name"] for known in inputs if is_key(known["slot"])], "key")
        operands = [it for entry in entries for it in Call(entry, keys, self._key_bits).operands()]
        # Entries that share a key may have different rules for its size. The largest is kept.
        operands.sort(key=lambda operand: operand.bits)
        self._settle()
        self._give_all({it.slot: it for it in operands if is_key(it.slot)}.values())

    def lock(self) -> None:
        """Freezes the image and the keys until the core is reset."""
        self._tell_vault("lock")

    def wipe(self) -> None:
        """Erases every number, the keys and the image's constants too. Load an image next."""
        self._tell_vault("wipe")
        self._image, self._key_bits = None, {}

    def abort(self) -> None:
        """Ends any run, such as one that an interrupted script has left."""
        self._port.write("abort", 1)
        self._settle()

    def _loaded(self) -> Image:
        if self._image is None:
            raise CoreError("no-such-entry", "no image is loaded")
        return self._image

    def _check_complete(self, entry: Description, inputs: Mapping[str, Value]) -> None:
        valid = self._port.read("valid")
        for known in entry["inputs"]:
            is_held = is_key(known["slot"]) and valid >> known["slot"] & 1
            if known["name"] not in inputs and not is_held:
                raise CoreError("missing-input", f"the input `{known['name']}` is missing")

    def _rests_within(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while isa.get("status", "busy", self._port.state()["status"]):
            if time.monotonic() > deadline:
                return False
            time.sleep(POLL_SECONDS)
        return True

    def _settle(self) -> None:
        if not self._rests_within(SETTLING_SECONDS):
            raise CoreError("busy", "the core is busy with an earlier run, which abort() ends")

    def _error(self, number: int) -> CoreError:
        for own in self._image.errors if self._image else []:
            if own["number"] == number:
                return CoreError(own["code"], own["message"])
        for code, known in isa.ERRORS.items():
            if known["code"] == number:
                return CoreError(code, known["doc"])
        return CoreError(f"error-{number}", f"the run ended with error {number}")

    def _check_accepted(self) -> None:
        if refusal := self._port.state()["refused"]:
            raise self._error(refusal)

    def _check_result(self) -> dict[str, int]:
        state = self._port.state()
        if not isa.get("status", "done", state["status"]):
            raise CoreError("aborted", "the core was reset; load the image again")
        if number := isa.get("error", "code", state["error"]) or state["refused"]:
            raise self._error(number)
        return state

    def _command(self, register: str, word: int) -> None:
        self._port.write("refused", 0)
        self._port.write(register, word)
        self._check_accepted()

    def _tell_vault(self, command: str) -> None:
        self._settle()
        if not isa.get("vault", "present", self._port.read("vault")):
            raise CoreError("unsupported", f"a core with no vault has no {command}")
        self._command("vault", isa.flag("vault", command))
        self._settle()

    def _open_memory(self, load_address: int) -> None:
        self._command("load_address", load_address)
        # A vault first wipes what the last image has left.
        self._settle()

    def _fill_memory(self, words: list[int], capacity: int) -> None:
        """Zeros follow, so that a program which runs off its end meets no older one."""
        self._port.send("load_data", words + [0] * (capacity - len(words)))
        self._check_accepted()
        # Only if no word was lost is the memory full, and one more refused.
        self._port.write("load_data", 0)
        if not self._port.state()["refused"]:
            raise CoreError("aborted", "part of the image was lost, or the core was reset")

    def _give(self, slot: int, bits: int, words: Sequence[int]) -> None:
        self._port.write("refused", 0)
        self._port.write("select", slot)
        self._port.write("size", bits)
        self._port.send("data", words)
        self._check_accepted()

    def _give_all(self, operands: Iterable[Operand]) -> None:
        # Keys go first, so that a lock's refusal leaves no other secret waiting in the core.
        for operand in sorted(operands, key=lambda operand: not is_key(operand.slot)):
            places = range(words_for(operand.bits))
            words = [operand.value >> 32 * place & 0xFFFF_FFFF for place in places]
            self._give(operand.slot, operand.bits, words)
            if is_key(operand.slot):
                self._key_bits[operand.slot] = operand.bits

    def _take(self, slot: int) -> int:
        self._port.write("select", slot)
        words = self._port.receive(words_for(self._port.read("size") & 0xFFFF))
        return sum(word << 32 * place for place, word in enumerate(words))
