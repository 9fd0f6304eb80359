//! An image as a ROM core holds it.

use super::{Image, bytes_of};
use crate::spec::isa::{HEADER_WORDS, constant, header, operand_field, operand_word};
use num_bigint::BigUint;

impl Image {
    /// What a ROM core's `rom` register shows: the CRC-32 of all that the image gives a core or needs of one.
    /// It is odd, since 0 stands for a core that loads its images.
    pub fn fingerprint(&self) -> u32 {
        let words = self.to_words();
        let needs = &words[header::ISA_VERSION as usize..=header::CONSTANT_BITS as usize];
        let description = words.len() - 1 - words[header::DESCRIPTION_WORDS as usize] as usize;
        crc32fast::hash(&bytes_of(&[needs, &words[HEADER_WORDS..description]].concat())) | 1
    }

    /// The control store of a ROM core. The constants' slots are no inputs there. An image that forbids the lock
    /// has the mark that a host would load it with.
    pub fn rom_control(&self) -> Vec<u64> {
        let mut control = self.control.clone();
        self.constant_pieces().iter().for_each(|piece| control[piece.slot as usize] = 0);
        let no_lock = &mut control[constant::KEPT_SLOTS_FROM as usize - 1];
        if self.forbids_lock().is_some() && *no_lock == 0 {
            *no_lock = operand_word(0, 0, operand_field::KIND_INPUT);
        }
        control
    }

    /// The constants as the digit memory holds them, from `constants_address` on.
    pub fn constant_digits(&self) -> Vec<u64> {
        let width = self.description.core.digit_bits;
        let digit = |index: u32| {
            let digit: BigUint = &self.constants >> (index * width);
            digit.iter_u64_digits().next().unwrap_or(0) & u64::MAX >> (64 - width)
        };
        (0..self.constant_bits.div_ceil(width)).map(digit).collect()
    }

    /// A bit for each slot that a host or a run can make valid.
    pub fn given_slots(&self) -> u32 {
        let is_input = |&slot: &u32| {
            operand_field::KIND.get(self.control[slot as usize]) == operand_field::KIND_INPUT
        };
        let inputs = (0..constant::OPERAND_SLOTS).filter(is_input).map(|slot| 1 << slot);
        let keys = (0..constant::ENTRY_SLOTS).map(|entry| self.kept_slots(entry));
        inputs.chain(keys).fold(0, |all, slots| all | slots) & !self.constant_slots()
    }
}
