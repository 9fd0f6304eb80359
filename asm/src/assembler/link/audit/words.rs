//! An image's words, with what the source says about each: its line's heading, and its operands' declarations.

use crate::assembler::link::Linked;
use crate::assembler::program::{Action, Instruction, Item, Operand, Program, Step};
use crate::spec::core::Core;
use crate::spec::isa::{self, Field, constant, entry_field, instruction_field};
use crate::spec::row::{Row, Source};
use num_bigint::BigUint;

/// An operand of a word.
#[derive(Clone, Copy)]
pub struct Named {
    /// The machine register in the word.
    pub register: u32,
    /// What the source calls it.
    pub name: Operand,
}

#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub bits: u32,
    /// None if the linker has added the word.
    pub source: Option<&'a Instruction>,
    pub step: Option<&'a Step>,
}

impl Word<'_> {
    pub fn opcode(&self) -> Option<u32> {
        isa::opcode_of(self.bits)
    }

    pub fn get(&self, field: Field) -> u32 {
        field.get(self.bits)
    }

    /// d, a and b.
    pub fn operands(&self) -> [Named; 3] {
        let fields = [instruction_field::D, instruction_field::A, instruction_field::B];
        let names = self.source.map_or([Operand::None; 3], Instruction::operands);
        [0, 1, 2].map(|at| Named { register: self.get(fields[at]), name: names[at] })
    }

    /// The operand that a port of one of its rows names.
    pub fn on_port(&self, source: Source) -> Option<Named> {
        let position = [Source::D, Source::A, Source::B].iter().position(|&it| it == source)?;
        Some(self.operands()[position])
    }

    pub fn sets_modulus(&self) -> bool {
        self.step.is_some_and(|step| step.binds.is_some())
    }
}

pub struct Words<'a> {
    pub program: &'a Program,
    pub linked: &'a Linked,
    pub core: &'a Core,
    /// For each address, whether a jump leads there.
    pub targets: Vec<bool>,
    /// By address in the control store.
    rows: Vec<Row>,
    constant_bytes: Vec<u8>,
}

impl<'a> Words<'a> {
    pub fn new(program: &'a Program, linked: &'a Linked, core: &'a Core) -> Self {
        let mut targets = vec![false; linked.image.program.len()];
        for target in linked.image.program.iter().filter_map(|&word| isa::jump_target(word)) {
            targets[target as usize] = true;
        }
        let constant_bytes = linked.image.constants.to_bytes_le();
        let rows = Row::decode_all(&linked.image.control);
        Words { program, linked, core, targets, rows, constant_bytes }
    }

    pub fn at(&self, address: u32) -> Word<'a> {
        let address = address as usize;
        let source = match &self.program.items[self.linked.origins.items[address]] {
            Item::Instruction(instruction) => Some(instruction),
            _ => None,
        };
        let step = self.linked.steps[address].map(|step| self.program.step_at(step).0);
        Word { bits: self.linked.image.program[address], source, step }
    }

    pub fn start_of(&self, entry: usize) -> u32 {
        entry_field::ADDRESS
            .get(self.linked.image.control[constant::OPERAND_SLOTS as usize + entry])
    }

    /// The rows of the routine that a word runs, if it runs one.
    pub fn rows(&self, word: &Word) -> Option<&[Row]> {
        let start = isa::routine_of(word.bits)? as usize;
        self.rows[start..].split_inclusive(|row| row.end).next()
    }

    pub fn runs_users_rows(&self, word: &Word) -> bool {
        matches!(
            word.source.map(|source| source.action),
            Some(Action::Routine(routine)) if self.program.routines[routine].heading.is_some()
        )
    }

    /// The number that the image's constants put at an address.
    pub fn constant(&self, address: u32, digits: u32) -> BigUint {
        let [first, bits] = [address - self.linked.origins.constants_address, digits]
            .map(|digits| (digits * self.core.digit_bits) as usize);
        let [from, to] =
            [first / 8, (first + bits).div_ceil(8)].map(|byte| byte.min(self.constant_bytes.len()));
        let shifted = BigUint::from_bytes_le(&self.constant_bytes[from..to]) >> (first % 8);
        shifted & ((BigUint::from(1u32) << bits) - 1u32)
    }
}
