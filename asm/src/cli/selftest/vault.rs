//! Checks the vault. One entry fills the registers and both memories, and another counts what is left.

use super::builder::{
    BIT_LENGTH, Builder, CHUNK, CHUNK_DIGITS, DIGEST, FREE, INDEXED, Register, TEMPORARY,
};
use super::check::{Check, Step, Trial, job};
use super::memories::chunk_digits;
use super::noise::Noise;
use crate::spec::core::Core;
use crate::spec::isa::{constant, op};
use crate::spec::job::{Job, Operand};
use num_bigint::BigUint;

const NUMBER: Register = FREE;
const ONE: Register = FREE + 1;

/// The registers that neither the program nor the sizes of operands need.
const FIRST_SPARE: Register = 32;
const SPARES: u32 = constant::REGISTERS - constant::OPERAND_SLOTS - FIRST_SPARE;

const KEY: u32 = constant::KEPT_SLOTS_FROM;
const LEFTOVERS: u32 = 20;
const KEY_AGAIN: u32 = 21;

struct Jobs {
    key: Operand,
    fill: Job,
    search: Job,
    fail: Job,
    spin: Job,
}

fn count_if_not_zero(builder: &mut Builder, register: Register) {
    builder.op_immediate(op::MIN, TEMPORARY, register, 1);
    builder.op(op::ADD, DIGEST, DIGEST, TEMPORARY);
}

fn count_last_row(builder: &mut Builder) {
    builder.op_wide(op::TAKE, TEMPORARY, BIT_LENGTH);
    count_if_not_zero(builder, TEMPORARY);
}

/// The key lies in the first chunk of the digit memory, and the program's number in the second.
fn trial(core: &Core, steps: impl FnOnce(Jobs) -> Vec<Step>) -> Option<Trial> {
    let (mut builder, digits) = (Builder::new(core), chunk_digits(core));
    let bits = digits * core.digit_bits;
    let moduli = constant::MODULUS_BANK..constant::MODULUS_BANK + core.modulus_digits;
    let key = builder.input(KEY, 0, digits, Noise::default().number(bits));
    let ones = builder.input(0, digits, digits, (BigUint::from(1u8) << bits) - 1u8);

    let fill = job(builder.entry(), &[ones], &[]);
    builder.point(NUMBER, digits, digits);
    for stretch in [2 * digits..core.memory_digits, moduli.clone()] {
        builder.each_chunk(stretch.start, stretch.end, digits, |builder| {
            builder.run("copy", CHUNK, NUMBER, 0);
        });
    }
    builder.each_register(FIRST_SPARE, SPARES, |builder| builder.set(INDEXED, 0xffff));
    builder.halt();

    let search = job(builder.entry(), &[], &[LEFTOVERS, KEY_AGAIN]);
    builder.set(DIGEST, 0);
    builder.each_register(FIRST_SPARE, SPARES, |builder| count_if_not_zero(builder, INDEXED));
    builder.each_chunk(digits, core.memory_digits, digits, |builder| {
        builder.run("measure", CHUNK, 0, 0);
        count_last_row(builder);
    });
    builder.set(NUMBER, digits);
    builder.set(ONE, 1);
    builder.each_chunk(moduli.start, moduli.end, digits, |builder| {
        // This gives (1 + the chunk) / 2.
        builder.op(op::SETLEN, NUMBER, NUMBER, CHUNK_DIGITS);
        builder.run("literal", NUMBER, ONE, 0);
        builder.run("halve", NUMBER, CHUNK, 0);
        count_last_row(builder);
    });
    builder.output_register(LEFTOVERS, digits, DIGEST);
    builder.output(KEY_AGAIN, 0, digits);
    builder.halt();

    let fail = job(builder.entry(), &[], &[]);
    builder.set(TEMPORARY, 0);
    builder.insist(TEMPORARY);
    let spin = Job { max_cycles: 1000, ..job(builder.entry(), &[], &[]) };
    builder.op_wide(op::JMP, 0, builder.here());
    builder.finish(steps(Jobs { key, fill, search, fail, spin }))
}

fn leftovers(_: &BigUint, _: &BigUint) -> String {
    "the memories or the registers do not hold what a wipe should leave".into()
}

pub fn wipes(core: &Core) -> Check {
    let after_runs = trial(core, |Jobs { fill, search, fail, spin, .. }| {
        let [fill, search] = [fill, search].map(|job| move || Step::Run(job.clone()));
        let (fail, spin) = (Step::RunToError(fail), Step::RunToError(spin));
        // The last search must find what the last fill has left.
        let runs = [fill(), fail, search(), fill(), spin, search(), fill(), search()];
        // The monitor scrubs a core with no vault after each job that stands alone.
        (!core.vault).then_some(Step::Keep).into_iter().chain(runs).collect()
    });
    let after_load = trial(core, |jobs| vec![Step::Run(jobs.search)]);
    let (part, what) = match core.vault {
        true => ("vault", "wipes after an error, an abort and a load"),
        false => ("wiper", "wipes after an error, an abort and a sequence"),
    };
    Check { explain: leftovers, ..Check::new(part, what, [after_runs, after_load]) }
}

pub fn lock(core: &Core) -> Check {
    let locked = trial(core, |Jobs { key, fill, search, fail, .. }| {
        let other_key = Operand { value: BigUint::ZERO, ..key.clone() };
        let replacing = Job { inputs: vec![other_key], ..search.clone() };
        vec![
            Step::Lock(key),
            Step::RunToError(replacing),
            Step::Run(fill),
            Step::RunToError(fail),
            Step::Run(search),
            Step::LoadAgain,
        ]
    });
    Check { explain: leftovers, ..Check::new("vault", "the lock, and a locked key", [locked]) }
}
