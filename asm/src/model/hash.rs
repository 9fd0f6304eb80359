//! What the hash unit computes, and how long it takes.

use super::memory::{Memory, Register};
use super::rows::Row;
use crate::spec::core::Core;
use crate::spec::isa::{Field, control_field as field, timing};
use anyhow::{Result, ensure};
use num_bigint::BigUint;

const STATE_WORDS: u32 = 8;

/// One of FIPS 180-4's functions: two rotations, and a third that may be a shift.
type Spread = [u32; 3];

/// How many words a row reads of each operand, and what it does with them.
pub struct Hash {
    word_bits: u32,
    state_words: u32,
    block_words: u32,
    rounds: u32,
    /// Σ0, Σ1, σ0 and σ1.
    spreads: [Spread; 4],
}

const SHA256: Hash = Hash {
    word_bits: 32,
    state_words: STATE_WORDS,
    block_words: 16,
    rounds: 64,
    spreads: [[2, 13, 22], [6, 11, 25], [7, 18, 3], [17, 19, 10]],
};

const SHA512: Hash = Hash {
    word_bits: 64,
    rounds: 80,
    spreads: [[28, 34, 39], [14, 18, 41], [1, 8, 7], [19, 61, 6]],
    ..SHA256
};

const REVERSE: Hash = Hash { state_words: 0, block_words: STATE_WORDS, rounds: 0, ..SHA512 };

impl Hash {
    pub fn of(word: u64) -> Option<&'static Hash> {
        match field::HASH.get(word) {
            field::HASH_SHA256 => Some(&SHA256),
            field::HASH_SHA512 => Some(&SHA512),
            field::HASH_REVERSE => Some(&REVERSE),
            _ => None,
        }
    }

    /// From the other units' being idle to the cycle in which the row leaves the stager.
    pub fn cycles(&self) -> u64 {
        let rounds = self.state_words + self.block_words + self.rounds + STATE_WORDS;
        timing::HASH_START + timing::HASH_ROUND * (u64::from(rounds) + timing::HASH_TAIL_ROUNDS)
    }

    /// The state, the block, the round constants and the result, with the digits that the unit takes them to have.
    pub fn operands(&self, row: &Row, core: &Core) -> [Register; 4] {
        let sized = |number: Register, words: u32| Register {
            length: core.digits(words * self.word_bits) as u16,
            ..number
        };
        [
            sized(row.a, self.state_words),
            sized(row.b, self.block_words),
            sized(row.e, self.rounds),
            sized(row.d, STATE_WORDS),
        ]
    }

    pub fn run(&self, row: &Row, memory: &mut Memory, core: &Core) -> Result<()> {
        const BEYOND: &str = "this row does not give the hash unit its operands as it needs them, so the model cannot follow it; try --on rtl";
        let [state, block, constants, result] = self.operands(row, core);
        let is_named = |port: Field| port.get(row.word) != field::A_NONE;
        let ports =
            if self.rounds == 0 { &[field::B][..] } else { &[field::A, field::B, field::E] };
        // The old state is read again while the new one is written.
        let overtakes = (1..state.length).contains(&result.value.wrapping_sub(state.value));
        ensure!(ports.iter().copied().all(is_named) && is_named(field::D) && !overtakes, BEYOND);

        let bytes = |number: Register, words: u32| -> Result<Vec<u8>> {
            let mut bytes = memory.read(number, 0, number.length.into())?.to_bytes_le();
            bytes.resize((words * self.word_bits / 8) as usize, 0);
            Ok(bytes)
        };
        let mut block = bytes(block, self.block_words)?;
        block.iter_mut().for_each(|byte| *byte ^= row.e.length as u8);
        let number = if self.rounds == 0 {
            BigUint::from_bytes_be(&block)
        } else {
            let (state, constants) = (bytes(state, STATE_WORDS)?, bytes(constants, self.rounds)?);
            let [state, block] = [state, block].map(|bytes| self.words(&bytes).rev().collect());
            let words = self.compress(state, block, self.words(&constants));
            words
                .iter()
                .fold(BigUint::ZERO, |number, &word| number << self.word_bits | BigUint::from(word))
        };
        memory.write(result.value, result.length.into(), &number)
    }

    /// The least significant first.
    fn words<'a>(&self, bytes: &'a [u8]) -> impl DoubleEndedIterator<Item = u64> + use<'a> {
        let word =
            |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        bytes.chunks(self.word_bits as usize / 8).map(word)
    }

    /// The round constants come from the image, so a library's SHA-2 could not stand in.
    fn compress(
        &self,
        old: Vec<u64>,
        mut schedule: Vec<u64>,
        constants: impl Iterator<Item = u64>,
    ) -> Vec<u64> {
        let mask = u64::MAX >> (64 - self.word_bits);
        let sum =
            |terms: &[u64]| terms.iter().fold(0u64, |sum, &term| sum.wrapping_add(term)) & mask;
        let turn = |x: u64, by: u32| (x >> by | x << (self.word_bits - by)) & mask;
        let upper = |x: u64, [i, j, k]: Spread| turn(x, i) ^ turn(x, j) ^ turn(x, k);
        let lower = |x: u64, [i, j, k]: Spread| turn(x, i) ^ turn(x, j) ^ x >> k;
        let [upper0, upper1, lower0, lower1] = self.spreads;

        let mut state: [u64; 8] = old.clone().try_into().expect("a whole state");
        for (t, constant) in constants.enumerate() {
            let [a, b, c, d, e, f, g, h] = state;
            let first = sum(&[h, upper(e, upper1), (e & f) ^ (!e & g), constant, schedule[t]]);
            let second = sum(&[upper(a, upper0), (a & b) ^ (a & c) ^ (b & c)]);
            state = [sum(&[first, second]), a, b, c, sum(&[d, first]), e, f, g];
            let w = &schedule[t..];
            schedule.push(sum(&[w[0], lower(w[1], lower0), w[9], lower(w[14], lower1)]));
        }
        old.iter().zip(state).map(|(&old, new)| sum(&[old, new])).collect()
    }
}
