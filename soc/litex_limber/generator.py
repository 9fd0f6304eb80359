"""Runs the `limber` command, which generates the Verilog and assembles programs."""

import os
import shutil
import subprocess
import sysconfig
from collections.abc import Mapping
from os import PathLike, fspath
from pathlib import Path

from litex_limber.errors import LimberError

Name = str | PathLike[str]


def _limber(*arguments: str) -> bytes:
    # The wheel's command is in the virtual environment, which need not be activated.
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    command = shutil.which(os.environ.get("LIMBER", "limber"), path=path)
    if command is None:
        raise LimberError(
            "the `limber` command is missing: install the wheel that holds it, `cargo install` "
            "Limber, or set LIMBER to its path"
        )
    # Its progress and its messages go to the user.
    done = subprocess.run([command, *arguments], stdout=subprocess.PIPE)
    if done.returncode != 0:
        raise LimberError(f"`limber {arguments[0]}` failed, with the message above")
    return done.stdout


class Generator:
    """A preset or core file, with some of its keys changed."""

    def __init__(self, core: Name, keys: Mapping[str, object]) -> None:
        self._options = [f"--core={fspath(core)}", *(f"--set={k}={v}" for k, v in keys.items())]

    def verilog(
        self, folder: Name, program: Name | None = None, defines: Mapping[str, int] | None = None
    ) -> Path:
        """With a program, a ROM core."""
        rom = [] if program is None else [f"--program={fspath(program)}"]
        rom += [f"-D={name}={value:d}" for name, value in (defines or {}).items()]
        _limber("verilog", *self._options, *rom, f"-o={fspath(folder)}")
        return Path(folder, "Limber.v")

    def assemble(self, program: Name, output_format: str = "image") -> bytes:
        return _limber("asm", *self._options, f"--format={output_format}", "--", fspath(program))
