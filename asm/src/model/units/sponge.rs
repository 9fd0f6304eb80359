//! The sponge of FIPS 202, a byte at a time.

use crate::model::memory::{Memory, low_bits};
use crate::spec::core::Core;
use crate::spec::isa::constant;
use crate::spec::row::{Ports, Source};
use crate::spec::staged::{Register, StagedRow};
use crate::spec::units::sponge::{Operation, bytes, digits, rate_and_suffix};
use anyhow::{Result, ensure};
use num_bigint::BigUint;
use num_integer::Integer;
use std::array::from_fn;

const BEYOND: &str = "this row does not give the sponge its operands as it needs them, so the model cannot follow it; try --on rtl";

#[derive(Default)]
pub struct Sponge {
    lanes: [u64; 25],
    /// In bytes. It is 0 until a run's first `start`, and the sponge then takes nothing and gives zeros.
    rate: usize,
    suffix: u8,
    position: usize,
}

impl Sponge {
    pub fn run(&mut self, row: &StagedRow, memory: &mut Memory, core: &Core) -> Result<()> {
        let count = bytes(row) as usize;
        match Operation::of(row) {
            Operation::Start => {
                let [rate, suffix] = rate_and_suffix(row);
                let is_rate = (1..=constant::SPONGE_RATE).contains(&rate.into()) && rate % 8 == 0;
                ensure!(is_rate, BEYOND);
                *self = Sponge { rate: rate.into(), suffix, ..Sponge::default() };
            }
            Operation::Number => self.absorb(&row.ports.e.value.to_le_bytes()[..count]),
            Operation::Finish => self.finish(),
            Operation::Absorb | Operation::AbsorbLong => {
                let mut given =
                    (old_digits(row, memory, core)? >> row.ports.b.length).to_bytes_le();
                given.resize(count, 0);
                self.absorb(&given);
            }
            Operation::Squeeze | Operation::Splice => {
                let Ports { a, b: place, d, .. } = row.ports;
                ensure!(a.value == d.value && u32::from(d.value) < constant::MODULUS_BANK, BEYOND);
                let old = old_digits(row, memory, core)?;
                let taken: Vec<u8> = (0..count).map(|_| self.exchange(0)).collect();
                let (start, end) = (u32::from(place.length), usize::from(place.length) + 8 * count);
                let new = &old >> end << end
                    | BigUint::from_bytes_le(&taken) << start
                    | low_bits(old, start);
                memory.write(d.value + place.value, digits(row, core), &new)?;
            }
        }
        Ok(())
    }

    fn absorb(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| _ = self.exchange(byte));
    }

    fn finish(&mut self) {
        if self.rate > 0 {
            self.add(self.suffix);
            self.position = self.rate - 1;
            self.exchange(0x80);
        }
    }

    /// XORs a byte into the state at the position, and gives the sum.
    fn add(&mut self, byte: u8) -> u8 {
        let (lane, shift) = (&mut self.lanes[self.position / 8], 8 * (self.position % 8));
        *lane ^= u64::from(byte) << shift;
        (*lane >> shift) as u8
    }

    /// The same, and goes on to the next byte.
    fn exchange(&mut self, byte: u8) -> u8 {
        if self.rate == 0 {
            return 0;
        }
        let sum = self.add(byte);
        self.position = (self.position + 1) % self.rate;
        if self.position == 0 {
            permute(&mut self.lanes);
        }
        sum
    }
}

/// The digits that a row's bytes touch, as the row sees them.
fn old_digits(row: &StagedRow, memory: &Memory, core: &Core) -> Result<BigUint> {
    let Ports { a: string, b: place, .. } = row.ports;
    let end = u32::from(place.value) + digits(row, core);
    // The unit counts in the most bits that divide both a byte and a digit.
    let (bit, grain) = (u32::from(place.length), core.digit_bits.gcd(&8));
    let has_place = bit < core.digit_bits && bit % grain == 0 && end <= core.memory_digits;
    ensure!(has_place && row.sources.a != Source::NONE, BEYOND);
    let length = match Operation::of(row) {
        Operation::Absorb => string.length,
        Operation::Squeeze => 0,
        _ => end as u16,
    };
    memory.read(Register { length, ..string }, place.value.into(), digits(row, core))
}

/// Keccak-f[1600]. The lane at x and y has the index x + 5y.
fn permute(lanes: &mut [u64; 25]) {
    let mut feedback = 1u8;
    for _ in 0..24 {
        let parities: [u64; 5] = from_fn(|x| (0..5).fold(0, |sum, y| sum ^ lanes[x + 5 * y]));
        for (index, lane) in lanes.iter_mut().enumerate() {
            *lane ^= parities[(index + 4) % 5] ^ parities[(index + 1) % 5].rotate_left(1);
        }
        let (mut moved, mut x, mut y) = (*lanes, 1, 0);
        for step in 0..24 {
            let turned = lanes[x + 5 * y].rotate_left((step + 1) * (step + 2) / 2);
            (x, y) = (y, (2 * x + 3 * y) % 5);
            moved[x + 5 * y] = turned;
        }
        *lanes = from_fn(|index| {
            let along = |by: usize| moved[index - index % 5 + (index + by) % 5];
            along(0) ^ (!along(1) & along(2))
        });
        for bit in 0..7 {
            lanes[0] ^= u64::from(feedback & 1) << ((1 << bit) - 1);
            feedback = (feedback << 1) ^ ((feedback >> 7) * 0x71);
        }
    }
}
