"""Plants one-line faults in a copy of the repository. The named tests must fail for each.

Arguments choose faults by number. The builds share `build/mutants`, and the usual cache.
"""

import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass

from tests.support.paths import ROOT

COPY = ROOT / "build/mutants"
RANDOM = "cargo test --locked --test differential -- --ignored random::some_agree_on_rtl"
VAULT = "hw/src/limber/host/Vault.scala"


@dataclass(frozen=True)
class Fault:
    what: str
    path: str
    right: str
    wrong: str
    tests: str = RANDOM


FAULTS = [
    Fault(
        "a stage drops its carry's top bit",
        "hw/src/limber/engine/Stage.scala",
        "sum.dropLow(p.digitBits).asUInt",
        "sum.dropLow(p.digitBits).asUInt.resize(p.digitBits)",
    ),
    Fault(
        "the flag ignores port M's carry",
        "hw/src/limber/LinearUnit.scala",
        "RegNext(sum.overflows) ^ reduce.overflows",
        "RegNext(sum.overflows)",
    ),
    Fault(
        "a port reads one digit past its number",
        "hw/src/limber/RowIssuer.scala",
        "index < span.length",
        "index <= span.length",
    ),
    Fault(
        "a sum writes while a product still does",
        "hw/src/limber/ProductWriter.scala",
        'left <= Isa.timing("write_overlap")',
        'left <= Isa.timing("write_overlap") + 1',
    ),
    Fault(
        "`min` adds where it should compare",
        "hw/src/limber/ScalarAlu.scala",
        'is("sub", "lt", "min")',
        'is("sub", "lt")',
    ),
    Fault(
        "the lock lets a key's size change",
        VAULT,
        '(is("size") && isKept) ||',
        "",
        "pytest tests/driver/test_vault.py",
    ),
    Fault(
        "an error wipes nothing",
        VAULT,
        "(aborted || io.run.errorCode =/= 0)",
        "aborted",
        "pytest tests/driver/test_vault.py",
    ),
    Fault(
        "a sum of residues is never put right",
        "firmware/routines.uasm",
        "a=a, b=b, m=bound, m_sign=minus, e=shape",
        "a=a, b=b, e=shape",
    ),
    Fault(
        "a field is read before it is written",
        "firmware/routines.uasm",
        "repeat=small, settle, wait=none",
        "repeat=small, wait=none",
        "pytest tests/language/test_hazards.py",
    ),
    Fault(
        "a product does not wait for its operand",
        "firmware/routines.uasm",
        "repeat=e, d=d, counted",
        "repeat=e, d=d, counted, wait=older",
    ),
    Fault(
        "halving adds the bound",
        "firmware/routines.uasm",
        "m=modulus, m_when=odd, shift=one",
        "m=bound, m_when=odd, shift=one",
    ),
    Fault(
        "`leave` reduces once too seldom",
        "firmware/instructions/residues.uasm",
        "halve_work\n        $run    reduce, work, $modulus",
        "halve_work",
    ),
    Fault(
        "`iadd` leaves no room for its carry",
        "firmware/instructions/integers.uasm",
        "min($length(result) + 1, $capacity(d))",
        "min($length(result), $capacity(d))",
    ),
    Fault(
        "`rsa-crt` does not check its result",
        "firmware/programs/rsa-crt.uasm",
        "eq      good, restored, input",
        "eq      good, input, input",
        "pytest tests/programs/test_programs.py -k rsa",
    ),
    Fault(
        "a swap does not pass on that a product is unfinished",
        "asm/src/assembler/analysis/overlap.rs",
        " || node.step.renames.iter().any(|&id| unfinished[id])",
        "",
        "pytest tests/language/test_hazards.py",
    ),
    Fault(
        "swapped registers give up their memory",
        "asm/src/assembler/analysis/lifetimes.rs",
        "busy.extend(group.iter().copied());",
        "let _ = group;",
    ),
    Fault(
        "a call keeps the context",
        "asm/src/assembler/link/code.rs",
        "matches!(step.flow, Flow::Call(_)) => current = None",
        "matches!(step.flow, Flow::Stop) => current = None",
    ),
    Fault(
        "an answer is taken after the next row",
        "asm/src/assembler/link/schedule.rs",
        "is_product && !words.iter().any(is_linear)",
        "is_product || words.iter().any(is_linear)",
    ),
    Fault(
        "a public write makes a secret table public",
        "asm/src/assembler/analysis/secrets.rs",
        "tainted || (registers[id].is_table() && secret[id])",
        "tainted",
        "pytest tests/language/test_assembler.py",
    ),
    Fault(
        "another entry's output stays readable",
        "asm/src/assembler/link/encode.rs",
        "words.push(scalar(op::LI, isa::size_register(slot), 0));",
        "let _ = slot;",
        "pytest tests/driver/test_vault.py",
    ),
    Fault(
        "`rsa-crt` checks through pointers that the halves may have spoilt",
        "firmware/programs/rsa-crt.uasm",
        "combine: repoint",
        "combine:",
        "pytest tests/hardware/test_upsets.py -k register-flips",
    ),
    Fault(
        "the core's own reset restarts half of the crossing",
        "soc/litex_limber/core.py",
        'bus, "limber_crossing")',
        'bus, "limber_core")',
        "pytest tests/hardware/test_upsets.py -k vault-core-reset",
    ),
]


def copy_repository() -> None:
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).splitlines():
        source, copy = ROOT / name, COPY / name
        if source.exists() and not (copy.exists() and copy.read_bytes() == source.read_bytes()):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, copy)


def verdict(fault: Fault) -> str:
    """A fault that does not even build has not been caught."""
    target = ROOT / "target"
    environment = os.environ | {"CARGO_TARGET_DIR": str(target), "LIMBER": str(COPY / "limber")}

    def run(command: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command.split(), cwd=COPY, env=environment, capture_output=True, text=True
        )

    if fault.tests.startswith("pytest"):
        if run("cargo build --locked").returncode != 0:
            return "DOES NOT BUILD"
        shutil.copy(target / "debug/limber", COPY / "limber")
    done = run(fault.tests + " -x" * fault.tests.startswith("pytest"))
    printed = done.stdout + done.stderr
    if "could not compile" in printed or "failed. The end of" in printed:
        return "DOES NOT BUILD"
    return "caught" if done.returncode != 0 and "FAILED" in printed else "MISSED"


def main() -> None:
    chosen = [int(number) for number in sys.argv[1:]] or range(1, len(FAULTS) + 1)
    caught = 0
    for number in chosen:
        fault, start = FAULTS[number - 1], time.monotonic()
        copy_repository()
        text = (COPY / fault.path).read_text()
        (COPY / fault.path).write_text(text.replace(fault.right, fault.wrong))
        found = verdict(fault)
        caught += found == "caught"
        print(
            f"{number:2} {found}: {fault.what} ({fault.tests}, {time.monotonic() - start:.0f} s)",
            flush=True,
        )
    print(f"{caught} of {len(chosen)} caught")
    sys.exit(caught != len(chosen))


if __name__ == "__main__":
    main()
