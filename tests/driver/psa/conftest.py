"""Builds Mbed TLS with the PSA driver, once for all tests."""

from collections.abc import Callable

import pytest

from tests.driver.psa.build import CORE, Build


@pytest.fixture(scope="session")
def build(limber: Callable[..., object], tmp_path_factory: pytest.TempPathFactory) -> Build:
    folder = tmp_path_factory.mktemp("psa")
    limber("verilog", *CORE, "-o", folder)
    return Build(folder)
