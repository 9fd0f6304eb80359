//! How a debugger watches the model.

use super::memory::Register;
use super::{Model, Row, RowTimes};
use crate::spec::isa::{control_field, instruction_field as field, op};
use anyhow::Result;
use num_bigint::BigUint;

pub trait Observer {
    /// Before each instruction. `failed` says that the run will end with an error. A message ends it now.
    fn fetch(
        &mut self,
        _pc: u32,
        _now: u64,
        _failed: bool,
        _model: &Model,
    ) -> Result<Option<String>> {
        Ok(None)
    }

    /// After each row of the routine at this address.
    fn row(&mut self, _routine: u32, _row: &Row, _times: &RowTimes) {}

    fn end(&mut self, _cycles: u64) {}
}

impl Observer for () {}

/// Values by their register-file index. Those that point outside the memory have none.
impl Model {
    pub fn small(&self, number: u32) -> u16 {
        self.registers[number as usize].value
    }

    pub fn integer(&self, number: u32) -> Option<BigUint> {
        let register = self.registers[number as usize];
        self.datapath.memory.read(register, 0, register.length.into()).ok()
    }

    fn in_context(&self, context: u32, source: u32) -> Register {
        self.registers[(context + source - control_field::M_REDUCER) as usize]
    }

    pub fn modulus(&self, context: u32) -> Option<BigUint> {
        let register = self.in_context(context, control_field::M_MODULUS);
        self.datapath.memory.read_modulus(register, register.length.into()).ok()
    }

    /// A residue as it is stored, and the bits of the R that it has been multiplied by.
    pub fn residue(&self, number: u32, context: u32) -> Option<(BigUint, u32)> {
        let length = self.in_context(context, control_field::M_SHAPE).length;
        let register = Register { length, ..self.registers[number as usize] };
        let stored = self.datapath.memory.read(register, 0, length.into()).ok()?;
        Some((stored, u32::from(length) * self.core.digit_bits))
    }

    /// Whether a residue is too large for the engine, and for sums, to be right.
    pub fn exceeds_bound(&self, number: u32, context: u32) -> bool {
        let bound = self.in_context(context, control_field::M_BOUND);
        let bound = self.datapath.memory.read_modulus(bound, bound.length.into()).ok();
        self.residue(number, context).zip(bound).is_some_and(|((stored, _), bound)| stored > bound)
    }

    /// The register that `index` chose last.
    pub fn indexed(&self) -> u32 {
        self.index
    }

    /// Whether the word at `pc` is a conditional jump that is about to be taken.
    pub fn will_branch(&self, pc: u32) -> bool {
        let word = self.image.program[pc as usize];
        let is_zero = self.registers[self.locate(field::D.get(word))].value == 0;
        field::ROWS.get(word) == 0
            && field::OPCODE.get(word) == if is_zero { op::JZ } else { op::JNZ }
    }
}
