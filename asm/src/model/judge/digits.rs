//! The marks on the two digit memories.

use super::mark::{Mark, Secret};
use crate::spec::core::Core;
use crate::spec::isa::constant::MODULUS_BANK;
use std::ops::Range;

#[derive(Clone, PartialEq)]
enum Digit {
    Public,
    Secret,
    /// A public digit at a secret address, as after a `swap`. Any other pointer finds a secret there.
    Behind(Secret),
}

/// A pointer as it is in this run, and its mark.
#[derive(Clone, Copy)]
pub struct Pointer<'a> {
    pub address: u16,
    pub mark: &'a Mark,
}

impl Pointer<'_> {
    fn public_digit(self) -> Digit {
        match self.mark {
            Mark::Public(_) => Digit::Public,
            Mark::Secret(secret) => Digit::Behind(secret.clone()),
        }
    }

    /// As a read port takes it, which has only one memory.
    pub fn in_bank(self, bank: u32) -> Self {
        Pointer { address: (u32::from(self.address) % MODULUS_BANK + bank) as u16, ..self }
    }
}

pub struct Digits {
    main: Vec<Digit>,
    modulus: Vec<Digit>,
}

impl Digits {
    pub fn all_secret(core: &Core) -> Digits {
        let bank = |digits: u32| vec![Digit::Secret; digits as usize];
        Digits { main: bank(core.memory_digits), modulus: bank(core.modulus_digits) }
    }

    /// Only those that exist.
    fn at(&mut self, address: u16, offsets: Range<u32>) -> &mut [Digit] {
        let bank =
            if u32::from(address) < MODULUS_BANK { &mut self.main } else { &mut self.modulus };
        let [start, end] = [offsets.start, offsets.end]
            .map(|offset| bank.len().min((u32::from(address) % MODULUS_BANK + offset) as usize));
        &mut bank[start.min(end)..end]
    }

    pub fn any_secret(&mut self, pointer: Pointer, offsets: Range<u32>) -> bool {
        let (public, count) = (pointer.public_digit(), offsets.len());
        let digits = self.at(pointer.address, offsets);
        digits.len() < count || digits.iter().any(|digit| *digit != public)
    }

    pub fn write(&mut self, pointer: Pointer, count: u32, is_secret: bool) {
        // Which digits a secret pointer has left alone is secret too.
        let mark_public = |digits: &mut [Digit]| {
            digits
                .iter_mut()
                .filter(|digit| **digit == Digit::Public)
                .for_each(|digit| *digit = Digit::Secret)
        };
        match pointer.mark.candidates() {
            Some([_]) => {}
            Some(addresses) => {
                addresses.iter().for_each(|&address| mark_public(self.at(address, 0..count)))
            }
            None => {
                [&mut self.main, &mut self.modulus].into_iter().for_each(|bank| mark_public(bank))
            }
        }
        self.at(pointer.address, 0..count).fill(if is_secret {
            Digit::Secret
        } else {
            pointer.public_digit()
        });
    }

    pub fn reveal(&mut self, pointer: Pointer, count: u32) {
        self.at(pointer.address, 0..count).fill(pointer.public_digit());
    }

    /// Marks all but the first digits, which hold the constants.
    pub fn mark_from(&mut self, first: u32) {
        self.at(0, first..MODULUS_BANK).fill(Digit::Secret);
        self.modulus.fill(Digit::Secret);
    }
}
