"""Times `limber explore`, and sets its areas beside those of synthesis, in docs/cores.md.

Exits 1 if it takes over a minute, miscounts a block, or is out by over a fifth on the logic.
"""

import argparse
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product

from devkit import manual
from devkit.built_in import PRESETS
from devkit.pages.explore import PAGE, logic_error, parts
from devkit.paths import BINARY, Command
from devkit.records import Figures, result_of, verilog_hash
from devkit.reference import seeded_case
from devkit.running import report, text

MOST_SECONDS = 60
MOST_LOGIC_ERROR = 0.2

TIMED_DEVICE = "ecp5-85f"
"""The largest, on which the most cores fit."""
DEVICES = {"ice40-up5k": "none", "gw2a-18": "gowin", "ecp5-85f": "ecp5", "xc7": "none"}
"""One of each family, with the `primitives` that it is synthesized with."""


def printed_lines(*arguments: str) -> list[Figures]:
    command: Command = [BINARY, *arguments, "--json"]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def processor_seconds() -> float:
    """Of all processors together, so that the figure holds for a machine with one."""
    return os.times().children_user + os.times().children_system


def timed_search() -> Figures:
    values = [f"{name}={text(value)}" for name, value in seeded_case("rsa-crt", 2048).items()]
    before = processor_seconds()
    cores = printed_lines("explore", "rsa-crt", *values, f"--device={TIMED_DEVICE}", "--all")
    seconds = round(processor_seconds() - before, 1)
    return {"device": TIMED_DEVICE, "cores": len(cores), "seconds": seconds}


def estimate(device: str, preset: str) -> Figures:
    return report("synth", f"--device={device}", f"--core={preset}", "--estimate")


def synthesized(device: str, preset: str) -> Figures:
    resources = report("synth", f"--device={device}", f"--core={preset}")["resources"]
    synthesis = {
        "luts": resources.get("LUT4") or resources["LUT6"],
        "multipliers": resources["multipliers"],
        "block_rams": resources["block RAMs"],
    }
    return {"device": device, "preset": preset, "synthesis": synthesis}


def synthesize(presets: list[str]) -> tuple[list[Figures], dict[str, str]]:
    """Each on the devices that it fits. Also gives the hashes of their Verilog."""
    places = [place for place in product(DEVICES, presets) if estimate(*place)["fits"]]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        areas = list(pool.map(lambda place: synthesized(*place), places))
    cores = {f"--core={preset} --set=primitives={DEVICES[device]}" for device, preset in places}
    return areas, {core: verilog_hash(core.split()) for core in sorted(cores)}


def faults(figures: Figures) -> list[str]:
    found = ["the search takes over a minute"] * (figures["search"]["seconds"] > MOST_SECONDS)
    for area in figures["areas"]:
        place = f"{area['preset']} on {area['device']}"
        for block in ("multipliers", "block_rams"):
            if area["estimate"][block] != area["synthesis"][block]:
                found.append(f"the {block} of {place} are miscounted")
        if logic_error(area) > MOST_LOGIC_ERROR:
            found.append(f"the logic of {place} is out by {logic_error(area):.0%}")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=list(PRESETS), help="synthesize only these")
    only = parser.parse_args().only

    result = result_of("explore")
    areas, hashes = synthesize(list(PRESETS) if only is None else only)
    if only is not None:
        areas += [area for area in result.figures()["areas"] if area["preset"] not in only]
        hashes = result.hashes() | hashes
    areas.sort(key=lambda area: (area["device"], area["preset"]))
    for area in areas:
        area["estimate"] = estimate(area["device"], area["preset"])
    figures = {"search": timed_search(), "areas": areas}
    result.write(hashes, figures)
    manual.rewrite(PAGE, parts(figures))
    print(*faults(figures), sep="\n", file=sys.stderr)
    return int(bool(faults(figures)))


if __name__ == "__main__":
    sys.exit(main())
