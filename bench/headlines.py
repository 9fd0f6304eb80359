"""The README's figures, from the results of `performance` and `speedup`."""

from bench.records import measured
from bench.targets import DEVICES, floor, milliseconds, multiplier_cycles
from tests.support import manual
from tests.support.paths import ROOT

PAGE = ROOT / "README.md"
TIMES = {
    "RSA-2048 private key, constant time, with its check": ("rsa-crt", 2048),
    "RSA-2048 public key": ("rsa-public", 2048),
    "2048-bit exponentiation, constant time": ("fixed-window", 2048),
    "X25519": ("x25519", 256),
    "P-256 scalar multiplication": ("p256", 256),
    "P-256 signature check": ("ecdsa-p256-verify", 256),
    "P-384 scalar multiplication": ("p384", 384),
}


def parts() -> dict[str, str]:
    figures, timings = measured("performance"), measured("speedup")

    def size(core: str) -> str:
        return f"{figures[core]['multipliers']}; {figures[core]['in_soc']['LUT4']:,}"

    def clock(core: str) -> str:
        mhz, routed = figures[core]["mhz"], figures[core]["routed_mhz"].values()
        return f"{mhz:g} MHz; {sum(each >= mhz for each in routed)} of {len(routed)}"

    def time(core: str, program: str, bits: int) -> str:
        ms = milliseconds(figures, core, program, bits)
        return f"{ms:.0f} ms" if ms >= 10 else f"{ms:#.2g} ms"

    heads = ["", *(f"`{core}`, on an {figures[core]['device']}" for core in DEVICES)]
    rows = [
        ["Multipliers; LUT4 of the whole SoC", *map(size, DEVICES)],
        ["Clock; seeds that meet it, of those tried", *map(clock, DEVICES)],
    ]
    rows += [[name, *(time(core, *run) for core in DEVICES)] for name, run in TIMES.items()]
    on_cpu = min(timing["clocks"] for name, timing in timings.items() if name not in DEVICES)
    return {
        "figures": f"{manual.table(heads, rows)}\n\n"
        f"That exponentiation is {multiplier_cycles(figures, 'thrifty', 2048) / 1e6:.0f} M "
        "multiplier-cycles on `thrifty`, where schoolbook products need at least "
        f"{floor(2048) / 1e6:.0f} M.\n"
        f"On a VexRiscv's own clock, `max` does RSA-2048 {on_cpu // timings['max']['clocks']} "
        "times as fast as BearSSL does on that CPU, transfers included."
    }


def rewrite() -> None:
    manual.rewrite(PAGE, parts())
