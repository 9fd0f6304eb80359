"""Whether an image runs on a core, as the C driver checks it too, and whether the core has it."""

import struct
import zlib
from collections.abc import Callable

from litex_limber import isa
from litex_limber.errors import CoreError
from litex_limber.image import DIRECTORY_HALVES, INPUT_KIND, MARK, NO_LOCK_SLOT, Image
from litex_limber.remote.port import Port


def _has_routines(port: Port, core: dict[str, int], image: Image) -> bool:
    """A core with hardwired routines ignores the image's, so they must be the same."""
    routines = image.control[DIRECTORY_HALVES:]
    if core["routines"] in (0, zlib.crc32(struct.pack(f"<{len(routines)}I", *routines))):
        return True

    def hardwired(place: int) -> int:
        port.write("routine_address", place)
        return port.read("routine_data")

    places = image.routine_places()
    return places is not None and all(hardwired(place) == image.control[place] for place in places)


def check_suits(port: Port, image: Image) -> None:
    if port.read("rom") not in (0, image.fingerprint):
        raise CoreError(
            "fixed-image",
            "the core has another image in ROM, and takes no other; "
            "give the limber_rom.img that was written with it",
        )
    core, header = port.state(), image.header

    def fits(memory: str) -> bool:
        has = isa.get("memory", memory, core["memory"])
        return isa.get("memory", memory, header["memory"]) <= has

    needs = header["isa_version"]
    checks: dict[str, Callable[[], bool]] = {
        "a newer instruction set": lambda: isa.get("needs", "version", needs) <= core["version"],
        "another engine, or other digits or stages": lambda: header["shape"] == core["shape"],
        "an optional part": lambda: not isa.get("needs", "features", needs) & ~core["features"],
        "a larger max_bits": lambda: header["max_bits"] <= core["max_bits"],
        "more memory": lambda: fits("digits") and fits("modulus_digits"),
        "more program words": lambda: header["program_words"] <= core["program_words"],
        "more control words": lambda: header["control_words"] <= isa.CONSTANTS["control_words"],
        "other routines than the hardwired ones": lambda: _has_routines(port, core, image),
    }
    for lack, is_met in checks.items():
        if not is_met():
            raise CoreError("unsupported", f"the image needs {lack}; assemble it for this core")


def _takes(port: Port, slot: int, bits: int) -> bool:
    port.write("refused", 0)
    port.write("select", slot)
    port.write("size", bits)
    return not port.read("refused")


def _has_operand(port: Port, slot: int, word: int) -> bool:
    is_input = isa.get("operand", "kind", word) == INPUT_KIND
    most = isa.get("operand", "capacity", word) if is_input else 0
    # The second try also leaves the input invalid, as the first may not.
    return [_takes(port, slot, bits) for bits in (most, most + 1)] == [is_input, False]


def _has_inputs(port: Port, image: Image) -> bool:
    """Keys are not tried, since that would drop them. A host may have marked any free slot."""

    def may_be_marked(slot: int, word: int) -> bool:
        return word == 0 and (slot != NO_LOCK_SLOT or bool(image.why_not_to_lock()))

    words = image.control[: 2 * isa.CONSTANTS["kept_slots_from"] : 2]
    return all(
        _has_operand(port, slot, word)
        or (may_be_marked(slot, word) and _has_operand(port, slot, MARK))
        for slot, word in enumerate(words)
    )


def check_is_loaded(port: Port, image: Image) -> None:
    """The core cannot read its program back, so this compares what it shows of its operands."""
    constants = {piece.slot for piece in image.constants}
    kept = set(constants)
    for entry in image.entries:
        kept |= {known["slot"] for known in entry["inputs"] + entry.get("keys", [])}
    valid = port.read("valid")
    slots = range(isa.CONSTANTS["kept_slots_from"], isa.CONSTANTS["operand_slots"])
    is_alike = constants <= {slot for slot in slots if valid >> slot & 1} <= kept
    if not (is_alike and _has_inputs(port, image)):
        raise CoreError(
            "bad-image", "the core has another image, or none; load() gives it this one"
        )
