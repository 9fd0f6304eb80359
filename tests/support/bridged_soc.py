"""The simulated SoC that has no CPU, behind a `litex_server` of its own."""

import socket
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from devkit.paths import ROOT


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def _await_greeting(port: int) -> None:
    """`litex_server` prints its port just before it listens there."""
    for _ in range(600):
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)) as it:
            assert it.recv(128)
            return
        time.sleep(0.1)
    raise TimeoutError("litex_server does not listen")


@contextmanager
def _running(command: list[object], ready: str, log: Path, **options: object) -> Iterator[None]:
    """Runs a command from the time that it prints `ready` until the block is left."""
    with log.open("w") as errors:
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": errors}
        with subprocess.Popen(list(map(str, command)), text=True, **pipes, **options) as process:
            try:
                assert any(ready in line for line in process.stdout), log.read_text()[-3000:]
                yield
            finally:
                process.kill()


@contextmanager
def bridged_soc(python: Path, folder: Path, environment: Mapping[str, str]) -> Iterator[int]:
    """Gives the server's port. The folder gets the SoC's csr.csv."""
    port = _free_port()
    options = {"cwd": folder, "env": {**environment, "PYTHONUNBUFFERED": "1"}}
    simulator = [python, ROOT / "examples/litex/no_cpu.py", "--core=compact"]
    server = [python.with_name("litex_server"), "--uart", "--uart-port=build/no_cpu/uart"]
    with (
        _running(simulator, "Simulating on", folder / "simulator.log", **options),
        _running([*server, f"--bind-port={port}"], "tcp port", folder / "server.log", **options),
    ):
        _await_greeting(port)
        yield port
