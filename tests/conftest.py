"""Builds the `limber` command, and the C driver over a Verilated core, once for all tests."""

import ctypes
import os
import subprocess
from pathlib import Path

import pytest

from driver_bench import CORE, compile_bench
from running import BINARY

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def limber():
    """`limber(*args, check=True, input=None)` runs the release binary, or $LIMBER."""
    if "LIMBER" not in os.environ:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)

    def run(*args, check=True, input=None):
        command = [BINARY, *map(str, args)]
        done = subprocess.run(
            command, input=input or "", capture_output=True, text=True, cwd=ROOT, timeout=3600
        )
        if check and done.returncode != 0:
            called = " ".join(command[1:])[:300]
            pytest.fail(f"limber {called} exited {done.returncode}\n{done.stdout}{done.stderr}")
        return done

    return run


@pytest.fixture(scope="session")
def bench(limber, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bench")
    limber("verilog", *CORE, "-o", folder)
    compile_bench(folder)
    return folder


@pytest.fixture(scope="session")
def library(bench):
    return ctypes.CDLL(str(bench / "obj_dir" / "bench.so"))
