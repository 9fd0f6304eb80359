"""Proves the properties in tests/formal with SymbiYosys, on small cores.

Each is also tried with a change that makes it false, which must be refuted. `yosys` and
`yosys-abc` come from conda-forge, through `micromamba`. Arguments choose properties by name.
"""

import json
import os
import shutil
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from devkit.isa import ISA
from devkit.paths import BINARY, ROOT
from tests.long.properties import PROPERTIES, Defines, Fault, Property
from tests.support.images import header, slots_of

FORMAL = ROOT / "tests/formal"
TOOLS = Path(sys.prefix).parent / "formal"
REGISTERS = {name: row["at"] for name, row in ISA["registers"].items()}
SMALL = "--core=compact stages=1 digit_bits=4 max_bits=8"
SMALL += " memory_digits=64 modulus_digits=16 program_words=256"
MODULUS = 0xEF
# Two copies must start alike, as an FPGA's flip-flops and RAMs do.
ALIKE = ["setattr -mod -unset keep_hierarchy", "flatten", "memory_map", "setundef -init -zero"]


def limber(*arguments: object) -> str:
    return subprocess.check_output([BINARY, *map(str, arguments)], text=True)


def write_script(core: list[str], leaks: bool, folder: Path) -> Defines:
    """The bus's writes that run a program, and the cycles that it takes."""
    # Where time follows the exponent, the search is too slow, so two that differ are given.
    program, exponent = ("binary-rtl", "(255 - 127 * @)") if leaks else ("ladder", "exponent_@")
    limber("asm", program, *core, "-o", folder / "image")
    image = (folder / "image").read_bytes()
    words, slots = struct.unpack(f"<{len(image) // 4}I", image), slots_of(image)
    control = len(ISA["header"]) + header(image, "program_words")
    constants = control + 2 * header(image, "control_words")

    writes: list[tuple[str, object]] = [("load_address", 0)]
    writes += [("load_data", word) for word in words[len(ISA["header"]) : control]]
    writes += [("load_address", 1 << ISA["layouts"]["load_address"]["control"]["at"])]
    writes += [("load_data", word) for word in words[control:constants]]
    for slot, bits, value in [
        (ISA["constants"]["constants_slot"], header(image, "constant_bits"), words[constants]),
        (slots["modulus"], 8, MODULUS),
        (slots["base"], 8, "base_@"),
        (slots["exponent"], 8, exponent),
    ]:
        writes += [("select", slot), ("size", bits), ("data", value)]
    writes += [("interrupt", 1), ("start", 0)]

    def line(step: int, register: str, value: object) -> str:
        text = f"32'd{value}" if isinstance(value, int) else str(value)
        data = (f"data_{n} = {text.replace('@', str(n))};" for n in (0, 1))
        return f"{step}: begin adr = {REGISTERS[register]}; {' '.join(data)} end\n"

    (folder / "script.svh").write_text("".join(line(n, *write) for n, write in enumerate(writes)))
    values = ["base=255", "exponent=255", f"modulus={MODULUS}"]
    cycles = json.loads(limber("run", program, *core, *values, "--json"))["cycles"]
    return {"CYCLES": cycles, "LIMIT": 5 * len(writes) + 400 + cycles}


def prepare(proof: Property, defines: Defines, folder: Path) -> dict[str, list[str]]:
    """Puts the core and the properties in the folder, and gives the sections of its `.sby` file."""
    keys = dict(key.split("=") for key in f"{SMALL} {proof.keys}".split())
    core = [
        f"{key}={value}" if key[0] == "-" else f"--set={key}={value}" for key, value in keys.items()
    ]
    limber("verilog", *core, "-o", folder)
    shutil.copytree(FORMAL, folder, dirs_exist_ok=True)
    defines = (
        defines
        | {"DIGIT_BITS": int(keys["digit_bits"])}
        | {f"REG_{name.upper()}": at for name, at in REGISTERS.items()}
    )
    # `scorr` merges registers that are always equal, which `pdr` finds only after counting through
    # their values. If it leaves none, `pdr` still needs one to give a verdict.
    options, engine = "mode prove", "abc scorr; addflop; pdr"
    if proof.top == "twins":
        defines |= write_script(core, bool(defines["LEAKS"]), folder)
    if proof.top in ("twins", "wipe", "forgetting"):
        options, engine = f"mode bmc\ndepth {defines['LIMIT'] + 5}", "abc bmc3"

    flags = " ".join(f"-D{name}={value}" for name, value in defines.items())
    script = [
        "read_verilog Limber.v",
        "proc",
        *proof.preparation,
        f"read_verilog -sv -formal {flags} {proof.top}.sv",
        f"prep -top {proof.top}",
        *(ALIKE if proof.has_twins else []),
    ]
    files = [path.name for path in folder.glob("*.*v*")]
    return {
        "options": [options, "aigsmt none"],
        "engines": [engine],
        "script": script,
        "files": files,
    }


def plant(fault: Fault, verilog: Path) -> None:
    (right, wrong), text = fault, verilog.read_text()
    if text.count(right) != 1:
        sys.exit(f"the Verilog has `{right}` {text.count(right)} times, and not once")
    verilog.write_text(text.replace(right, wrong))


def outcome(proof: Property, defines: Defines, fault: Fault | None, folder: Path) -> str:
    sections = prepare(proof, defines, folder)
    if fault:
        plant(fault, folder / "Limber.v")
    (folder / "proof.sby").write_text(
        "".join(f"[{name}]\n" + "\n".join(lines) + "\n" for name, lines in sections.items())
    )
    tools = ["--yosys", TOOLS / "bin/yosys", "--abc", TOOLS / "bin/yosys-abc"]
    command = [Path(sys.prefix, "bin/yowasp-sby"), *tools, "proof.sby"]
    log = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout
    if fault and "Assertion failed: selection" in log:
        return "FAIL"
    status = folder / "proof/status"
    verdict = status.read_text().split()[0] if status.exists() else "ERROR"
    return verdict if verdict in ("PASS", "FAIL") else log[-3000:]


def main() -> None:
    if not (TOOLS / "bin/yosys-abc").exists():
        install = ["micromamba", "create", "-y", "-p", TOOLS, "-c", "conda-forge", "yosys=0.69"]
        subprocess.run(install, check=True)
    os.environ["PATH"] = f"{TOOLS / 'bin'}:{os.environ['PATH']}"
    for name in sys.argv[1:] or PROPERTIES:
        proof = PROPERTIES[name]
        trials = [
            (proof.fails, None, "FAIL", "its false variant is refuted"),
            *((proof.holds, fault, "FAIL", "a planted fault is caught") for fault in proof.faults),
            (proof.holds, None, "PASS", "proved"),
        ]
        for defines, fault, expected, verdict in trials:
            start = time.monotonic()
            with tempfile.TemporaryDirectory() as folder:
                found = outcome(proof, defines, fault, Path(folder))
            if found != expected:
                sys.exit(f"{name} with {fault or defines}: expected {expected}, but got {found}")
            print(f"{name}: {verdict}, in {time.monotonic() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main()
