"""Builds the C driver over a Verilated core, once for all tests."""

import ctypes
import functools
import threading

import pytest
from litex import RemoteClient
from litex.tools.litex_server import RemoteServer

from tests.driver.bridge import CSR_CSV, Bridge
from tests.driver.driver_bench import CORE, Driver, compile_bench
from tests.driver.tls_peers import make_identity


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


@pytest.fixture(scope="session")
def assembled(limber, tmp_path_factory):
    """`assembled(text)` is the image of that source, for the bench's core."""

    @functools.cache
    def image_of(text):
        source = tmp_path_factory.mktemp("source") / "own.uasm"
        source.write_text(text)
        limber("asm", source, *CORE, "-o", source.with_suffix(".img"))
        return source.with_suffix(".img").read_bytes()

    return image_of


@pytest.fixture(scope="session")
def identity(tmp_path_factory):
    """`identity(kind)` is a folder with a key and its certificate. A number asks for another."""

    @functools.cache
    def of_kind(kind, _copy=0):
        folder = tmp_path_factory.mktemp("identity")
        make_identity(folder, kind)
        return folder

    return of_kind


@pytest.fixture(scope="session")
def server():
    server = RemoteServer(Bridge(), "127.0.0.1", 0)
    server.open()
    threading.Thread(target=server._serve_thread, daemon=True).start()
    return server


@pytest.fixture
def client(server, driver, tmp_path):
    server.comm.driver, server.comm.before = driver, {}
    (tmp_path / "csr.csv").write_text(CSR_CSV)
    client = RemoteClient(*server.socket.getsockname(), csr_csv=tmp_path / "csr.csv")
    client.open()
    client.socket.settimeout(60)
    yield client
    client.close()
