//! Checks the control store: its directory, and a row in each of its other words.
//!
//! The memories have not been checked yet. So a row only asks whether a digit is zero, which one
//! wrong bit of a digit with two ones cannot change.

use super::builder::{
    BIT_LENGTH, Builder, CHUNK, COUNTER, DIGEST, FREE, INDEXED, LOW_BITS, Register, TEMPORARY,
    in_context,
};
use super::check::{Check, Step, Trial, job};
use super::noise::Noise;
use super::program_ram::SHORTEST_TIMED_ROW;
use crate::spec::core::{Control, Core};
use crate::spec::isa::{DIRECTORY_WORDS, constant, op};
use crate::spec::row::{Ports, Repeat, Row, Shift, Sign, Source, Wait, Waits};

const TWO_ONES: u32 = 3;

/// The rows' operands d, a and b follow the context's registers, and the one that `index` takes.
const OPERANDS: [Register; 3] = [FREE, FREE + 1, FREE + 2];
const ZERO: Register = FREE + 3;
const POINTERS: u32 = constant::CONTEXT_REGISTERS + 1 + OPERANDS.len() as u32;

/// The sources whose registers have digits, and those whose registers have none.
const LONG: [Source; 5] = [Source::D, Source::B, Source::REDUCER, Source::MODULUS, Source::SHAPE];
const EMPTY: [Source; 4] = [Source::A, Source::BOUND, Source::R_SQUARED, Source::QUOTIENT];

/// What a trial needs beside the three words for each routine.
const OTHER_WORDS: u32 = 40;

fn entries(core: &Core) -> Option<Trial> {
    let mut builder = Builder::new(core);
    let mut steps = Vec::new();
    // Each entry takes its own number of cycles.
    for _ in 0..constant::ENTRY_SLOTS {
        steps.push(Step::Run(job(builder.entry(), &[], &[])));
        builder.set(TEMPORARY, 0);
    }
    builder.halt();
    builder.finish(steps)
}

/// Every slot but the last two is an input, whose digit must arrive at its own address.
fn slots(core: &Core, first_address: u32) -> Option<Trial> {
    let mut builder = Builder::new(core);
    let output = constant::CONSTANTS_SLOT - 1;
    let input = |slot| builder.input(slot, first_address + slot, 1, TWO_ONES.into());
    let inputs: Vec<_> = (0..output).map(input).collect();
    let entry = builder.entry();
    builder.each_chunk(first_address, first_address + output, 1, |builder| {
        builder.run("measure", CHUNK, 0, 0);
        builder.op_wide(op::TAKE, TEMPORARY, BIT_LENGTH);
        builder.insist(TEMPORARY);
    });
    builder.output(output, 0, 0);
    builder.halt();
    builder.finish([Step::Run(job(entry, &inputs, &[output]))])
}

/// Each register gets an address of its own, at which neither memory is zero. Every other one gets digits.
fn set_up_operands(builder: &mut Builder) {
    builder.use_context();
    builder.set(ZERO, 0);
    builder.set(DIGEST, TWO_ONES);
    for memory in [0, constant::MODULUS_BANK] {
        builder.each_chunk(memory, memory + POINTERS, 1, |builder| {
            builder.run("literal", CHUNK, DIGEST, 0)
        });
    }
    builder.each_register(in_context(Source::REDUCER), POINTERS, |builder| {
        builder.op_immediate(op::AND, CHUNK, COUNTER, 1);
        builder.op_immediate(op::ADD, TEMPORARY, COUNTER, SHORTEST_TIMED_ROW);
        builder.op(op::CMOV, TEMPORARY, ZERO, CHUNK);
        builder.op(op::SETLEN, INDEXED, COUNTER, TEMPORARY);
    });
}

/// It subtracts a number from nothing, and so borrows if that number's register has digits.
fn borrowing_row(noise: &mut Noise) -> Row {
    let waits = Waits { settle: true, ..Waits::default() };
    let mut row = Row { repeat: Repeat::Small, waits, ..Row::default() };
    let (source, sign) = match noise.below(2) {
        0 => (&mut row.sources.b, &mut row.b_sign),
        _ => (&mut row.sources.m, &mut row.m_sign),
    };
    (*source, *sign) = (noise.pick(&[&LONG[..], &EMPTY].concat()), Sign::Minus);
    row
}

/// Its result is a register's value and the last borrow, and its time follows a register's length.
fn literal_row(noise: &mut Noise) -> Row {
    let (e, d) = (noise.pick(&LONG), noise.pick(&LONG));
    Row {
        sources: Ports { a: Source::LITERAL, e, d, ..Ports::default() },
        repeat: noise.pick(&[Repeat::D, Repeat::E]),
        shift: noise.pick(&[Shift::None, Shift::One]),
        waits: Waits {
            products: noise.pick(&[Wait::Begun, Wait::Older, Wait::None, Wait::Done]),
            settle: noise.pick(&[false, true]),
            ..Waits::default()
        },
        b_sign: noise.pick(&[Sign::Plus, Sign::Minus]),
        end: true,
        ..Row::default()
    }
}

/// A routine starts at an even address, so only one of two rows reaches the odd word after it.
fn routines(core: &Core, addresses: &[u32], two_rows: bool, noise: &mut Noise) -> Option<Trial> {
    let mut builder = Builder::new(core);
    builder.entry();
    set_up_operands(&mut builder);
    for &address in addresses {
        match two_rows {
            true => {
                let rows = [borrowing_row(noise), Row { carry: true, ..literal_row(noise) }];
                builder.place_routine(address, &rows)
            }
            false => builder.place_routine(address, &[literal_row(noise)]),
        }
        let [d, a, b] = OPERANDS;
        builder.run_at(address, d, a, b);
        builder.op_wide(op::TAKE, TEMPORARY, LOW_BITS);
        builder.op(op::ADD, DIGEST, DIGEST, TEMPORARY);
    }
    builder.expect_digest();
    builder.finish_alone()
}

pub fn check(core: &Core) -> Check {
    let last_addresses = core.memory_digits - constant::OPERAND_SLOTS;
    let mut trials = vec![entries(core), slots(core, 0), slots(core, last_addresses)];
    if core.control == Control::Hardwired {
        return Check::new("control store", "the directory", trials);
    }
    // The first routine writes the digits.
    let step = constant::ROUTINE_ALIGNMENT;
    let addresses: Vec<u32> =
        (DIRECTORY_WORDS as u32 + step..constant::CONTROL_WORDS).step_by(step as usize).collect();
    let mut noise = Noise::default();
    for addresses in addresses.chunks((core.program_words - OTHER_WORDS) as usize / 3) {
        trials
            .extend([true, false].map(|two_rows| routines(core, addresses, two_rows, &mut noise)));
    }
    Check::new("control store", format!("{} words", constant::CONTROL_WORDS), trials)
}
