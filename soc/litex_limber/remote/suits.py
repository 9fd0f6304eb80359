"""Whether an image runs on a core. The C driver makes the same checks."""

import struct
import zlib
from collections.abc import Callable

from litex_limber import isa
from litex_limber.errors import CoreError
from litex_limber.image import Image
from litex_limber.remote.port import Port

DIRECTORY_HALVES = 2 * (isa.CONSTANTS["operand_slots"] + isa.CONSTANTS["entry_slots"])


def _has_routines(port: Port, core: dict[str, int], image: Image) -> bool:
    """A core with hardwired routines ignores the image's, so they must be the same."""
    routines = image.control[DIRECTORY_HALVES:]
    if core["routines"] in (0, zlib.crc32(struct.pack(f"<{len(routines)}I", *routines))):
        return True

    def hardwired(place: int) -> int:
        port.write("routine_address", place)
        return port.read("routine_data")

    return bool(isa.get("features", "readable_routines", core["features"])) and all(
        hardwired(place) == image.control[place] for place in image.routine_places()
    )


def check_suits(port: Port, image: Image) -> None:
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
