"""Builds the `limber` command once, for every test that drives it."""

import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def limber():
    """`limber(*args, check=True, input=None)` runs the release binary, in text mode."""
    subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)
    binary = ROOT / "target" / "release" / "limber"

    def run(*args, check=True, input=None):
        command = [binary, *map(str, args)]
        done = subprocess.run(
            command, input=input or "", capture_output=True, text=True, cwd=ROOT, timeout=3600
        )
        if check and done.returncode != 0:
            called = " ".join(command[1:])[:300]
            pytest.fail(f"limber {called} exited {done.returncode}\n{done.stdout}{done.stderr}")
        return done

    return run
