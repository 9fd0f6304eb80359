"""Hatchling's hook for scripts/wheel. It adds the command that `LIMBER` names, and Verilog."""

import json
import os
import platform
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# What `add_limber` asks for, without and with `pin_multipliers`.
FORMS = ["--set=primitives=none", "--set=primitives=ecp5"]


def presets(command: Path) -> list[str]:
    lines = subprocess.check_output([command, "cores", "--json"]).splitlines()
    return [json.loads(line)["name"] for line in lines]


def generate(command: Path, options: list[str], folder: Path) -> Path:
    """Verilog as the generator writes it, under the name that the command will look for."""
    subprocess.run([command, "verilog", *options, "-o", folder], check=True)
    _, fingerprint_line, verilog = (folder / "Limber.v").read_text().split("\n", 2)
    path = folder / f"{fingerprint_line.removeprefix('// Limber fingerprint: ')}.v"
    path.write_text(verilog)
    return path


def platform_tag(command: Path) -> str:
    """It names the newest C library that the command needs, so pip refuses an older system."""
    minor = max(map(int, re.findall(rb"GLIBC_2\.(\d+)", command.read_bytes())))
    return f"manylinux_2_{minor}_{platform.machine()}"


class CommandHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        command = Path(os.environ["LIMBER"]).absolute()
        self.scratch = tempfile.TemporaryDirectory()
        for preset in presets(command):
            for form in FORMS:
                path = generate(command, [f"--core={preset}", form], Path(self.scratch.name))
                build_data["shared_data"][str(path)] = f"share/limber/verilog/{path.name}"
        build_data["shared_scripts"][str(command)] = "limber"
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{platform_tag(command)}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
