//! Takes the marks off what the image says is revealed.

use super::Judge;
use super::digits::Pointer;
use super::mark::Mark;
use crate::spec::image::{Reveal, Revealed};
use crate::spec::row::Source;
use crate::spec::staged::Register;

impl Judge {
    fn reveal_digits(&mut self, number: u32, length: u16, registers: &[Register]) {
        let pointer = Pointer {
            address: registers[number as usize].value,
            mark: &self.registers[number as usize].value,
        };
        self.digits.reveal(pointer, length.into());
    }

    fn reveal(&mut self, &Reveal { register, what, .. }: &Reveal, registers: &[Register]) {
        let length_of = |number: u32| registers[number as usize].length;
        let residue_length = |context| length_of(Source::SHAPE.register(context));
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
                    Source::QUOTIENT
                } else {
                    Source::REDUCER
                };
                for source in [constant, Source::BOUND, Source::MODULUS, Source::R_SQUARED] {
                    let number = source.register(register);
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
