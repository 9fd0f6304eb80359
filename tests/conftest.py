"""Builds the `limber` command before any test is collected."""

import os
import signal
import subprocess

import pytest

from devkit.paths import BINARY, ROOT
from tests.support.tiers import part_of

pytest.register_assert_rewrite("devkit.running")


def pytest_addoption(parser):
    parser.addoption("--part", default="1/1", metavar="K/N", help="every Nth test, from the Kth")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    items[:] = part_of(items, config.getoption("--part"))


def pytest_configure():
    # A script's background job starts with Ctrl-C ignored, and some tests press it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if "LIMBER" not in os.environ:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)


@pytest.fixture(scope="session")
def limber():
    """`limber(*args, check=True, input=None)` runs the release binary, or $LIMBER."""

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


@pytest.fixture
def source(tmp_path):
    """`source(text)` writes a program, and gives its path."""

    def write(text):
        (tmp_path / "p.uasm").write_text(text)
        return tmp_path / "p.uasm"

    return write


@pytest.fixture
def with_keys(limber, tmp_path):
    """`with_keys(program, keys, *values)` runs it, with a `--key` file for each key."""

    def run(program, keys, *values):
        for number, key in enumerate(keys):
            (tmp_path / f"key{number}").write_bytes(key)
        options = [f"--key={tmp_path}/key{number}" for number in range(len(keys))]
        return limber("run", program, *options, *values, "--json", check=False)

    return run
