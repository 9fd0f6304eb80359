"""Joins a program that speaks TLS on its standard input and output to `openssl`, on loopback."""

import socket
import subprocess
from collections.abc import Sequence
from pathlib import Path

Command = Sequence[str | Path]

KEYS = {
    "rsa": ["rsa:2048"],
    "long rsa": ["rsa:3072"],
    **{f"p{bits}": ["ec", "-pkeyopt", f"ec_paramgen_curve:P-{bits}"] for bits in (256, 384, 521)},
}
PATIENCE_SECONDS = 600


def make_identity(folder: Path, kind: str) -> None:
    """A key, and its certificate from an authority with the same kind of key."""

    def openssl(line: str, *more: str) -> None:
        command = ["openssl", *line.split(), *more]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    request = "req -x509 -nodes -days 2"
    openssl(f"{request} -subj /CN=authority -keyout ca.key -out ca.pem -newkey", *KEYS[kind])
    signed = "-CA ca.pem -CAkey ca.key -subj /CN=localhost -keyout key.pem -out cert.pem"
    openssl(f"{request} {signed} -newkey", *KEYS[kind])
    for name in ("ca", "cert"):
        openssl(f"x509 -in {name}.pem -outform DER -out {name}.der")
    openssl("pkey -in key.pem -outform DER -out key.der")


def run_peer(peer: Command, connection: socket.socket) -> str:
    with connection:
        pipes = {"stdin": connection, "stdout": connection, "stderr": subprocess.PIPE}
        return subprocess.run(peer, **pipes, text=True, timeout=PATIENCE_SECONDS).stderr


def as_client(peer: Command, server: Path, *options: str) -> str:
    """What the peer printed. `openssl` has the identity in `server`, and turns each line around."""
    command = ["openssl", "s_server", "-accept", "127.0.0.1:0", "-naccept", "1", "-rev"]
    command += ["-cert", "cert.pem", "-key", "key.pem", *options]
    with subprocess.Popen(command, cwd=server, stdout=subprocess.PIPE, text=True) as openssl:
        port = next(
            int(line.split(":")[-1]) for line in openssl.stdout if line.startswith("ACCEPT")
        )
        return run_peer(peer, socket.create_connection(("127.0.0.1", port)))


def as_server(peer: Command, authority: Path, *options: str) -> tuple[str, str]:
    """What the peer printed, and what `openssl` did."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        command = ["openssl", "s_client", "-connect", f"127.0.0.1:{listener.getsockname()[1]}"]
        command += ["-ign_eof", "-CAfile", authority / "ca.pem", "-verify_return_error", *options]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **pipes) as openssl:
            print("hello from openssl", file=openssl.stdin, flush=True)
            connection = listener.accept()[0]
            connection.setblocking(True)
            return run_peer(peer, connection), openssl.communicate(timeout=60)[0]
