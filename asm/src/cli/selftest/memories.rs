//! Checks every bit of the digit memory and the modulus memory, as a 0 and as a 1.
//!
//! The core makes the pattern itself, so that it need not cross the serial port: each chunk of the
//! memory gets the last one's number plus a stride. All are written before any is read, which finds
//! two addresses that reach the same digit.

use super::builder::{BIT_LENGTH, Builder, CHUNK, CHUNK_DIGITS, DIGEST, FREE, Register, TEMPORARY};
use super::check::{Check, Step, Trial, job};
use super::noise::Noise;
use crate::spec::core::Core;
use crate::spec::isa::{constant, op};
use num_bigint::BigUint;

/// The numbers that the program works with, one after another in the digit memory.
const OWN: [Register; 4] = [FREE, FREE + 1, FREE + 2, FREE + 3];
const CHUNK_END: Register = FREE + 4;
const OUTPUT: u32 = 20;

pub fn chunk_digits(core: &Core) -> u32 {
    core.digits(1024).min(64).min(core.memory_digits / 8)
}

/// The output is 0, or else where the last wrong chunk ends.
fn march(core: &Core, first: u32, end: u32, own_address: u32) -> Option<Trial> {
    let (mut builder, digits) = (Builder::new(core), chunk_digits(core));
    let [start, stride, pattern, rest] = OWN;
    let entry = builder.entry();
    for (register, address) in OWN.into_iter().zip((own_address..).step_by(digits as usize)) {
        builder.point(register, address, digits);
    }
    builder.run("copy", pattern, start, 0);
    builder.each_chunk(first, end, digits, |builder| {
        builder.run("sum", pattern, pattern, stride);
        builder.run("copy", CHUNK, pattern, 0);
    });

    builder.set(DIGEST, 0);
    builder.run("copy", pattern, start, 0);
    let note_difference = |builder: &mut Builder| {
        builder.op_wide(op::TAKE, TEMPORARY, BIT_LENGTH);
        builder.op(op::CMOV, DIGEST, CHUNK_END, TEMPORARY);
    };
    builder.each_chunk(first, end, digits, |builder| {
        builder.run("sum", pattern, pattern, stride);
        builder.op(op::ADD, CHUNK_END, CHUNK, CHUNK_DIGITS);
        if first >= constant::MODULUS_BANK {
            builder.op(op::SETLEN, rest, rest, CHUNK_DIGITS);
            builder.run("copy", rest, pattern, 0);
            builder.run("reduce", rest, CHUNK, 0);
        } else {
            // Ports A and B each have their own copy of the memory.
            builder.run("compare", CHUNK, CHUNK, pattern);
            note_difference(builder);
            builder.run("compare", CHUNK, pattern, CHUNK);
        }
        note_difference(builder);
    });
    builder.output_register(OUTPUT, own_address, DIGEST);
    builder.halt();

    let (mut noise, bits) = (Noise::default(), digits * core.digit_bits);
    let (start, stride) = (noise.number(bits), noise.number(bits) | BigUint::from(1u8));
    let limit = BigUint::from(1u8) << bits;
    let complements = [&limit - 1u8 - &start, &limit - &stride];
    let steps = [[start, stride], complements].map(|[start, stride]| {
        let start = builder.input(0, own_address, digits, start);
        let stride = builder.input(1, own_address + digits, digits, stride);
        Step::Run(job(entry, &[start, stride], &[OUTPUT]))
    });
    builder.finish(steps)
}

fn place(given: &BigUint, _: &BigUint) -> String {
    let end = given % constant::MODULUS_BANK;
    format!("a digit came back wrong, in the chunk that ends before address {end}")
}

pub fn digit_memory(core: &Core) -> Check {
    let (all, own) = (core.memory_digits, OWN.len() as u32 * chunk_digits(core));
    let trials = [march(core, own, all, 0), march(core, 0, own, all - own)];
    Check { explain: place, ..Check::new("digit memory", format!("{all} digits"), trials) }
}

pub fn modulus_memory(core: &Core) -> Check {
    let (all, first) = (core.modulus_digits, constant::MODULUS_BANK);
    let trial = march(core, first, first + all, 0);
    Check { explain: place, ..Check::new("modulus memory", format!("{all} digits"), [trial]) }
}
