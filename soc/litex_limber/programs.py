"""Bakes programs into a bitstream, as a ROM of images that the driver loads."""

import re
import struct
from collections.abc import Sequence
from pathlib import Path

from litex.soc.integration.soc import SoC

from litex_limber.generator import Generator, Name


def c_name(program: Name) -> str:
    return re.sub(r"[^a-z0-9]", "_", Path(program).stem.lower())


def bake(soc: SoC, name: str, generator: Generator, programs: Sequence[Name], folder: Path) -> None:
    """Adds the region `<name>_programs`, and writes each program's header to the folder."""
    names = [c_name(program) for program in programs]
    if len(set(names)) < len(names):
        raise ValueError(f"two of the programs have one name in C: {', '.join(names)}")
    images = [generator.assemble(program) for program in programs]
    contents = b"".join(images)
    order = "<" if soc.cpu.endianness == "little" else ">"
    width = soc.bus.data_width // 32
    halves = struct.unpack(f"{order}{len(contents) // 4}I", contents)
    words = [
        sum(half << 32 * place for place, half in enumerate(halves[first : first + width]))
        for first in range(0, len(halves), width)
    ]
    region = f"{name}_programs"
    soc.add_rom(region, origin=None, size=4 * width * len(words), contents=words)

    address = soc.bus.regions[region].origin
    folder.mkdir(parents=True, exist_ok=True)
    for program, stem, image in zip(programs, names, images, strict=True):
        soc.add_constant(f"{name}_{stem}_address", address)
        soc.add_constant(f"{name}_{stem}_bytes", len(image))
        (folder / f"limber_{stem}_image.h").write_bytes(generator.assemble(program, "c"))
        address += len(image)
