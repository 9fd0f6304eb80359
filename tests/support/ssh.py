"""`limber agent` as a child process, and OpenSSH's programs as its clients."""

import base64
import getpass
import os
import shutil
import socket
import struct
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from devkit.paths import BINARY
from devkit.signing import Signer

TIMEOUT = 600


def string(data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + data


def key_blobs(seed: bytes, label: bytes = b"ssh") -> dict[str, bytes]:
    """The public keys that a seed must give, in SSH's encoding, by their type."""
    signer = Signer(seed)
    point = signer.ecdsa_p256_public(label)
    uncompressed = b"\4" + point["x"].to_bytes(32, "big") + point["y"].to_bytes(32, "big")
    bodies = {
        "ssh-ed25519": string(signer.ed25519_public(label)["public"]),
        "ecdsa-sha2-nistp256": string(b"nistp256") + string(uncompressed),
    }
    return {kind: string(kind.encode()) + body for kind, body in bodies.items()}


def key_lines(seed: bytes, label: str = "ssh") -> list[str]:
    blobs = key_blobs(seed, label.encode()).items()
    return [f"{kind} {base64.b64encode(blob).decode()} limber:{label}" for kind, blob in blobs]


@dataclass
class Agent:
    process: subprocess.Popen[str]
    socket: Path
    printed_keys: list[str]

    def run(self, *command: object) -> subprocess.CompletedProcess[str]:
        """Runs a client that knows of this agent, and of none of the user's settings."""
        home = str(self.socket.parent)
        own = {"SSH_AUTH_SOCK": str(self.socket), "HOME": home, "GIT_CONFIG_NOSYSTEM": "1"}
        return subprocess.run(
            list(map(str, command)),
            env=own | {"PATH": os.environ["PATH"]},
            input="",
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
        )

    def connect(self) -> socket.socket:
        client = socket.socket(socket.AF_UNIX)
        client.settimeout(TIMEOUT)
        client.connect(str(self.socket))
        return client

    def ask(self, request: bytes) -> bytes:
        with self.connect() as client, client.makefile("rb") as replies:
            client.sendall(string(request))
            return replies.read(*struct.unpack(">I", replies.read(4)))


@contextmanager
def running_agent(path: Path, *options: object) -> Iterator[Agent]:
    command = [str(part) for part in (BINARY, "agent", "--socket", path, *options)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True) as process:
        assert process.stdout and process.stderr
        try:
            said = ""
            while "The agent is ready" not in said:
                line = process.stderr.readline()
                assert line, said
                said += line
            yield Agent(process, path, [process.stdout.readline().strip() for _ in range(2)])
        finally:
            process.terminate()


@contextmanager
def ssh_server(folder: Path, authorized_key: str) -> Iterator[list[str]]:
    """Starts `sshd` on loopback, and gives the start of an `ssh` command that logs in to it."""
    subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / "host"], check=True)
    (folder / "authorized").write_text(authorized_key + "\n")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    settings = {
        "ListenAddress": f"127.0.0.1:{port}",
        "HostKey": folder / "host",
        "AuthorizedKeysFile": folder / "authorized",
        "AuthenticationMethods": "publickey",
        "LoginGraceTime": TIMEOUT,
        "PidFile": "none",
        "StrictModes": "no",
    }
    if os.geteuid() == 0:
        # As root, sshd needs the empty folder that its service would have made.
        Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)
    sshd = shutil.which("sshd") or "/usr/sbin/sshd"
    command = [sshd, "-De", "-f", os.devnull, *(f"-o{k}={v}" for k, v in settings.items())]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        try:
            assert any("Server listening" in line for line in server.stderr)
            yield [
                *("ssh", "-F", os.devnull, "-oBatchMode=yes", "-oIdentityFile=none"),
                *(f"-oUserKnownHostsFile={folder / 'known'}", "-p", str(port)),
                f"{getpass.getuser()}@127.0.0.1",
            ]
        finally:
            server.terminate()
