"""A simulator of the core in which one bit of a RAM or a signal is stuck, chosen as it starts."""

import os
import re
import shutil
import subprocess
import tty
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from devkit.paths import ROOT
from tests.support import verilator

EVERY_WORD = -1

# Each instance adds its name and size to `sites`, and obeys `fault` if that names it.
STUCK_BIT = """
module StuckBit #(parameter BITS = 1, WORDS = 1) (
  input [31:0] address, input [BITS-1:0] right, output [BITS-1:0] given
);
  integer file, word, position, value;
  string site;
  reg [BITS-1:0] mask;
  initial begin
    file = $fopen("sites", "a");
    $fdisplay(file, "%m %0d %0d", WORDS, BITS);
    $fclose(file);
    file = $fopen("fault", "r");
    mask = 0;
    if ($fscanf(file, "%s %d %d %d", site, word, position, value) == 4 && site == $sformatf("%m"))
      mask[position] = 1;
    $fclose(file);
  end
  assign given = word >= 0 && word != address ? right : value != 0 ? right | mask : right & ~mask;
endmodule
"""


@dataclass(frozen=True)
class Site:
    path: str
    words: int
    bits: int


@dataclass(frozen=True)
class Fault:
    site: str
    word: int
    bit: int
    value: int


def with_sites(module: str, signals: dict[str, list[str]]) -> str:
    """Passes each read of a RAM, and each of the module's chosen wires, through a `StuckBit`."""
    added = []

    def site(name: str, bits: int, words: int, address: str, right: str) -> str:
        added.append(f"wire [{bits - 1}:0] given_{name};")
        added.append(f"StuckBit #({bits}, {words}) at_{name} ({address}, {right}, given_{name});")
        return f"= given_{name};"

    for top, name, last in re.findall(r"reg \[(\d+):0\] (\w+) \[0:(\d+)\];", module):
        [(read, address)] = re.findall(rf"= ({name}\[(\w+)\]);", module)
        given = site(name, int(top) + 1, int(last) + 1, address, read)
        module = module.replace(f"= {read};", given)
    kind = re.match(r"module Limber_?([A-Za-z0-9]*)", module)
    for name in signals.get(kind[1], []) if kind else []:
        [top] = re.findall(rf"wire +(?:\[(\d+):0\])? *{name}\b", module)
        [right] = re.findall(rf"assign {name} = (.*);", module)
        given = site(name, int(top or 0) + 1, 1, "0", right)
        module = module.replace(f"assign {name} = {right};", f"assign {name} {given}")
    return module.replace("endmodule", "\n".join([*added, "endmodule"]))


class FaultyCore:
    def __init__(self, folder: Path, signals: dict[str, list[str]]) -> None:
        """`folder` holds what `limber verilog` wrote. `signals` names wires by their module."""
        self.folder = folder
        modules = re.split(r"(?m)^(?=module )", (folder / "Limber.v").read_text())
        planted = "".join(with_sites(module, signals) for module in modules)
        (folder / "planted.sv").write_text(planted + STUCK_BIT)
        harness = ROOT.glob("asm/src/toolchain/harness/core*")
        for source in [*ROOT.glob("firmware/monitor/*.[ch]"), *harness]:
            shutil.copy(source, folder)
        command = [*verilator.BUILD, "-Wno-fatal", "-Wno-lint"]
        command += ["--prefix", "Vtop", "--top-module", "Limber"]
        command += ["planted.sv", "core.cpp", "limber.c", "monitor.c", "frame.c"]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        (folder / "fault").write_text("")
        subprocess.run(["obj_dir/Vtop"], cwd=folder, input=b"", capture_output=True, check=True)
        rows = map(str.split, (folder / "sites").read_text().splitlines())
        self.sites = [Site(path, int(words), int(bits)) for path, words, bits in rows]

    def find(self, pattern: str) -> list[Site]:
        return [site for site in self.sites if re.search(pattern, site.path)]

    @contextmanager
    def port(self, fault: Fault | None) -> Iterator[str]:
        """A serial port with the core behind it, as on a board."""
        line = f"{fault.site} {fault.word} {fault.bit} {fault.value}\n" if fault else ""
        (self.folder / "fault").write_text(line)
        master, slave = os.openpty()
        tty.setraw(slave)
        with subprocess.Popen(
            ["obj_dir/Vtop"], cwd=self.folder, stdin=master, stdout=master
        ) as core:
            try:
                yield os.ttyname(slave)
            finally:
                core.kill()
                os.close(master)
                os.close(slave)
