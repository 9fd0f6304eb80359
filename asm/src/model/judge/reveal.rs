//! Takes the marks off what the image says is revealed.

use super::Judge;
use super::digits::Pointer;
use super::mark::Mark;
use crate::model::memory::Register;
use crate::spec::image::{Reveal, Revealed};
use crate::spec::isa::control_field as field;

impl Judge {
    fn reveal_digits(&mut self, number: u32, length: u16, registers: &[Register]) {
        let pointer = Pointer {
            address: registers[number as usize].value,
            mark: &self.registers[number as usize].value,
        };
        self.digits.reveal(pointer, length.into());
    }

    fn reveal(&mut self, &Reveal { register, what, .. }: &Reveal, registers: &[Register]) {
        let in_context = |context: u32, source: u32| context + source - field::M_REDUCER;
        let length_of = |number: u32| registers[number as usize].length;
        let residue_length = |context| length_of(in_context(context, field::M_SHAPE));
        match what {
            Revealed::Small => {
                self.registers[register as usize].value =
                    Mark::Public(registers[register as usize].value)
            }
            Revealed::Integer => self.reveal_digits(register, length_of(register), registers),
            Revealed::Digits { count } => self.reveal_digits(register, count as u16, registers),
            Revealed::Residue { context } => {
                self.reveal_digits(register, residue_length(context), registers)
            }
            Revealed::Table { context, entries } => {
                for entry in register..register + entries {
                    self.registers[entry as usize].length = Mark::Public(length_of(entry));
                    self.reveal_digits(
                        entry,
                        residue_length(context) * length_of(entry).min(1),
                        registers,
                    );
                }
            }
            Revealed::Modulus => {
                let constant = if self.core.quotient().extra_digits == 0 {
                    field::M_QUOTIENT
                } else {
                    field::M_REDUCER
                };
                for source in [constant, field::M_BOUND, field::M_MODULUS, field::M_R_SQUARED] {
                    let number = in_context(register, source);
                    self.reveal_digits(number, length_of(number), registers);
                }
            }
        }
    }

    /// Before the word at `address`.
    pub fn follow_reveals(&mut self, address: u32, reveals: &[Reveal], registers: &[Register]) {
        for reveal in reveals.iter().filter(|reveal| reveal.at == address) {
            if self.jumped_from.is_none_or(|jump| !reveal.skipped_by.contains(&jump)) {
                self.reveal(reveal, registers);
            }
        }
    }
}
