"""The README's examples do what it says."""

import re
import shlex
from pathlib import Path

README = (Path(__file__).parent.parent / "README.md").read_text()


def test_the_first_command(limber):
    [arguments] = re.findall(r"^cargo run --release -- (.*)$", README, re.M)
    assert f"result = {pow(5, 65537, 0xFFFFFFFB):#x}\n" in limber(*arguments.split()).stdout


def test_the_microprogram_and_its_commands(limber, tmp_path):
    (tmp_path / "mine.uasm").write_text(re.search(r"```\n(\.input.*?)```", README, re.S)[1])
    printed = ""
    for command in re.findall(r"^limber (.*)$", README, re.M):
        words = shlex.split(command, comments=True)
        placed = [tmp_path / word if word.startswith(("mine", "build")) else word for word in words]
        printed += limber(*placed).stdout
    assert "constant time in base, exponent" in printed and "result = 0xb\n" in printed
    assert (tmp_path / "mine.img").read_bytes().startswith(b"LMBI")
    assert "module Limber " in (tmp_path / "build/core/Limber.v").read_text()
