"""Each file of properties still fits the core's Verilog. Only the long tier proves them.

Verilator reads them here, since yosys would take minutes to start on a fresh machine.
"""

import re
import subprocess
from fnmatch import filter as matching

import pytest

from tests.long.properties import PROPERTIES
from tests.long.prove import FORMAL, prepare

ONE_FOR_EACH_FILE = {proof.top: proof for proof in PROPERTIES.values()}


@pytest.mark.parametrize("top", sorted(path.stem for path in FORMAL.glob("*.sv")))
def test_its_modules_ports_and_signals_are_the_core_s(top, tmp_path):
    proof = ONE_FOR_EACH_FILE[top]
    script = " ".join(prepare(proof, proof.holds, tmp_path)["script"])
    words = set(re.findall(r"\w+", (tmp_path / "Limber.v").read_text()))
    for selected in re.findall(r"Limber[\w*]*|(?<=w:)\S+", script):
        assert all(matching(words, part) for part in selected.split(".")), selected

    # The proof has yosys make ports of some signals, which Verilator would miss.
    exposing = " ".join(step for step in proof.preparation if step.startswith("expose"))
    text = (tmp_path / f"{top}.sv").read_text()
    for pattern in re.findall(r"w:(\S+)", exposing) + re.findall(r"rename \S+ (\S+)", script):
        name = re.escape(pattern).replace(r"\*", r"[\w.]*")
        text = re.sub(rf",\s*\.\\?{name} ?\([^)]*\)", "", text)
    (tmp_path / f"{top}.sv").write_text(text)
    lint = ["verilator", "--lint-only", "--assert", "-Wno-fatal", "-Wno-lint", "--top-module", top]
    lint += [*re.findall(r"-D\S+", script), "-Werror-PINNOTFOUND", "Limber.v", f"{top}.sv"]
    subprocess.run(lint, cwd=tmp_path, check=True)
