//! Which numbers a small register may point at, as when `sel` has chosen one, or an index an entry.

use super::numbers::{Number, Numbers};
use super::words::{Named, Word};
use crate::assembler::program::Operand;
use crate::spec::isa::{constant, instruction_field as field, op};
use crate::spec::row::Source;
use std::collections::{BTreeMap, BTreeSet};

const R_SQUARED: u32 = Source::R_SQUARED.register(0);

/// An empty one means that nothing is known.
pub type Choice = BTreeSet<Number>;

/// By machine register. The indexed register stands for the table that `index` last named.
#[derive(Clone, Default, PartialEq)]
pub struct Pointers(BTreeMap<u32, Choice>);

fn either(first: &Choice, second: &Choice) -> Choice {
    if first.is_empty() || second.is_empty() { Choice::new() } else { first | second }
}

impl Pointers {
    pub fn choice(&self, operand: Named, numbers: &Numbers) -> Choice {
        match numbers.named(operand) {
            Some(number) => [number].into(),
            None => self.0.get(&operand.register).cloned().unwrap_or_default(),
        }
    }

    fn set(&mut self, register: u32, choice: Choice) {
        match choice.is_empty() {
            true => self.0.remove(&register),
            false => self.0.insert(register, choice),
        };
    }

    pub fn follow(&mut self, word: &Word, opcode: u32, numbers: &Numbers) {
        let [d, a, b] = word.operands();
        let is_copy = word.get(field::IMMEDIATE) == 1 && b.register == 0;
        let choice = match opcode {
            op::INDEX => {
                return self
                    .set(constant::INDEXED_REGISTER, numbers.named(b).into_iter().collect());
            }
            op::CONTEXT | op::JMP | op::JZ | op::JNZ | op::REQUIRE | op::INSIST => return,
            // Only a run that is to fail reads R² in an entry's place.
            op::CMOV if a.name == Operand::Window(R_SQUARED) => return,
            op::CMOV => either(&self.choice(d, numbers), &self.choice(a, numbers)),
            op::SETLEN => self.choice(a, numbers),
            op::ADD => {
                let mut choice = self.choice(a, numbers);
                // An offset stays within a table, but leads to no whole number within anything else.
                if !is_copy && !choice.iter().all(|&number| numbers.declared(number).is_table()) {
                    choice.clear();
                }
                choice
            }
            _ => Choice::new(),
        };
        if d.register > constant::INDEXED_REGISTER {
            let is_small = numbers.named(d).is_none();
            self.set(d.register, if is_small { choice } else { Choice::new() });
        }
    }

    /// Says whether that changed anything.
    pub fn merge(&mut self, other: &Pointers) -> bool {
        let mut changed = false;
        self.0.retain(|register, choice| {
            let merged = other.0.get(register).map(|other| either(choice, other));
            changed |= merged.as_ref() != Some(choice);
            *choice = merged.unwrap_or_default();
            !choice.is_empty()
        });
        changed
    }
}
