"""The register map, the errors and the image's header, as hw/isa.toml defines them."""

import sys
from pathlib import Path

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_INSTALLED = Path(__file__).with_name("isa.toml")
_IN_CHECKOUT = Path(__file__).parent / "../../hw/isa.toml"
_ISA = tomllib.loads((_INSTALLED if _INSTALLED.exists() else _IN_CHECKOUT).read_text("utf-8"))

CONSTANTS: dict[str, int] = _ISA["constants"]
REGISTERS = _ISA["registers"]
LAYOUTS = _ISA["layouts"]
ERRORS = _ISA["errors"]
HEADER = _ISA["header"]


def get(layout: str, field: str, word: int) -> int:
    place: dict[str, int] = LAYOUTS[layout][field]
    return word >> place["at"] & (1 << place["bits"]) - 1


def flag(layout: str, field: str) -> int:
    """The word that has only this one-bit field set."""
    place: dict[str, int] = LAYOUTS[layout][field]
    return 1 << place["at"]
