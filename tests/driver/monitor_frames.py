"""Requests to the monitor over the driver's bench, and its replies."""

import struct
import zlib


def frame(command, body=b"", version=1):
    payload = bytes([version, command, 9]) + body
    payload += struct.pack("<I", zlib.crc32(payload))
    return b"\xc0" + payload.replace(b"\xdb", b"\xdb\xdd").replace(b"\xc0", b"\xdb\xdc") + b"\xc0"


def converse(driver, frames, capacity=20_000):
    """The command, error name and body of each reply."""
    ready, sent = driver.serve(b"".join(frames), capacity).split(b"\r\n", 1)
    assert ready == b"Limber monitor ready"
    replies = []
    for escaped in filter(None, sent.split(b"\xc0")):
        reply = escaped.replace(b"\xdb\xdc", b"\xc0").replace(b"\xdb\xdd", b"\xdb")
        assert reply[-4:] == struct.pack("<I", zlib.crc32(reply[:-4]))
        _, command, _, status = struct.unpack_from("<BBBI", reply)
        replies.append((command, driver.name(status), reply[7:-4]))
    return replies
