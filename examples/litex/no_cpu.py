"""Simulates a SoC that has Limber, a serial bridge to its bus, and no CPU.

Its serial port is the link build/no_cpu/uart, for `litex_server --uart --uart-port`.
"""

import argparse
import os
import subprocess
import tty
from pathlib import Path

from litex.build.generic_platform import Pins, Subsignal
from litex.build.io import CRG
from litex.build.sim import SimPlatform
from litex.build.sim.config import SimConfig
from litex.soc.cores.uart import RS232PHYModel, UARTBone
from litex.soc.integration.builder import Builder
from litex.soc.integration.soc_core import SoCMini

from litex_limber import add_limber

FOLDER = Path("build/no_cpu").absolute()
HERTZ = 1_000_000
SERIAL_PINS = [
    Subsignal(f"{way}_{pin}", Pins(bits))
    for way in ("source", "sink")
    for pin, bits in (("valid", 1), ("ready", 1), ("data", 8))
]


def build(core: str) -> None:
    platform = SimPlatform("SIM", [("sys_clk", 0, Pins(1)), ("serial", 0, *SERIAL_PINS)])
    soc = SoCMini(platform, HERTZ)
    soc.crg = CRG(platform.request("sys_clk"), rst=soc.ctrl.soc_rst)
    # The bridge drops a command after a tenth of this many clocks, and a busy host may pause.
    soc.bridge = UARTBone(RS232PHYModel(platform.request("serial")), clk_freq=100 * HERTZ)
    soc.bus.add_master("bridge", soc.bridge.wishbone)
    add_limber(soc, core=core)

    config = SimConfig()
    config.add_clocker("sys_clk", freq_hz=HERTZ)
    config.add_module("serial2console", "serial")
    builder = Builder(soc, output_dir=str(FOLDER), csr_csv="csr.csv")
    builder.build(sim_config=config, opt_level="O1", jobs=os.cpu_count(), run=False)
    subprocess.run(["bash", "build_sim.sh"], cwd=FOLDER / "gateware", check=True)


def simulate() -> None:
    """Becomes the simulator, with a pseudo-terminal as its console."""
    console, port = os.openpty()
    tty.setraw(port)
    # While no process has the port open, the console would see the end of its input.
    os.set_inheritable(port, True)
    (FOLDER / "uart").unlink(missing_ok=True)
    (FOLDER / "uart").symlink_to(os.ttyname(port))
    print(f"Simulating on {FOLDER / 'uart'}", flush=True)
    os.dup2(console, 0)
    os.dup2(console, 1)
    os.chdir(FOLDER / "gateware")
    os.execl("obj_dir/Vsim", "Vsim")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--core", default="fast", help="a preset or a core file")
    parser.add_argument("--no-build", action="store_true", help="start the last simulator again")
    args = parser.parse_args()
    if not args.no_build:
        build(args.core)
    simulate()


if __name__ == "__main__":
    main()
