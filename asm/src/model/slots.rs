//! The operands' slots, and what the core keeps of them from one run to the next.

use super::Model;
use crate::spec::core::Control;
use crate::spec::isa::{self, constant, error, operand_field};
use crate::spec::job::Operand;
use crate::spec::staged::Register;
use anyhow::Result;
use num_bigint::BigUint;

/// What becomes of the keys after a job.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Keys {
    Discarded,
    Kept,
    Locked,
}

impl Model {
    fn size_of(&self, slot: u32) -> u16 {
        self.registers[isa::size_register(slot) as usize].value
    }

    /// Each valid slot but those of the constants, with its size.
    pub(super) fn sizes(&self) -> Vec<(u32, u16)> {
        let operands = self.valid_slots & !self.image.constant_slots();
        let valid = (0..constant::OPERAND_SLOTS).filter(|slot| operands >> slot & 1 == 1);
        valid.map(|slot| (slot, self.size_of(slot))).collect()
    }

    /// Between jobs: the keys that the core holds.
    pub fn held_keys(&self) -> Result<Vec<Operand>> {
        let key = |(slot, bits): (u32, u16)| {
            Ok(Operand { slot, bits: bits.into(), value: self.read_slot(slot)? })
        };
        self.sizes().into_iter().map(key).collect()
    }

    /// Stops at the first that the core refuses, and gives its error.
    pub(super) fn write_inputs(&mut self, inputs: &[Operand]) -> Result<Option<u32>> {
        for &Operand { slot, bits, ref value } in inputs {
            let (described, is_kept) =
                (self.image.control[slot as usize], slot >= constant::KEPT_SLOTS_FROM);
            if is_kept && self.keys == Keys::Locked {
                return Ok(Some(error::LOCKED));
            }
            self.valid_slots &= !(1 << slot);
            if bits > operand_field::CAPACITY.get(described) || value.bits() > bits.into() {
                return Ok(Some(error::TOO_LONG));
            }
            let (pointer, digits) = (operand_field::POINTER.get(described), self.core.digits(bits));
            self.datapath.memory.write(pointer as u16, digits, value)?;
            self.registers[isa::size_register(slot) as usize] =
                Register { value: bits as u16, length: 0 };
            self.valid_slots |= 1 << slot;
            if is_kept && digits > 0 {
                self.kept_digits = self.kept_digits.max(pointer + digits);
            }
        }
        Ok(None)
    }

    pub(super) fn read_slot(&self, slot: u32) -> Result<BigUint> {
        let digits = self.core.digits(self.size_of(slot).into());
        let value = operand_field::POINTER.get(self.image.control[slot as usize]) as u16;
        self.datapath.memory.read(Register { value, length: digits as u16 }, 0, digits)
    }

    /// What the core does when a run ends.
    pub(super) fn end_run(&mut self, entry: u32, succeeded: bool) {
        let kept = if self.core.written_keys { self.image.kept_slots(entry) } else { 0 };
        self.valid_slots &= u32::MAX << constant::KEPT_SLOTS_FROM & !kept;
        if succeeded {
            self.valid_slots |= kept;
        }
        if !succeeded && self.core.wipes() {
            self.wipe_all_but_keys();
        }
    }

    fn wipe_all_but_keys(&mut self) {
        let sizes = self.sizes();
        self.datapath.memory.wipe_from(self.kept_digits);
        self.registers.fill(Register::default());
        for (slot, size) in sizes {
            self.registers[isa::size_register(slot) as usize].value = size;
        }
    }

    /// What the monitor does after a job, even one that has not started.
    pub(super) fn end_job(&mut self) {
        self.valid_slots &= match self.keys {
            Keys::Discarded => self.image.constant_slots(),
            Keys::Kept | Keys::Locked => u32::MAX << constant::KEPT_SLOTS_FROM,
        };
        if self.keys == Keys::Discarded && self.core.control == Control::Plain {
            self.wipe_all_but_keys();
        }
    }
}
