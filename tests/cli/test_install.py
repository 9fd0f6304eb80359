"""Installs from packages and from a git URL, removes the checkout, and does the main jobs."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from devkit.paths import ROOT
from tests.support.serial_line import booted_line

pytestmark = pytest.mark.long

# Debug builds in one folder share their dependencies.
CARGO_INSTALL = ["cargo", "install", "--locked", "--debug", "--target-dir", ROOT / "target"]
CARGO_INSTALL += ["--config", "profile.dev.package.limber-asm.opt-level=0"]

DESIGN = """
from litex.build.generic_platform import Pins
from litex.build.sim import SimPlatform
from litex.soc.integration.soc_core import SoCCore
from litex_limber import add_limber

soc = SoCCore(SimPlatform("SIM", [("sys_clk", 0, Pins(1))]), 10**6, cpu_type=None, with_uart=False)
add_limber(soc, programs=["ladder"])
print(*soc.bus.regions)
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, input="", **options)
    assert done.returncode == 0, f"{command}\n{done.stdout[-2000:]}{done.stderr[-2000:]}"
    return done.stdout


def copy_of_repository(folder):
    listed = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(lambda name: (ROOT / name).exists(), listed.splitlines()):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "copy"]):
        run("git", *command, cwd=folder)


def unpacked_crate(checkout):
    run("cargo", "package", "--locked", "--no-verify", "--target-dir", "target", cwd=checkout)
    [crate] = (checkout / "target/package").glob("*.crate")
    unpacked = checkout.with_name("unpacked")
    shutil.unpack_archive(crate, unpacked, "gztar")
    return unpacked / crate.stem


def from_packages(checkout, prefix, pip):
    crate = unpacked_crate(checkout)
    run(*CARGO_INSTALL, "--root", prefix, "--path", crate)
    shutil.rmtree(crate)
    run(pip, "wheel", "--no-deps", "--wheel-dir", checkout / "wheels", checkout)
    run(pip, "install", "--no-compile", *(checkout / "wheels").iterdir())


def from_git(checkout, prefix, pip):
    run(*CARGO_INSTALL, "--root", prefix, "--git", checkout.as_uri(), "limber-asm")
    run(pip, "install", "--no-compile", f"git+{checkout.as_uri()}")


@pytest.mark.parametrize("install", [from_packages, from_git])
def test_it_works_with_the_checkout_gone(install, tmp_path):
    checkout, prefix, work = (tmp_path / name for name in ["checkout", "prefix", "work"])
    copy_of_repository(checkout)
    run(sys.executable, "-m", "venv", prefix)
    install(checkout, prefix, prefix / "bin/pip")
    shutil.rmtree(checkout)
    work.mkdir()

    def installed(program, *arguments):
        path = {"PATH": f"{prefix / 'bin'}:{os.environ['PATH']}", "PYTHONPATH": ""}
        return run(prefix / "bin" / program, *arguments, cwd=work, env=os.environ | path)

    (work / "mine.uasm").write_text(installed("limber", "show", "fixed-window"))
    installed("limber", "asm", "mine.uasm", "-o", "mine.img")
    for runner in ["model", "rtl", "soc"]:
        values = ["base=5", "exponent=65537", "modulus=0xfffffffb", "--json"]
        result = json.loads(installed("limber", "run", "mine.img", *values, "--on", runner))
        assert int(result["outputs"]["result"], 16) == pow(5, 65537, 0xFFFFFFFB)
    installed("limber", "verilog", "-o", "core")
    assert "module Limber " in (work / "core/Limber.v").read_text()
    assert installed("limber", "boot", "--board", "icebreaker", "--sim").count("check  ok") == 3
    assert "limber_programs" in installed("python", "-c", DESIGN).split()


def packaged_dependency(checkout):
    return f'path = "{unpacked_crate(checkout)}"'


def git_dependency(checkout):
    return f'git = "{checkout.as_uri()}"'


@pytest.mark.parametrize("dependency", [packaged_dependency, git_dependency])
def test_an_outside_crate_assembles_and_runs_through_the_library(dependency, tmp_path):
    checkout, crate = tmp_path / "checkout", tmp_path / "cube"
    copy_of_repository(checkout)
    shutil.copytree(checkout / "examples/rust", crate)
    manifest = (crate / "Cargo.toml").read_text().replace('path = "../.."', dependency(checkout))
    # With Limber's own versions and profile, its dependencies need no second build.
    profile = '[profile.dev]\ndebug = "line-tables-only"\npackage.num-bigint.opt-level = 3\n'
    (crate / "Cargo.toml").write_text(manifest + profile)
    shutil.copy(ROOT / "Cargo.lock", crate)
    run("cargo", "build", "--target-dir", ROOT / "target", cwd=crate)

    on_model = run(ROOT / "target/debug/cube")
    assert on_model.startswith(f"{pow(12, 3, 101)} after ")
    with booted_line() as line:
        assert run(ROOT / "target/debug/cube", line.path) == on_model
