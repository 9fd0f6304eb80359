"""Synthesizes a core alone and prints what it uses of an FPGA. Fails if it does not fit."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from litex_limber import yosys
from litex_limber.devices import DEVICES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=DEVICES)
    parser.add_argument("verilog", type=Path, help="the Limber.v that `limber verilog` wrote")
    args = parser.parse_args()
    device = DEVICES[args.device]

    try:
        with tempfile.TemporaryDirectory() as folder:
            shutil.copy(args.verilog, Path(folder, "Limber.v"))
            command = f"{device.synth_command} -top Limber"
            cells = yosys.synthesize(Path(folder), ["Limber.v"], command)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"cannot synthesize {args.verilog}: {error}")

    print(device.table(cells), end="")
    if exceeded := device.exceeded(cells):
        sys.exit(f"the core does not fit the {args.device}: too many {', '.join(exceeded)}")


if __name__ == "__main__":
    main()
