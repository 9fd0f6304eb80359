//! Checks the sequencer and its registers, with programs that need no digit memory.

use super::builder::{Builder, COUNTER, DIGEST, INDEXED, Register, TEMPORARY};
use super::check::{Check, Step, job};
use super::program_ram::place_timed_routine;
use crate::spec::core::{Control, Core};
use crate::spec::isa::{constant, op};

/// Between them, their numbers have each bit both set and clear.
const A: Register = 0x55;
const B: Register = 0xaa;

/// The largest length that a register holds.
fn longest_length(core: &Core) -> u32 {
    (core.longest_row() + core.stages + 1).next_power_of_two().max(256) - 1
}

/// No program runs without the three RAMs, so a fault in a word that this one uses may be in any.
pub fn first_program(core: &Core) -> Check {
    let mut builder = Builder::new(core);
    let passing = builder.entry();
    builder.set(A, 0x5a5a);
    builder.set(B, 0xa5a5);
    builder.set(DIGEST, 0);
    builder.repeat(32, |builder| {
        for opcode in [op::SUB, op::AND, op::OR, op::XOR, op::LT, op::EQ, op::MIN, op::HALVE] {
            builder.op(opcode, TEMPORARY, A, B);
            builder.op(op::ADD, DIGEST, DIGEST, TEMPORARY);
        }
        builder.op_immediate(op::DIV, TEMPORARY, A, 251);
        builder.op(op::ADD, B, B, TEMPORARY);
        builder.set(TEMPORARY, longest_length(core));
        builder.op(op::AND, TEMPORARY, TEMPORARY, B);
        builder.op(op::SETLEN, A, A, TEMPORARY);
        builder.op(op::GETLEN, TEMPORARY, A, 0);
        builder.op(op::ADD, DIGEST, DIGEST, TEMPORARY);
        builder.op(op::ADD, A, A, DIGEST);
    });
    if core.control != Control::Hardwired {
        let routine = place_timed_routine(&mut builder);
        for (register, digits) in [(A, 20), (B, 40), (COUNTER, 80)] {
            builder.point(register, 0, digits);
        }
        builder.run_at(routine, A, B, COUNTER);
    }
    builder.expect_digest();

    // The later checks count on a wrong value ending in an error.
    let failing = builder.entry();
    builder.set(A, 0);
    builder.insist(A);
    builder.halt();
    let steps = [Step::Run(job(passing, &[], &[])), Step::RunToError(job(failing, &[], &[]))];
    let part = "sequencer, or its registers, program RAM or control store";
    Check::new(part, "a first program", [builder.finish(steps)])
}

/// Writes a value and a length of its own into each register, or with `flips` their complements, and
/// then reads them all back.
fn march(builder: &mut Builder, first: Register, count: u32, own: Register, flips: u32) {
    let [at, value, length, mask, read] = [0, 1, 2, 3, 4].map(|offset| own + offset);
    builder.set(mask, longest_length(builder.core));
    for writes in [true, false] {
        builder.set(at, count);
        builder.set(value, flips);
        let start = builder.here();
        builder.op_immediate(op::SUB, at, at, 1);
        builder.op_immediate(op::INDEX, 0, at, first);
        builder.op_immediate(if flips == 0 { op::ADD } else { op::SUB }, value, value, 251);
        builder.op(op::AND, length, value, mask);
        if writes {
            builder.op(op::SETLEN, INDEXED, value, length);
        } else {
            builder.op(op::EQ, read, INDEXED, value);
            builder.insist(read);
            builder.op(op::GETLEN, read, INDEXED, 0);
            builder.op(op::EQ, read, read, length);
            builder.insist(read);
        }
        builder.op_wide(op::JNZ, at, start);
    }
}

pub fn registers(core: &Core) -> Check {
    // The program's own registers are tested by the second trial, which has others.
    let trials = [(16, constant::REGISTERS - 16, 8), (0, 16, 16)].map(|(first, count, own)| {
        let mut builder = Builder::new(core);
        builder.entry();
        for flips in [0, 0xffff] {
            march(&mut builder, first, count, own, flips);
        }
        builder.halt();
        builder.finish_alone()
    });
    Check::new("registers", format!("all {}", constant::REGISTERS), trials)
}
