"""Builds one Verilated core for all these tests, and boots it afresh for each."""

import ctypes
from functools import cache

import pytest

from tests.signer.signer_bench import CORE, SEED, Core, compile_bench


@pytest.fixture(scope="session")
def boot(limber, tmp_path_factory):
    """Does what boot software does. There is one core, so each call ends the last one's life."""
    folder = tmp_path_factory.mktemp("signer")
    limber("verilog", *CORE, "-o", folder)
    library = ctypes.CDLL(str(compile_bench(folder)))

    @cache
    def image(check):
        limber("asm", "signer", *CORE, f"-DCHECK={check}", "-o", folder / "signer.img")
        return (folder / "signer.img").read_bytes()

    def locked(seed=SEED, check=1):
        core = Core(library, image(check))
        core.give("ed25519_public", seed=seed)
        core.command_vault("lock")
        assert core.refusal() is None
        return core

    return locked


@pytest.fixture
def core(boot):
    return boot()
