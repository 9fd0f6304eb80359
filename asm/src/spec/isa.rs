//! The machine's numbers, generated from `hw/isa.toml`.

// The definition also serves Scala and C, so Rust leaves some of it unused.
#![allow(dead_code)]

/// A bit field of an instruction, control word or register.
#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub at: u32,
    pub bits: u32,
    /// Names of its values, in order; an empty name is a spare value.
    pub values: &'static [&'static str],
}

impl Field {
    pub fn get(self, word: impl Into<u64>) -> u32 {
        ((word.into() >> self.at) & ((1 << self.bits) - 1)) as u32
    }

    pub fn put(self, value: u32) -> u64 {
        assert!(u64::from(value) >> self.bits == 0, "{} overflows", self.name);
        u64::from(value) << self.at
    }

    pub fn code_of(self, name: &str) -> Option<u32> {
        let position = self.values.iter().position(|value| *value == name);
        position.map(|code| code as u32)
    }
}

/// One way of finding Montgomery's quotient digit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Quotient {
    pub code: u32,
    /// How far each stage runs behind the one before.
    pub stage_cycles: u64,
    /// Digits by which Orup's scaling lengthens a residue, and rows that it adds to a product.
    pub extra_digits: u32,
    /// From the end of the ring to a product's first digit.
    pub exit_cycles: u64,
}

pub const C_HEADER: &str = include_str!(concat!(env!("OUT_DIR"), "/limber_isa.h"));
pub const SVD: &str = include_str!(concat!(env!("OUT_DIR"), "/limber.svd"));

include!(concat!(env!("OUT_DIR"), "/isa.rs"));

/// An opcode's name and operands.
pub fn form(opcode: u32) -> Option<(&'static str, &'static str)> {
    OPCODES.iter().find(|row| row.1 == opcode).map(|row| (row.0, row.2))
}

/// The register that holds the size of the operand in a slot.
pub fn size_register(slot: u32) -> u32 {
    constant::REGISTERS - 1 - slot
}

const JUMPS: [u32; 4] = [op::JMP, op::JZ, op::JNZ, op::CALL];

/// Where a program word may jump to.
pub fn jump_target(word: u32) -> Option<u32> {
    let is_scalar = instruction_field::ROWS.get(word) == 0;
    let jumps = is_scalar && JUMPS.contains(&instruction_field::OPCODE.get(word));
    jumps.then(|| instruction_field::WIDE.get(word))
}

pub fn is_engine_row(word: u64) -> bool {
    control_field::UNIT.get(word) == control_field::UNIT_ENGINE
}

/// The control store begins with this many words, which describe the operands and the entries.
pub const DIRECTORY_WORDS: usize = (constant::OPERAND_SLOTS + constant::ENTRY_SLOTS) as usize;

pub fn operand_word(pointer: u32, bits: u32, kind: u32) -> u64 {
    operand_field::POINTER.put(pointer)
        | operand_field::CAPACITY.put(bits)
        | operand_field::KIND.put(kind)
}

pub fn entry_word(address: u32) -> u64 {
    entry_field::ADDRESS.put(address) | entry_field::USED.put(1)
}
