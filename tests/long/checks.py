"""The long tier, as a list of checks that each take under half an hour on two cores.

A name such as `proofs.lock` is a part of the family `proofs`. Split a check that grows too long.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from devkit.measures.blinded import SUBJECTS, TESTS
from devkit.paths import ROOT
from devkit.presets import GENERAL_PRESETS
from tests.long.commands import NOTHING, Command, cargo_test, pytest, script
from tests.long.mutants import FAULTS, GROUPS
from tests.long.properties import PROPERTIES
from tests.long.sources import (
    COMMAND,
    GLUE,
    HOST,
    LIBRARY,
    RTL,
    SOC,
    VERILOG,
    Sources,
    files_of,
    is_in,
    named,
    with_imports,
)


@dataclass(frozen=True)
class Check:
    name: str
    command: Command
    counts: Mapping[str, str]
    """What it counts, and a pattern for each in its output. The first must not come to zero.

    A pattern with a group adds up that number, and one with none counts its matches.
    """
    definition: str = ""
    """What else its verdict depends on, that is in no source of its own."""
    needs_vectors: bool = False


MBEDTLS = GLUE | named("scripts/fetch-mbedtls docs/tls.md")
SHIPPED = SOC | GLUE | named("pyproject.toml LICENSE editors scripts/install scripts/env.sh")
WHEEL = named("scripts/wheel scripts/wheel_hook.py docs/setup.md docs/litex.md examples/litex")
BARE_HOST = named("tests/hardware/bare_bench.v tests/hardware/bare_bench.cpp")
SECURE_BOOT = named("examples/secure-boot scripts/fetch-openssl")
SPEEDUP = named("bench/results/speedup.json devkit/measures/rsa_firmware")
OPENSSL = named("scripts/fetch-openssl examples/hybrid devkit/measures/lattice_firmware")

PYTHON_TESTS: dict[str, tuple[str, int, Sources]] = {
    "language": ("tests/language", 1, SOC),
    "programs": ("tests/programs", 3, named("tests/released/signer-1")),
    "command": ("tests/cli", 1, SOC | GLUE | named("tests/released")),
    "agent": ("tests/cli/test_agent.py", 2, SOC),
    "selftest": ("tests/cli/test_selftest.py", 4, SOC | named("docs/boards.md")),
    "install": ("tests/cli/test_install.py", 1, SHIPPED | named("examples/rust")),
    "wheel": ("tests/soc/test_wheel.py", 2, SHIPPED | WHEEL | MBEDTLS),
    "manual": ("tests/docs", 1, BARE_HOST | named("examples/host")),
    "driver": ("tests/driver", 2, GLUE),
    "psa": ("tests/driver/psa", 2, MBEDTLS),
    "signer": ("tests/signer", 2, NOTHING),
    "hardware": ("tests/hardware", 2, NOTHING),
    "power-up": ("tests/hardware/test_power_up.py", 2, NOTHING),
    "upsets": ("tests/hardware/test_upsets.py", 4, NOTHING),
    "boards": ("tests/soc/test_boards.py", 3, SOC | GLUE | SPEEDUP | SECURE_BOOT),
    "openssl": ("tests/soc/test_openssl_peer.py tests/cli/test_lattice_keys.py", 1, SOC | OPENSSL),
    "serial": ("tests/soc", 4, SOC),
    "remote": ("tests/soc/test_remote.py", 1, SOC | named("docs/litex.md examples/litex")),
    "litex": ("soc/tests tests/soc/test_litex.py", 1, SOC | named("examples/litex")),
    "netlist-cores": ("tests/netlist", 3, SOC),
    "netlist-roms": ("tests/netlist/test_roms.py", 2, SOC),
    "netlist-socs": ("tests/netlist/test_socs.py", 3, SOC),
}
"""Each family's files or folders, its number of parts, and the sources that no import shows.

It runs the tests that are marked `long`. A file belongs to the family that names it most closely.
"""

UPSET_COUNTS = {
    "aborts": r"^\w+ abort \w+ \d+ (\d+) ",
    "resets of the bus": r"^\w+ bus-reset \w+ \d+ (\d+) ",
    "resets of the core alone": r"^\w+ core-reset \w+ \d+ (\d+) ",
    "flipped bits": r"^\w+ \w+-flips \d+ \d+ (\d+) ",
    "flips that gave an error": r"^\w+ \w+-flips \d+ \d+ \d+ (\d+)",
}


def family_of(test_file: str) -> str | None:
    places = [(place, name) for name, row in PYTHON_TESTS.items() for place in row[0].split()]
    around = [(place, name) for place, name in places if is_in(test_file, place)]
    return max(around)[1] if around else None


def python_test_files() -> list[str]:
    return [name for name in files_of(ROOT) if "/test_" in name and name.endswith(".py")]


def in_parts(check: Check, count: int) -> Iterator[Check]:
    if count == 1:
        yield check
        return
    for number in range(1, count + 1):
        command = replace(check.command, line=f"{check.command.line} --part={number}/{count}")
        yield replace(check, name=f"{check.name}.{number}", command=command)


def python_checks() -> Iterator[Check]:
    def may_be_long(name: str) -> bool:
        text = (ROOT / name).read_text()
        return "mark.long" in text or "support.tiers" in text

    candidates = list(filter(may_be_long, python_test_files()))
    for family, (_, parts, sources) in PYTHON_TESTS.items():
        files = [name for name in candidates if family_of(name) == family]
        options = "-m long -rfEP --verbose"
        if len(files) > 1:
            options += " --numprocesses auto --dist loadfile"
        counts = {"tests": r"^=+ (\d+) passed"} | (UPSET_COUNTS if family == "upsets" else {})
        command = pytest(f"{options} {' '.join(files)}", sources)
        yield from in_parts(Check(family, command, counts), parts)


def rust_checks() -> Iterator[Check]:
    def long_run(target: str, test: str, sources: Sources = NOTHING) -> Command:
        return cargo_test(target, test, sources, options="--release")

    programs = {"programs": r"(\d+) programs agree"}
    on_rtl = long_run("differential", "random::many_agree", RTL)
    yield Check(
        "random-hardware",
        replace(on_rtl, line=f"PROGRAMS=32000 {on_rtl.line}"),
        programs | {"shapes of core": r"programs agree on "},
    )
    macros = named("docs/language-reference.md")
    yield Check(
        "random-language", long_run("differential", "survey::many_programs_agree", macros), programs
    )
    yield Check(
        "random-secrets",
        long_run("hunt", "many_programs_do_not_leak"),
        {"programs": r'"judged": (\d+)'},
    )
    yield Check(
        "optimiser",
        long_run("differential", "random::the_optimiser_changes_none_of_many_results"),
        programs,
    )
    yield Check(
        "small-operands",
        long_run("differential", "exhaustive::many_agree", RTL),
        {"cases": r"(\d+) cases agree"},
    )


def scala_check(name: str, suite: str) -> Check:
    line = f"scripts/mill hw.test.testOnly limber.{suite}"
    command = Command(line, VERILOG | named("hw/test hw/sim scripts/mill"))
    return Check(name, command, {"tests": r"Tests: succeeded (\d+)"})


def constant_time_checks() -> Iterator[Check]:
    for core, parts in [("fast", 1), ("max", 4)]:
        command = script("tests.support.constant_time", f"--cores {core}", COMMAND | RTL)
        counts = {"secrets": r" (\d+) secrets, cycles"}
        yield from in_parts(Check(f"constant-time.{core}", command, counts), parts)


def power_checks() -> Iterator[Check]:
    for program in (subject.program for subject in SUBJECTS):
        for test in TESTS:
            command = script("tests.long.power", f"{program} {test}", COMMAND | RTL)
            yield Check(f"power.{program}.{test}", command, {"traces": r"(\d+) traces of"})
    signal = script("tests.long.power", "signal", COMMAND | RTL)
    yield Check("power.signal", signal, {"signals": r"signal \d+"})


def proof_checks() -> Iterator[Check]:
    for name, proof in PROPERTIES.items():
        sources = VERILOG | named(f"tests/formal/{proof.top}.sv tests/formal/port.svh")
        if proof.top == "twins" or "hardwired" in proof.keys:
            sources |= LIBRARY
        command = script("tests.long.prove", name, sources)
        # A change to another property leaves this one's pass as it is.
        command = replace(command, sources=command.sources - {"tests/long/properties.py"})
        yield Check(f"proofs.{name}", command, {"proofs": ": proved"}, repr(proof))


def fault_checks() -> Iterator[Check]:
    for group in GROUPS:
        faults = [fault for fault in FAULTS if fault.group == group]
        sources = NOTHING.union(*(fault.catcher.command.sources for fault in faults))
        # A change to another group's faults leaves this one's pass as it is.
        sources |= with_imports(["tests/long/planting.py"]) - {"tests/long/mutants.py"}
        command = Command(f"python -m tests.long.planting {group}", sources, needs_limber=False)
        rows = [(f.path, f.right, f.wrong, f.catcher.command.line, f.catcher.sign) for f in faults]
        yield Check(f"faults.{group}", command, {"faults": r"^caught: "}, repr(rows))


def fuzzing_checks() -> Iterator[Check]:
    in_rust = LIBRARY | named("asm/src/fuzz.rs asm/src/main.rs asm/src/emit")
    seeds = named("examples/programs tests/released tests/language/rejected")
    for target, what, sources in [
        ("source", "sources", in_rust | seeds),
        ("image", "images", in_rust),
        ("monitor", "inputs to the monitor", HOST | named("hw/isa.toml tests/long/fuzz_monitor.c")),
    ]:
        command = Command(f"scripts/fuzz {target} 180", sources | named("scripts/fuzz"))
        yield Check(f"fuzzing.{target}", command, {what: r"number_of_executed_units: (\d+)"})


def sweep_checks() -> Iterator[Check]:
    counts = {"cases on the model": r" model +(\d+)", "cases on the RTL": r" rtl +(\d+)"}
    for core in [*GENERAL_PRESETS, "hybrid"]:
        command = script("tests.long.sweep", f'"$VECTORS" --cores {core}', COMMAND | RTL)
        yield Check(f"sweep.{core}", command, counts, needs_vectors=True)


def all_checks() -> list[Check]:
    return [
        *rust_checks(),
        scala_check("engines", "EngineTest"),
        scala_check("arbiter", "ArbiterTest"),
        scala_check("plain-count", "CycleCountTest"),
        *python_checks(),
        *constant_time_checks(),
        *power_checks(),
        *proof_checks(),
        *fault_checks(),
        *fuzzing_checks(),
        *sweep_checks(),
    ]
