"""Chooses a region's address. LiteX's own choice overlooks what the SoC will add later."""

from collections.abc import Iterable

from litex.soc.integration.soc import SoC, SoCRegion

# A memory map gives no sizes. This is what LiteX itself sets aside for a bare address.
UNKNOWN_BYTES = 0x100_0000


def _spans(regions: Iterable[SoCRegion]) -> list[range]:
    return [range(region.origin, region.origin + region.size_pow2) for region in regions]


def _promised(soc: SoC) -> list[range]:
    """The CSRs, the CPU's first instruction, and the rest of the map, until they have regions."""
    origins = {name: origin for name, origin in soc.mem_map.items() if name != "rom"}
    if soc.cpu.reset_address_check:
        origins["rom"] = soc.cpu.reset_address
    sizes = {"csr": 4 << soc.csr.address_width}
    return [
        range(origin, origin + sizes.get(name, UNKNOWN_BYTES))
        for name, origin in origins.items()
        if name not in soc.bus.regions and origin is not None
    ]


def free_origin(soc: SoC, size: int, *, cached: bool) -> int:
    """The lowest address that is free, and aligned as LiteX's decoders need."""
    size = 1 << (size - 1).bit_length()
    taken = _spans(soc.bus.regions.values()) + _promised(soc)
    spaces = _spans(soc.bus.io_regions.values())
    if cached:
        taken += spaces if soc.bus.io_regions_check else []
        spaces = [range(1 << soc.bus.address_width)]

    for space in spaces:
        for edge in sorted({space.start, *(span.stop for span in taken)}):
            origin = edge + -edge % size
            is_free = all(origin + size <= span.start or span.stop <= origin for span in taken)
            if is_free and origin in space and origin + size <= space.stop:
                return origin
    raise ValueError(f"the SoC's address map has no room for {size:#x} more bytes")
