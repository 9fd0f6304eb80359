"""Builds the C driver over a Verilated core, once for all tests."""

import ctypes

import pytest

from tests.driver.driver_bench import CORE, Driver, compile_bench


@pytest.fixture(scope="session")
def bench(limber, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bench")
    limber("verilog", *CORE, "-o", folder)
    compile_bench(folder)
    return folder


@pytest.fixture(scope="session")
def library(bench):
    return ctypes.CDLL(str(bench / "obj_dir" / "bench.so"))


@pytest.fixture
def driver(library):
    return Driver(library)
