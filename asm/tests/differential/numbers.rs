//! Operands of the kinds that find faults.

use fastrand::Rng;
use num_bigint::BigUint;
use num_traits::One;

/// Mostly at the edge of a digit or of a bus word, and mostly short, which is quick to simulate.
pub fn length(rng: &mut Rng, digit_bits: u32, most: u32) -> u32 {
    let edge = match rng.u8(..20) {
        0 => most,
        1 => return rng.u32(1..=most),
        2 => 32 * rng.u32(1..=8),
        3..=5 => 32 * rng.u32(1..=2),
        _ => digit_bits * rng.u32(0..=4),
    };
    // A residue has two spare bits, so its edges lie two lower.
    (edge + 1).saturating_sub(rng.u32(0..=4)).clamp(1, most)
}

/// Of exactly this length, and likely to carry a long way.
pub fn number(rng: &mut Rng, bits: u32) -> BigUint {
    let top = BigUint::one() << (bits - 1);
    let mut number = BigUint::ZERO;
    match rng.u8(..6) {
        0 => return (top << 1) - 1u32,
        1 => {}
        2 => return ((&top << 1) - 1u32) ^ (BigUint::one() << rng.u32(..bits)) | top,
        kind => {
            // Long runs of ones and zeros, or plain noise.
            let mut bit = rng.bool();
            for position in 0..bits {
                bit ^= rng.u8(..if kind == 3 { 2 } else { 12 }) == 0;
                number.set_bit(position.into(), bit);
            }
        }
    }
    number | top
}

pub fn small(rng: &mut Rng) -> u16 {
    match rng.u8(..4) {
        0 => rng.u16(..),
        1 => (1u16 << rng.u32(..16)).wrapping_sub(rng.u16(..3)),
        _ => rng.u16(..70),
    }
}
