"""Plants one-line faults in a copy of the repository. The named tests must fail for each.

They must first pass on the unchanged copy.
Arguments choose faults by number. The builds share `build/mutants`, and the usual cache.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

from devkit.paths import ROOT

COPY = ROOT / "build/mutants"
RANDOM = "cargo test --locked --test differential -- --ignored random::some_agree_on_rtl"
HUNT = "cargo test --locked --test hunt -- --ignored more_programs"
OPTIMISER = "cargo test --locked --test differential -- --ignored none_of_many_results"
VAULT = "hw/src/limber/host/Vault.scala"


@dataclass(frozen=True)
class Fault:
    what: str
    path: str
    right: str
    wrong: str
    tests: str = RANDOM

    def planted_in(self, source: str) -> str:
        if (count := source.count(self.right)) != 1:
            raise ValueError(f"{self.path} has `{self.right}` {count} times, and not once")
        return source.replace(self.right, self.wrong)


FAULTS = [
    Fault(
        "a stage drops its carry's top bit",
        "hw/src/limber/engine/Stage.scala",
        "sum.dropLow(p.digitBits).asUInt",
        "sum.dropLow(p.digitBits).asUInt.resize(p.digitBits)",
    ),
    Fault(
        "the flag ignores port M's carry",
        "hw/src/limber/datapath/LinearUnit.scala",
        "RegNext(sum.overflows) ^ reduce.overflows",
        "RegNext(sum.overflows)",
    ),
    Fault(
        "a port reads one digit past its number",
        "hw/src/limber/datapath/RowIssuer.scala",
        "index < span.length",
        "index <= span.length",
    ),
    Fault(
        "a sum writes while a product still does",
        "hw/src/limber/datapath/ProductWriter.scala",
        'left <= Isa.timing("write_overlap")',
        'left <= Isa.timing("write_overlap") + 1',
    ),
    Fault(
        "`min` adds where it should compare",
        "hw/src/limber/control/ScalarAlu.scala",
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
        "(aborted || RegNext(port.error.code =/= 0))",
        "aborted",
        "pytest tests/driver/test_vault.py",
    ),
    Fault(
        "a run that ends past its limit is not scrubbed",
        "firmware/driver/parts/limber_run.c",
        "!core->scrubbed && !FIELD",
        "core->scrubbed && !FIELD",
        "pytest tests/driver/test_vault.py",
    ),
    Fault(
        "a discarded key keeps its digits",
        "firmware/driver/parts/limber_operands.c",
        "is_key(slot) && limber_is_given(core, slot)",
        "false",
        "pytest tests/driver/test_vault.py",
    ),
    Fault(
        "the driver's sizes pass an input's largest",
        "firmware/driver/limber_crypto.c",
        "bits < rule->most_bits ? bits : rule->most_bits",
        "bits",
        "pytest tests/driver/test_sizes.py",
    ),
    Fault(
        "BearSSL takes a secret of zero",
        "firmware/glue/limber_bearssl.c",
        "limber_fits(0, point, length)",
        "false",
        "pytest tests/driver/test_crypto_calls.py",
    ),
    Fault(
        "a sum of residues is never put right",
        "firmware/microcode/routines.uasm",
        "a=a, b=b, m=bound, m_sign=minus, e=shape",
        "a=a, b=b, e=shape",
    ),
    Fault(
        "a field is read before it is written",
        "firmware/microcode/routines.uasm",
        "repeat=small, settle, wait=none",
        "repeat=small, wait=none",
        "pytest tests/language/test_hazards.py",
    ),
    Fault(
        "a product does not wait for its operand",
        "firmware/microcode/routines.uasm",
        "repeat=e, d=d, counted",
        "repeat=e, d=d, counted, wait=older",
    ),
    Fault(
        "halving adds the bound",
        "firmware/microcode/routines.uasm",
        "m=modulus, m_when=odd, shift=one",
        "m=bound, m_when=odd, shift=one",
    ),
    Fault(
        "`leave` reduces once too seldom",
        "firmware/microcode/instructions/residues.uasm",
        "halve_by_scaling\n        $run    reduce, work, $modulus",
        "halve_by_scaling",
    ),
    Fault(
        "`iadd` leaves no room for its carry",
        "firmware/microcode/instructions/integers.uasm",
        "min($length(result) + 1, $capacity(d))",
        "min($length(result), $capacity(d))",
    ),
    Fault(
        "`rsa-crt` does not check its result",
        "firmware/microcode/lib/rsa/crt.uasm",
        "eq      restores, restored, input",
        "eq      restores, input, input",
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
        "partners.add_to(&mut busy);",
        "partners.add_to(&mut busy.clone());",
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
        "is_product && !words.iter().copied().any(is_linear_row)",
        "is_product || words.iter().copied().any(is_linear_row)",
    ),
    Fault(
        "a public write makes a secret table public",
        "asm/src/assembler/analysis/access.rs",
        "partition(|&&id| program.registers[id].is_table())",
        "partition(|_| false)",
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
        "firmware/microcode/lib/rsa/crt.uasm",
        "        repoint ",
        "",
        "pytest tests/hardware/test_upsets.py -k register-flips",
    ),
    Fault(
        "the core's own reset restarts half of the crossing",
        "soc/litex_limber/core.py",
        'bus, "limber_crossing")',
        'bus, "limber_core")',
        "pytest tests/hardware/test_upsets.py -k vault-core-reset",
    ),
    Fault(
        "a run goes on with an unset entry that counts as public",
        "asm/src/assembler/link/encode.rs",
        "== Guard::AtOnceIfPublic && !reads_secret",
        "== Guard::AtOnceIfPublic && false",
        HUNT,
    ),
    Fault(
        "a procedure reads an unset entry at its public calls",
        "asm/src/assembler/link/code.rs",
        "!step.is_some_and(is_mixed)",
        "(step.is_some_and(is_mixed) || true)",
        HUNT,
    ),
    Fault(
        "a user's row may use the flag that a secret left",
        "asm/src/assembler/footprint.rs",
        "reads_summary: needed_first(rows, uses_flag, is_linear_row)",
        "reads_summary: needed_first(&[], uses_flag, is_linear_row)",
        HUNT,
    ),
    Fault(
        "a size follows the own length of an input that is declared later",
        "asm/src/spec/sizes.rs",
        "later >= at && self.is_in_circle(at)",
        "later >= at",
        HUNT,
    ),
    Fault(
        "a secret that outgrows its size gives no warning",
        "asm/src/spec/sizes.rs",
        "(self.lengths[at] > usual).then_some",
        "(self.lengths[at] > usual + 64).then_some",
        HUNT,
    ),
    Fault(
        "`setmod` voids only the tables that are declared before it",
        "asm/src/assembler/analysis/lifetimes.rs",
        "register.is_table() && register.modulus()",
        "register.is_table() && (modulus.is_none() || register.span < node.site.span)"
        " && register.modulus()",
        HUNT,
    ),
    Fault(
        "a replaced routine may read back what `setmod` writes to the modulus memory",
        "asm/src/assembler/analysis/access.rs",
        "footprint.reads_back && step.binds.is_some()",
        "footprint.reads_back && false",
        HUNT,
    ),
    Fault(
        "a replaced routine may leave its result unwritten",
        "asm/src/assembler/footprint.rs",
        "|| (built_in.any(writes) && !any(writes))",
        "",
        HUNT,
    ),
    Fault(
        "a user's product may use a secret modulus's quotient constant",
        "asm/src/assembler/footprint.rs",
        "needed_first(rows, reduces, loads_quotient)",
        "needed_first(&[], reduces, loads_quotient)",
        HUNT,
    ),
    Fault(
        "`size` may read a pointer that waits for its `repoint`",
        "asm/src/assembler/expand/steps.rs",
        "operands.iter().flat_map(Value::measured)",
        "[].iter().flat_map(Value::measured)",
        HUNT,
    ),
    Fault(
        "the sum unit takes a bank that the engine has claimed",
        "hw/src/limber/datapath/SharedRam.scala",
        "wanted && !(first.claimed && first.address.lsb === Bool(odd))",
        "wanted",
    ),
    Fault(
        "a short product overtakes a long one",
        "hw/src/limber/datapath/RowQueue.scala",
        " && (!head.short || !newestIsLong || io.products.allDone)",
        "",
    ),
    Fault(
        "a sum overwrites what a product still reads",
        "asm/src/assembler/optimise/queue.rs",
        "!is_product(node.step) && in_use[result]",
        "!is_product(node.step) && in_use[result] && false",
        OPTIMISER,
    ),
    Fault(
        "a register takes the memory of one that a product still uses",
        "asm/src/assembler/optimise/queue.rs",
        "program.kept_apart = self.kept_apart;",
        "drop(self.kept_apart);",
        OPTIMISER,
    ),
    Fault(
        "a difference takes a margin that is too small",
        "asm/src/assembler/optimise/bounds.rs",
        "addend >= b)",
        "addend >= b / 4)",
        OPTIMISER,
    ),
    Fault(
        "the optimiser sees only an instruction's first result",
        "asm/src/assembler/optimise/mod.rs",
        "step.writes.iter().copied().filter(",
        "step.writes.iter().copied().take(1).filter(",
        "cargo test --locked --lib assembler::tests::audit",
    ),
]


class Outcome(Enum):
    PASSED = auto()
    FAILED = auto()
    BROKEN = auto()
    """The code does not build, or no test ran. That catches no fault."""


VERDICTS = {Outcome.PASSED: "MISSED", Outcome.FAILED: "caught", Outcome.BROKEN: "DOES NOT RUN"}


def copy_repository() -> None:
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).splitlines():
        source, copy = ROOT / name, COPY / name
        if source.exists() and not (copy.exists() and copy.read_bytes() == source.read_bytes()):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, copy)


def outcome(tests: str) -> tuple[Outcome, str]:
    """How the tests end on the copy as it stands, and what they print."""
    # In a shared folder, cargo would take a build with a fault for the checkout's own.
    target = COPY / "target"
    binary = target / "debug/limber"
    environment = os.environ | {"CARGO_TARGET_DIR": str(target), "LIMBER": str(binary)}

    def run(command: str) -> subprocess.CompletedProcess[str]:
        merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(command.split(), cwd=COPY, env=environment, text=True, **merged)

    if tests.startswith("pytest"):
        build = run("cargo build --locked")
        if build.returncode != 0:
            return Outcome.BROKEN, build.stdout
        tests += " -x"
    done = run(tests)
    if done.returncode == 0:
        return Outcome.PASSED, done.stdout
    built = "could not compile" not in done.stdout and "failed. The end of" not in done.stdout
    return Outcome.FAILED if built and "FAILED" in done.stdout else Outcome.BROKEN, done.stdout


def require_unchanged_code_to_pass(faults: Iterable[Fault]) -> None:
    """Tests that fail anyway would seem to catch every fault."""
    copy_repository()
    for tests in dict.fromkeys(fault.tests for fault in faults):
        found, printed = outcome(tests)
        if found != Outcome.PASSED:
            sys.exit(f"{printed}\nThe unchanged code does not pass: {tests}")
        print(f"The unchanged code passes: {tests}", flush=True)


def plant(fault: Fault) -> None:
    copy_repository()
    (COPY / fault.path).write_text(fault.planted_in((COPY / fault.path).read_text()))


def main() -> None:
    numbered = dict(enumerate(FAULTS, start=1))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("numbers", nargs="*", type=int, default=list(numbered))
    numbers = parser.parse_args().numbers
    if not set(numbers) <= numbered.keys():
        parser.error(f"the faults are numbered from 1 to {len(FAULTS)}")
    chosen = {number: numbered[number] for number in numbers}

    require_unchanged_code_to_pass(chosen.values())
    caught = 0
    for number, fault in chosen.items():
        start = time.monotonic()
        plant(fault)
        found, _ = outcome(fault.tests)
        caught += found == Outcome.FAILED
        seconds = time.monotonic() - start
        print(
            f"{number:2} {VERDICTS[found]}: {fault.what} ({fault.tests}, {seconds:.0f} s)",
            flush=True,
        )
    print(f"{caught} of {len(chosen)} caught")
    sys.exit(caught != len(chosen))


if __name__ == "__main__":
    main()
