"""One-line faults, each with the narrowest test that catches it. `planting.py` tries them."""

from dataclasses import dataclass

from tests.long.commands import Command, cargo_test, pytest
from tests.long.sources import GLUE, RTL


@dataclass(frozen=True)
class Catcher:
    command: Command
    sign: str
    """A pattern in the failure's message, which tells that it failed for the right reason."""


def on_model(sign: str) -> Catcher:
    return Catcher(cargo_test("differential", "random::the_optimiser_changes_no_result"), sign)


def in_python(test: str, sign: str) -> Catcher:
    return Catcher(pytest(f"tests/{test}", sources=GLUE), sign)


def in_vault(test: str, sign: str) -> Catcher:
    return in_python(f"driver/test_vault.py::{test}", sign)


def in_upsets(case: str, sign: str) -> Catcher:
    return in_python(f"hardware/test_upsets.py -m '' -k {case}", sign)


ON_RTL = Catcher(cargo_test("differential", "random::some_agree_on_rtl", RTL), "the RTL gives")
WRONG_RESULT = on_model("`left == right` failed")
OUTGROWN = on_model("fails its audit: its result may outgrow the bound")
TOO_SOON = on_model("fails its audit: it may read a residue before")
OVERWRITES = on_model("fails its audit: it may overwrite digits")
HUNT = Catcher(cargo_test("hunt", "some_programs_do_not_leak"), "LEAK: ")
HIDDEN_STATE = "language/test_hidden_state.py"
CARELESS_ROW = in_python(HIDDEN_STATE, "it is accepted")
VAULT = "hw/src/limber/port/Vault.scala"

GROUPS = {
    "hardware": ("hw/",),
    "microcode": ("firmware/microcode/",),
    "assembler": ("asm/",),
    "hosts": ("firmware/", "soc/"),
}
"""Each is one long check. A fault belongs to the first that has its file."""


@dataclass(frozen=True)
class Fault:
    what: str
    path: str
    right: str
    wrong: str
    catcher: Catcher = ON_RTL

    @property
    def group(self) -> str:
        return next(name for name, folders in GROUPS.items() if self.path.startswith(folders))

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
        "hw/src/limber/datapath/units/LinearUnit.scala",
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
        'was("sub", "lt", "min")',
        'was("sub", "lt")',
    ),
    Fault(
        "the lock lets a key's size change",
        VAULT,
        '(is("size") && isKept) ||',
        "",
        in_vault("test_a_locked_key_can_be_used_but_not_changed", "'locked'"),
    ),
    Fault(
        "an error wipes nothing",
        VAULT,
        "(aborted || RegNext(port.error.code =/= 0))",
        "aborted",
        in_vault("test_a_failed_run_leaves_only_the_key", "assert .*False, False"),
    ),
    Fault(
        "a wipe does not spread to the last block",
        "hw/src/limber/datapath/SharedRam.scala",
        " +: spreads.toSeq).orR",
        " +: Nil).orR",
        in_python("driver/test_wipe.py", r"assert \[.+\] == \["),
    ),
    Fault(
        "a run that ends past its limit is not scrubbed",
        "firmware/driver/parts/limber_run.c",
        "!core->scrubbed && !FIELD",
        "core->scrubbed && !FIELD",
        in_vault("test_no_limit_near_a_run_s_end_lets_it_stand", "where True = holds"),
    ),
    Fault(
        "a discarded key keeps its digits",
        "firmware/driver/parts/limber_operands.c",
        "is_key(slot) && limber_is_given(core, slot)",
        "false",
        in_vault("test_a_discarded_key_is_erased", "= digit_memory"),
    ),
    Fault(
        "a plain core is not wiped when it has no key to discard",
        "firmware/driver/parts/limber_operands.c",
        " && !is_plain(core)) return",
        ") return",
        in_python("driver/test_plain_core.py -m '' -k 'leaves_nothing'", r"assert \[.+\] == \[\]"),
    ),
    Fault(
        "the driver's sizes pass an input's largest",
        "firmware/driver/limber_crypto.c",
        "bits < rule->most_bits ? bits : rule->most_bits",
        "bits",
        in_python("driver/test_sizes.py", "assert .* == "),
    ),
    Fault(
        "BearSSL takes a secret of zero",
        "firmware/glue/limber_bearssl.c",
        "limber_fits(0, point, length)",
        "false",
        in_python(
            "driver/test_crypto_calls.py::test_an_exchange_whose_secret_is_zero_is_refused",
            "assert 1 == ",
        ),
    ),
    Fault(
        "a sum of residues is never put right",
        "firmware/microcode/routines.uasm",
        "a=a, b=b, m=bound, m_sign=minus, e=shape",
        "a=a, b=b, e=shape",
        OUTGROWN,
    ),
    Fault(
        "a field is read before it is written",
        "firmware/microcode/routines.uasm",
        "repeat=small, settle, wait=none",
        "repeat=small, wait=none",
        in_python("language/test_hazards.py -k 'top_bits and model'", "the model cannot follow it"),
    ),
    Fault(
        "a product does not wait for its operand",
        "firmware/microcode/routines.uasm",
        "repeat=e, d=d, counted",
        "repeat=e, d=d, counted, wait=older",
        TOO_SOON,
    ),
    Fault(
        "halving adds the bound",
        "firmware/microcode/routines.uasm",
        "m=modulus, m_when=odd, shift=one",
        "m=bound, m_when=odd, shift=one",
        WRONG_RESULT,
    ),
    Fault(
        "`leave` reduces once too seldom",
        "firmware/microcode/instructions/residues.uasm",
        "halve_by_scaling\n        $run    reduce, work, $modulus",
        "halve_by_scaling",
        WRONG_RESULT,
    ),
    Fault(
        "`iadd` leaves no room for its carry",
        "firmware/microcode/instructions/integers.uasm",
        "min($length(result) + 1, $capacity(d))",
        "min($length(result), $capacity(d))",
        WRONG_RESULT,
    ),
    Fault(
        "`rsa-crt` does not check its result",
        "firmware/microcode/lib/rsa/crt.uasm",
        "eq      restores, restored, input",
        "eq      restores, input, input",
        in_python(
            "programs/test_programs.py::test_rsa_crt_withholds_a_wrong_result", "check-failed"
        ),
    ),
    Fault(
        "a swap does not pass on that a product is unfinished",
        "asm/src/assembler/analysis/overlap.rs",
        " || node.step.renames.iter().any(|&id| unfinished[id])",
        "",
        in_python(
            "language/test_hazards.py -k 'partner and model'", "cannot follow it|no-optimise"
        ),
    ),
    Fault(
        "swapped registers give up their memory",
        "asm/src/assembler/analysis/lifetimes.rs",
        "partners.add_to(&mut busy);",
        "partners.add_to(&mut busy.clone());",
        in_python("language/test_swapped_memory.py", "At index 1 diff: {.r.: "),
    ),
    Fault(
        "a call keeps the context",
        "asm/src/assembler/link/code.rs",
        "matches!(step.flow, Flow::Call(_)) => current = None",
        "matches!(step.flow, Flow::Stop) => current = None",
        OUTGROWN,
    ),
    Fault(
        "an answer is taken after the next row",
        "asm/src/assembler/link/schedule.rs",
        "is_product && !rows.iter().any(Row::is_linear)",
        "is_product || rows.iter().any(Row::is_linear)",
        WRONG_RESULT,
    ),
    Fault(
        "a public write makes a secret table public",
        "asm/src/assembler/analysis/access.rs",
        "partition(|&&id| program.registers[id].is_table())",
        "partition(|_| false)",
        in_python(
            "language/test_assembler.py -k 'secret-through-table and check'", "it is accepted"
        ),
    ),
    Fault(
        "another entry's output stays readable",
        "asm/src/assembler/link/encode.rs",
        "words.push(scalar(op::LI, isa::size_register(slot), 0));",
        "let _ = slot;",
        in_vault("test_one_entry_s_output_shows_nothing_of_another", "== \\('ok', 0\\)"),
    ),
    Fault(
        "`rsa-crt` checks through pointers that the halves may have spoilt",
        "firmware/microcode/lib/rsa/private.uasm",
        "join:   repoint ",
        "join: ",
        in_upsets("bare-register-flips-0-1", "a wrong signature is released"),
    ),
    Fault(
        "`rsa-crt` checks modulo whatever stands in the place of n",
        "firmware/microcode/lib/rsa/private.uasm",
        "length == n_length",
        "length == length",
        in_upsets("vault-register-flips-0-1", "a wrong signature is released"),
    ),
    Fault(
        "`rsa-crt` checks against an input that a fault has cleared",
        "firmware/microcode/lib/rsa/crt.uasm",
        "length == input_length",
        "length == length",
        in_upsets("vault-register-flips-0-3", "a wrong signature is released"),
    ),
    Fault(
        "the core's own reset restarts half of the crossing",
        "soc/litex_limber/core.py",
        'bus, "limber_crossing")',
        'bus, "limber_core")',
        in_upsets("spoils_no_read", "a read gets a wrong answer"),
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
        in_python(HIDDEN_STATE, "'secret-leak' != 'unset-entry'"),
    ),
    Fault(
        "a user's row may use the flag that a secret left",
        "asm/src/assembler/footprint.rs",
        "reads_summary: needed_first(rows, Row::uses_flag, Row::is_linear)",
        "reads_summary: needed_first(&[], Row::uses_flag, Row::is_linear)",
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
        "&& register.modulus() == modulus",
        "&& (modulus.is_none() || register.span < node.site.span) && register.modulus() == modulus",
        in_python("language/test_voided_tables.py", "'r = 0x3' in 'r = 0x0"),
    ),
    Fault(
        "a replaced routine may read back what `setmod` writes to the modulus memory",
        "asm/src/assembler/analysis/access.rs",
        "(step.binds.is_some() || follows_values)",
        "follows_values",
        CARELESS_ROW,
    ),
    Fault(
        "a replaced routine may leave its result unwritten",
        "asm/src/assembler/footprint.rs",
        "|| (built_in.any(Row::writes) && !any(Row::writes))",
        "",
        CARELESS_ROW,
    ),
    Fault(
        "a user's product may use a secret modulus's quotient constant",
        "asm/src/assembler/footprint.rs",
        "needed_first(rows, reduces, loads_quotient)",
        "needed_first(&[], reduces, loads_quotient)",
        CARELESS_ROW,
    ),
    Fault(
        "`size` may read a pointer that waits for its `repoint`",
        "asm/src/assembler/expand/steps.rs",
        "operands.iter().flat_map(Value::measured)",
        "[].iter().flat_map(Value::measured)",
        in_python(HIDDEN_STATE, "secret-leak.* == {'r': 5}"),
    ),
    Fault(
        "the sum unit takes a bank that the engine has claimed",
        "hw/src/limber/datapath/SharedRam.scala",
        "wanted && !first.claims(odd.toInt)",
        "wanted",
    ),
    Fault(
        "a short product overtakes a long one",
        "hw/src/limber/datapath/RowQueue.scala",
        "!head.overtakes || io.products.portFree",
        "True",
    ),
    Fault(
        "a pass that left the ring early comes back from its end",
        "hw/src/limber/engine/EarlyExits.scala",
        "RegNextWhen(feed.exit.orR, nearing)",
        "False",
    ),
    Fault(
        "a sum overwrites what a product still reads",
        "asm/src/assembler/optimise/queue.rs",
        "!is_product(node.step) && in_use[result]",
        "!is_product(node.step) && in_use[result] && false",
        OVERWRITES,
    ),
    Fault(
        "a register takes the memory of one that a product still uses",
        "asm/src/assembler/optimise/queue.rs",
        "program.kept_apart = self.kept_apart;",
        "drop(self.kept_apart);",
        OVERWRITES,
    ),
    Fault(
        "a difference takes a margin that is too small",
        "asm/src/assembler/optimise/bounds.rs",
        "addend >= b)",
        "addend >= b / 4)",
        on_model("fails its audit: its result may be negative"),
    ),
    Fault(
        "the optimiser sees only an instruction's first result",
        "asm/src/assembler/optimise/mod.rs",
        "step.writes.iter().copied().filter(",
        "step.writes.iter().copied().take(1).filter(",
        Catcher(cargo_test("lib", "assembler::tests::audit"), "no-optimise"),
    ),
    Fault(
        "a wipe erases a ROM's constants",
        "hw/src/limber/family/BlockRam.scala",
        "write && !here.covers(writeAt)",
        "write",
        in_python("hardware/test_rom.py -m '' -k 'clears_a_core and tiny'", "assert"),
    ),
]
