//! Writes an image word by word. The assembler will not do, as a check must choose its own addresses.

use super::check::{Step, Trial, WRONG_VALUE, job};
use crate::assembler::built_in_routines;
use crate::model::Model;
use crate::spec::core::{Control, Core};
use crate::spec::image::{Description, Image};
use crate::spec::isa::{
    self, DIRECTORY_WORDS, Needs, constant, instruction_field as field, op, operand_field,
};
use crate::spec::job::{Operand, Runner};
use crate::spec::row::{Row, Source, routine_at};
use num_bigint::BigUint;

pub type Register = u32;

/// The registers from `COUNTER` to `LEFT` are the builder's, and the checks have those from `FREE` on.
pub const COUNTER: Register = 8;
pub const TEMPORARY: Register = 9;
pub const CHUNK: Register = 10;
pub const CHUNK_DIGITS: Register = 11;
const LEFT: Register = 12;
pub const DIGEST: Register = 13;
const CONTEXT: Register = 16;
pub const FREE: Register = 24;

pub const INDEXED: Register = constant::INDEXED_REGISTER;

/// What `take` gives of the last row.
pub const LOW_BITS: u32 = 0;
pub const BIT_LENGTH: u32 = 1;

/// The register of the context that a control word names by this source.
pub fn in_context(source: Source) -> Register {
    source.register(CONTEXT)
}

pub fn scalar_word(opcode: u32, d: Register, a: Register, b: Register) -> u32 {
    (field::OPCODE.put(opcode) | field::D.put(d) | field::A.put(a) | field::B.put(b)) as u32
}

fn wide_word(opcode: u32, d: Register, wide: u32) -> u32 {
    scalar_word(opcode, d, 0, 0) | field::WIDE.put(wide) as u32
}

pub struct Builder<'a> {
    pub core: &'a Core,
    pub program: Vec<u32>,
    pub control: Vec<u64>,
    entries: u32,
    routines: Vec<(&'static str, u32)>,
    /// The word that is to hold the model's digest.
    expecting: Option<usize>,
}

impl<'a> Builder<'a> {
    pub fn new(core: &'a Core) -> Self {
        let (program, control) = (Vec::new(), vec![0; DIRECTORY_WORDS]);
        Builder { core, program, control, entries: 0, routines: Vec::new(), expecting: None }
    }

    pub fn here(&self) -> u32 {
        self.program.len() as u32
    }

    pub fn op(&mut self, opcode: u32, d: Register, a: Register, b: Register) {
        self.program.push(scalar_word(opcode, d, a, b));
    }

    pub fn op_immediate(&mut self, opcode: u32, d: Register, a: Register, value: u32) {
        self.program.push(scalar_word(opcode, d, a, value) | field::IMMEDIATE.put(1) as u32);
    }

    pub fn op_wide(&mut self, opcode: u32, d: Register, wide: u32) {
        self.program.push(wide_word(opcode, d, wide));
    }

    pub fn set(&mut self, register: Register, value: u32) {
        self.op_wide(op::LI, register, value);
    }

    pub fn halt(&mut self) {
        self.op(op::HALT, 0, 0, 0);
    }

    /// Makes a register stand for the number at an address.
    pub fn point(&mut self, register: Register, address: u32, digits: u32) {
        self.set(register, address);
        self.set(TEMPORARY, digits);
        self.op(op::SETLEN, register, register, TEMPORARY);
    }

    pub fn use_context(&mut self) {
        self.op_wide(op::CONTEXT, 0, CONTEXT);
    }

    /// `COUNTER` goes from `times - 1` down to 0.
    pub fn repeat(&mut self, times: u32, body: impl FnOnce(&mut Self)) {
        self.set(COUNTER, times);
        let start = self.here();
        self.op_immediate(op::SUB, COUNTER, COUNTER, 1);
        body(self);
        self.op_wide(op::JNZ, COUNTER, start);
    }

    /// `INDEXED` is each of these registers in turn.
    pub fn each_register(&mut self, first: Register, count: u32, body: impl FnOnce(&mut Self)) {
        self.repeat(count, |builder| {
            builder.op_immediate(op::INDEX, 0, COUNTER, first);
            body(builder);
        });
    }

    /// `CHUNK` is each piece of a stretch of memory in turn. Only the last may be shorter than `digits`.
    pub fn each_chunk(&mut self, first: u32, end: u32, digits: u32, body: impl FnOnce(&mut Self)) {
        self.set(CHUNK, first);
        self.set(LEFT, end - first);
        let start = self.here();
        self.op_immediate(op::MIN, CHUNK_DIGITS, LEFT, digits);
        self.op(op::SETLEN, CHUNK, CHUNK, CHUNK_DIGITS);
        body(self);
        self.op(op::ADD, CHUNK, CHUNK, CHUNK_DIGITS);
        self.op(op::SUB, LEFT, LEFT, CHUNK_DIGITS);
        self.op_wide(op::JNZ, LEFT, start);
    }

    /// Puts rows at an address past all that the control store holds so far.
    pub fn place_routine(&mut self, address: u32, rows: &[Row]) {
        self.control.resize(address as usize, Row { end: true, ..Row::default() }.encode());
        self.control.extend(rows.iter().map(Row::encode));
    }

    fn add_routine(&mut self, rows: &[Row]) -> u32 {
        let address = (self.control.len() as u32).next_multiple_of(constant::ROUTINE_ALIGNMENT);
        self.place_routine(address, rows);
        address
    }

    pub fn run_at(&mut self, address: u32, d: Register, a: Register, b: Register) {
        let routine =
            field::ROWS.put(1) | field::ROUTINE.put(address / constant::ROUTINE_ALIGNMENT);
        self.program.push(routine as u32 | scalar_word(0, d, a, b));
    }

    fn include(&mut self, name: &'static str) -> u32 {
        let all = built_in_routines(self.core).expect("the built-in routines");
        let &(wired, _) = all.names.iter().find(|(_, own)| own == name).expect("a routine's name");
        let rows = routine_at(&all.words, wired).expect("a whole routine");
        let address = match self.core.control {
            Control::Ram | Control::Plain => self.add_routine(&Row::decode_all(rows)),
            Control::Hardwired => {
                let end = wired as usize + rows.len();
                self.control.extend(all.words.iter().take(end).skip(self.control.len()));
                wired
            }
        };
        self.routines.push((name, address));
        address
    }

    /// Runs a routine of `firmware/microcode/routines.uasm`.
    pub fn run(&mut self, name: &'static str, d: Register, a: Register, b: Register) {
        let known = self.routines.iter().find(|(own, _)| *own == name).map(|&(_, at)| at);
        let address = known.unwrap_or_else(|| self.include(name));
        self.run_at(address, d, a, b);
    }

    /// Starts an entry here, and gives its number.
    pub fn entry(&mut self) -> u32 {
        let number = self.entries;
        self.control[(constant::OPERAND_SLOTS + number) as usize] = isa::entry_word(self.here());
        self.entries += 1;
        number
    }

    fn describe(&mut self, slot: u32, address: u32, kind: u32) {
        let any_size = (1 << operand_field::CAPACITY.bits) - 1;
        self.control[slot as usize] = isa::operand_word(address, any_size, kind);
    }

    pub fn input(&mut self, slot: u32, address: u32, digits: u32, value: BigUint) -> Operand {
        self.describe(slot, address, operand_field::KIND_INPUT);
        Operand { slot, bits: digits * self.core.digit_bits, value }
    }

    pub fn output(&mut self, slot: u32, address: u32, digits: u32) {
        self.describe(slot, address, operand_field::KIND_OUTPUT);
        self.set(isa::size_register(slot), digits * self.core.digit_bits);
    }

    pub fn output_register(&mut self, slot: u32, address: u32, register: Register) {
        let digits = self.core.digits(constant::SMALL_BITS);
        self.point(CHUNK, address, digits);
        self.run("literal", CHUNK, register, 0);
        self.output(slot, address, digits);
    }

    /// Ends the run with an error if the register is 0.
    pub fn insist(&mut self, register: Register) {
        self.op_wide(op::INSIST, register, WRONG_VALUE);
    }

    /// Ends entry 0, with an error unless `DIGEST` is what it is on the model. Unlike an output, this
    /// needs no memory.
    pub fn expect_digest(&mut self) {
        self.expecting = Some(self.program.len());
        self.halt();
        self.op(op::EQ, TEMPORARY, TEMPORARY, DIGEST);
        self.insist(TEMPORARY);
        self.halt();
    }

    /// None if the program does not fit the core.
    pub fn finish(self, steps: impl IntoIterator<Item = Step>) -> Option<Trial> {
        let Builder { core, program, control, expecting, .. } = self;
        if program.len() > core.program_words as usize {
            return None;
        }
        let mut image = Image {
            needs: Needs::of(&program, &control),
            memory_digits: core.memory_digits,
            modulus_digits: core.modulus_digits,
            program,
            control,
            constant_bits: 0,
            constants: BigUint::ZERO,
            description: Description::new(core, Vec::new(), Vec::new()),
        };
        if let Some(address) = expecting {
            let mut model = Model::new(core, &image).expect("there are no constants to fit");
            // No register is erased after a job of a sequence.
            model.keep_keys(&[]).expect("there are no keys to refuse");
            // Whatever goes wrong here is reported when the check runs.
            model.run(&job(0, &[], &[]), &mut |_| {}).ok();
            image.program[address] = wide_word(op::LI, TEMPORARY, model.small(DIGEST).into());
        }
        Some(Trial { image, steps: steps.into_iter().collect() })
    }

    /// For an image whose entry 0 has no operands.
    pub fn finish_alone(self) -> Option<Trial> {
        self.finish([Step::Run(job(0, &[], &[]))])
    }
}
