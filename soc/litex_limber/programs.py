"""Bakes programs into a bitstream, as a ROM of images that the driver loads."""

import re
import struct
from collections.abc import Mapping, Sequence
from pathlib import Path

from litex.soc.integration.soc import SoC

from litex_limber.generator import Generator, Name
from litex_limber.placement import free_origin

# Renode takes only memories of whole pages.
PAGE_BYTES = 4096


def c_name(program: Name) -> str:
    return re.sub(r"[^a-z0-9]", "_", Path(program).stem.lower())


def assemble(generator: Generator, programs: Sequence[Name]) -> dict[Name, bytes]:
    names = [c_name(program) for program in programs]
    if len(set(names)) < len(names):
        raise ValueError(f"two of the programs have one name in C: {', '.join(names)}")
    return {program: generator.assemble(program) for program in programs}


def bake(
    soc: SoC, name: str, generator: Generator, images: Mapping[Name, bytes], folder: Path
) -> None:
    """Adds the region `<name>_programs`, and writes each program's header to the folder."""
    contents = b"".join(images.values())
    order = "<" if soc.cpu.endianness == "little" else ">"
    width = soc.bus.data_width // 32
    halves = struct.unpack(f"{order}{len(contents) // 4}I", contents)
    words = [
        sum(half << 32 * place for place, half in enumerate(halves[first : first + width]))
        for first in range(0, len(halves), width)
    ]
    region = f"{name}_programs"
    size = len(contents) + -len(contents) % PAGE_BYTES
    address = free_origin(soc, size, cached=True)
    soc.add_rom(region, origin=address, size=size, contents=words)
    # The padding takes addresses, but no memory.
    soc.init_rom(region, words, auto_size=True)

    folder.mkdir(parents=True, exist_ok=True)
    for program, image in images.items():
        stem = c_name(program)
        soc.add_constant(f"{name}_{stem}_address", address)
        soc.add_constant(f"{name}_{stem}_bytes", len(image))
        (folder / f"limber_{stem}_image.h").write_bytes(generator.assemble(program, "c"))
        address += len(image)
