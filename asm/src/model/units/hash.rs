//! The hash unit: SHA-2's compression, and the reversal of bytes.

use crate::model::memory::Memory;
use crate::spec::core::Core;
use crate::spec::row::{Ports, Source};
use crate::spec::staged::{Register, StagedRow};
use crate::spec::units::hash::{Operation, RESULT_WORDS};
use anyhow::{Result, ensure};
use num_bigint::BigUint;

const BEYOND: &str = "this row does not give the hash unit its operands as it needs them, so the model cannot follow it; try --on rtl";

/// One of FIPS 180-4's functions: two rotations, and a third that may be a shift.
type Spread = [u32; 3];

/// Σ0, Σ1, σ0 and σ1.
const SHA256: [Spread; 4] = [[2, 13, 22], [6, 11, 25], [7, 18, 3], [17, 19, 10]];
const SHA512: [Spread; 4] = [[28, 34, 39], [14, 18, 41], [1, 8, 7], [19, 61, 6]];

pub fn run(row: &StagedRow, memory: &mut Memory, core: &Core) -> Result<()> {
    let operation = Operation::of(row);
    let &Operation { word_bits, state_words, block_words, rounds } = operation;
    let Ports { a: state, b: block, e: constants, d: result, .. } = row.ports;
    let Ports { a, b, d, e, .. } = row.sources;
    let needed = if rounds == 0 { &[b, d][..] } else { &[a, b, d, e] };
    // The old state is read again while the new one is written.
    let lead = u32::from(result.value.wrapping_sub(state.value));
    let overtakes = (1..operation.digits(state_words, core)).contains(&lead);
    ensure!(!needed.contains(&Source::NONE) && !overtakes, BEYOND);

    let bytes = |number: Register, words: u32| -> Result<Vec<u8>> {
        let digits = operation.digits(words, core);
        let number = Register { length: digits as u16, ..number };
        let mut bytes = memory.read(number, 0, digits)?.to_bytes_le();
        bytes.resize((words * word_bits / 8) as usize, 0);
        Ok(bytes)
    };
    let mut block = bytes(block, block_words)?;
    block.iter_mut().for_each(|byte| *byte ^= constants.length as u8);
    let number = if rounds == 0 {
        BigUint::from_bytes_be(&block)
    } else {
        let (state, constants) = (bytes(state, state_words)?, bytes(constants, rounds)?);
        let [state, block] = [state, block].map(|bytes| words(&bytes, word_bits).rev().collect());
        let new = compress(word_bits, state, block, words(&constants, word_bits));
        new.iter().fold(BigUint::ZERO, |number, &word| number << word_bits | BigUint::from(word))
    };
    memory.write(result.value, operation.digits(RESULT_WORDS, core), &number)
}

/// The least significant first.
fn words(bytes: &[u8], word_bits: u32) -> impl DoubleEndedIterator<Item = u64> {
    let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    bytes.chunks(word_bits as usize / 8).map(word)
}

/// The round constants come from the image, so a library's SHA-2 could not stand in.
fn compress(
    word_bits: u32,
    old: Vec<u64>,
    mut schedule: Vec<u64>,
    constants: impl Iterator<Item = u64>,
) -> Vec<u64> {
    let mask = u64::MAX >> (64 - word_bits);
    let sum = |terms: &[u64]| terms.iter().fold(0u64, |sum, &term| sum.wrapping_add(term)) & mask;
    let turn = |x: u64, by: u32| (x >> by | x << (word_bits - by)) & mask;
    let upper = |x: u64, [i, j, k]: Spread| turn(x, i) ^ turn(x, j) ^ turn(x, k);
    let lower = |x: u64, [i, j, k]: Spread| turn(x, i) ^ turn(x, j) ^ x >> k;
    let [upper0, upper1, lower0, lower1] = if word_bits == 32 { SHA256 } else { SHA512 };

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
