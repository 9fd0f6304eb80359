//! How many steps the csd engine takes for its operand X.

use num_bigint::BigUint;

/// A step ends at the next canonical signed digit that is not zero, or after `longest_shift` bits.
pub fn steps(x: &BigUint, bits: u32, longest_shift: u32) -> u64 {
    // The digits are the bits of 3X less those of X, one place too high.
    let nonzero = (x * 3u32) ^ x;
    let end = u64::from(bits) + 1;
    let (mut steps, mut shift) = (0, 0);
    for place in 1..=end {
        shift += 1;
        if nonzero.bit(place) || shift == longest_shift || place == end {
            (steps, shift) = (steps + 1, 0);
        }
    }
    steps
}
