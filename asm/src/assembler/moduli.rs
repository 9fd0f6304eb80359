//! What `setmod` derives from a modulus, worked out here for one that is a constant.

use crate::spec::core::Core;
use num_bigint::BigUint;
use num_traits::One;

/// The margins that a difference may add to stay positive, as powers of two times the scaled modulus.
/// The second serves to subtract what the first has made.
const MARGIN_SHIFTS: [u32; 2] = [3, 5];

#[derive(Debug, PartialEq)]
pub struct KnownModulus {
    pub value: BigUint,
    /// Of each residue.
    pub digits: u32,
    /// The multiple of the modulus by which the engine reduces.
    pub scaled: BigUint,
    /// Orup's 2^-(scaling) modulo the modulus, or the direct engine's -1/modulus modulo the radix.
    pub engine_constant: BigUint,
    pub r_squared: BigUint,
    /// The bound is the scaled modulus shifted up by this much.
    pub spare_bits: u32,
    /// Those of `MARGIN_SHIFTS` that lie below the bound and have a register to point at them.
    pub margin_shifts: Vec<u32>,
}

impl KnownModulus {
    /// None for an even one.
    pub fn of(value: &BigUint, core: &Core) -> Option<KnownModulus> {
        let (digits, extra) =
            (core.residue_digits(value.bits() as u32), core.quotient().extra_digits);
        let radix = BigUint::one() << (core.digit_bits * extra.max(1));
        let factor = &radix - value.modinv(&radix)?;
        let (scaled, engine_constant) = match extra {
            0 => (value.clone(), factor),
            _ => (value * &factor, (value * &factor + 1u32) / radix),
        };
        let r_bits = digits * core.digit_bits;
        let spare_bits = r_bits - 1 - scaled.bits() as u32;
        // A direct engine needs the second margin's register for its constant.
        let margins = MARGIN_SHIFTS.into_iter().take(if extra == 0 { 1 } else { 2 });
        Some(KnownModulus {
            value: value.clone(),
            digits,
            scaled,
            engine_constant,
            r_squared: (BigUint::one() << (2 * r_bits)) % value,
            spare_bits,
            margin_shifts: margins.filter(|&shift| shift < spare_bits).collect(),
        })
    }
}
