"""What a `Limber.v` says about itself."""

import json
import re
import warnings
from pathlib import Path

from litex_limber.image import Image


class Verilog:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise FileNotFoundError(f"{path} is no file; `limber verilog -o DIR` writes Limber.v")
        self.path, self.text = path, path.read_text("utf-8-sig", errors="replace")
        if not re.search(r"\bmodule\s+Limber\b", self.text):
            raise ValueError(f"{path} has no module Limber")
        if not re.search(r"\bwb_cyc\b", self.text):
            raise ValueError(f"{path} has no Wishbone port; write it again without --bus")

    def check_has_ecp5_primitives(self) -> None:
        # Every core has a RAM, though not every core has a multiplier.
        if not re.search(r"^\s*DP16KD\b", self.text, re.MULTILINE):
            raise ValueError(
                f"pin_multipliers needs ECP5 primitives, and {self.path} has none; "
                "write it again with --set primitives=ecp5"
            )

    def check_is_core_of(self, image: Image) -> None:
        label = re.search(r"^// Limber core: (\{.*\})", self.text, re.MULTILINE)
        if label is None:
            warnings.warn(
                f"{self.path} does not name its core, so the programs cannot be checked against it",
                stacklevel=1,
            )
            return
        own = json.loads(label[1])
        differences = [
            f"{key} is {own.get(key, 'unset')} there and {image.core.get(key, 'unset')} here"
            for key in own | image.core
            if key != "primitives" and own.get(key) != image.core.get(key)
        ]
        if differences:
            raise ValueError(
                f"{self.path} is another core than the programs were assembled for "
                f"({', '.join(differences)}); give its `core`, `stages` and `keys`"
            )
