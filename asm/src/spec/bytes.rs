//! Strings of bytes, which the core holds as numbers with a size.

use num_bigint::BigUint;

pub fn to_number(bytes: &[u8], little_endian: bool) -> BigUint {
    if little_endian { BigUint::from_bytes_le(bytes) } else { BigUint::from_bytes_be(bytes) }
}

/// `length` bytes, or more if the number needs them: it is never cut.
pub fn of_number(number: &BigUint, length: usize, little_endian: bool) -> Vec<u8> {
    let mut bytes = number.to_bytes_le();
    bytes.resize(length.max(number.bits().div_ceil(8) as usize), 0);
    if !little_endian {
        bytes.reverse();
    }
    bytes
}
