//! Random numbers that are the same in every self-test, so that a failure can be repeated.

use num_bigint::BigUint;
use sha2::{Digest, Sha256};

#[derive(Default)]
pub struct Noise(u64);

impl Noise {
    fn block(&mut self) -> [u8; 32] {
        self.0 += 1;
        Sha256::digest(self.0.to_le_bytes()).into()
    }

    pub fn number(&mut self, bits: u32) -> BigUint {
        let bytes: Vec<u8> = (0..bits.div_ceil(256)).flat_map(|_| self.block()).collect();
        BigUint::from_bytes_le(&bytes) % (BigUint::from(1u8) << bits)
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        u32::from_le_bytes(self.block().as_chunks().0[0]) % limit
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }
}
