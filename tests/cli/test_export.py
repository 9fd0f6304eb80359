"""What `limber verilog` writes beside the Verilog."""

import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from devkit.paths import ROOT
from tests.support.tiers import long


@pytest.fixture(scope="module")
def folder(limber, tmp_path_factory):
    folder = tmp_path_factory.mktemp("core")
    limber("verilog", "--core=tiny", "-o", folder)
    return folder


def test_it_has_the_driver_the_glue_and_the_monitor(folder):
    firmware = ROOT / "firmware"
    places = {path: path.name for path in firmware.glob("driver/*.*")}
    for path in [*firmware.glob("glue/**/*.*"), *firmware.glob("monitor/*.*")]:
        if path.suffix != ".pyc":
            places[path] = path.relative_to(firmware)
    assert len(places) > 20

    def part(line):
        return (firmware / "driver" / line[1]).read_text()

    for path, place in places.items():
        exported = re.sub(".*SPDX-License-Identifier.*\n", "", (folder / place).read_text())
        assert exported == re.sub('#include "(parts/.*)"\n', part, path.read_text()), place
    assert (folder / "glue/psa/fetch_mbedtls.sh").read_text().startswith("#!")


def test_the_monitor_and_the_glue_need_nothing_from_a_checkout(folder):
    sources = [*folder.glob("monitor/*.c"), folder / "glue/limber_bearssl.c"]
    command = ["cc", "-fsyntax-only", "-Werror", f"-I{folder}", "-I/usr/include/bearssl"]
    subprocess.run([*command, *sources], check=True)


def test_every_source_has_a_licence_line(limber, folder):
    texts = {path: path.read_text() for path in folder.rglob("*.*") if path.stem != "LICENSE"}
    assert {path.suffix for path in texts} >= {".c", ".h", ".v", ".svd", ".core", ".py"}
    texts["a header of limber asm"] = limber("asm", "modmul", "--format=c").stdout
    for name, text in texts.items():
        assert text[:2000].count("SPDX-License-Identifier: BSD-2-Clause") == 1, name
    assert (folder / "LICENSE.limber").read_text() == (ROOT / "LICENSE").read_text()


def test_the_svd_keeps_a_debugger_from_reading_data(folder):
    registers = ElementTree.parse(folder / "limber.svd").findall(".//register[readAction]")
    assert [(it.findtext("name"), it.findtext("readAction")) for it in registers] == [
        ("DATA", "modify")
    ]


@pytest.mark.parametrize(
    "form", ["--bus=wishbone", long("--bus=axi4"), long("--set=primitives=ecp5")]
)
def test_fusesoc_lints_the_core(limber, tmp_path, form):
    limber("verilog", "--core=tiny", form, "-o", tmp_path / "core")
    lint = [sys.executable, "-m", "fusesoc.main", "--cores-root=core", "run", "--target=lint"]
    subprocess.run([*lint, "limber"], cwd=tmp_path, check=True)

    with (tmp_path / "core/Limber.v").open("a") as verilog:
        verilog.write("module")
    assert subprocess.run([*lint, "limber"], cwd=tmp_path).returncode != 0
