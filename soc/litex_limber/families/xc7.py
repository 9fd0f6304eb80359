"""Xilinx's 7 series. It is only synthesized, to compare with the papers' areas."""

from typing import ClassVar

from litex_limber.families.family import Family, Resource


class Xc7(Family):
    chips = ("xc7",)
    parts: ClassVar[dict[str, str]] = {"engine": "Engine", "control store": "ControlStore"}

    def resources(self) -> tuple[Resource, ...]:
        return (
            # Inverters, shift registers and distributed RAM take LUTs too.
            Resource(
                "LUT6",
                None,
                {"LUT": 1, "INV": 1, "SRL": 1, "RAM32M": 4, "RAM64M": 4, "RAM128X1D": 4}
                | {"RAM32X1D": 2, "RAM64X1D": 2},
            ),
            Resource("flip-flops", None, {"FD": 1}),
            Resource("multipliers", None, {"DSP48E1": 1}),
            Resource("block RAMs", None, {"RAMB18": 0.5, "RAMB36": 1}),
        )

    def synthesis(self, top: str) -> list[str]:
        return [f"synth_xilinx -family xc7 -flatten -noiopad -top {top}"]
