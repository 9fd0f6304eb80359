"""The machine's definition."""

import tomllib

from devkit.paths import ROOT

ISA = tomllib.loads((ROOT / "hw/isa.toml").read_text())
