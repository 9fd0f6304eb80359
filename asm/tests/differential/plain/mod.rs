//! What the library's macros must give, worked out by the textbook in plain big integers.

pub mod curves;
pub mod hashes;
pub mod keccak;
pub mod lms;
pub mod mldsa;
pub mod mlkem;
pub mod polynomials;
pub mod primes;
pub mod signatures;

use num_bigint::BigUint;

pub fn low_bits(number: &BigUint, count: u64) -> BigUint {
    number % (BigUint::from(1u8) << count)
}

/// The low `count` bytes, with the most significant first.
pub fn bytes_of(number: &BigUint, count: usize) -> Vec<u8> {
    let mut bytes = number.to_bytes_le();
    bytes.resize(count, 0);
    bytes.reverse();
    bytes
}

/// Modulo 1, the inverse of everything is 0.
pub fn inverse(value: &BigUint, modulus: &BigUint) -> Option<BigUint> {
    (value % modulus).modinv(modulus).map(|inverse| inverse % modulus)
}
