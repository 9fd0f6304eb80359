//! Counts DSP blocks as yosys cuts products up for them.

use crate::spec::core::Core;
use crate::spec::units::polynomial::{DIGIT_BITS, MODULUS_BITS, WIDE_BITS};
use crate::toolchain::family::MultiplierBlock;

pub fn count(core: &Core, block: &MultiplierBlock) -> u32 {
    let in_blocks = core.digit_multipliers() - core.multipliers_in_logic();
    in_blocks * in_product(core, block)
        + core.quotient_multipliers() * schoolbook(block, [core.digit_bits; 2], core.digit_bits)
        + if core.polynomial_unit { in_polynomial_unit(block) } else { 0 }
}

/// A digit times each digit of a coefficient, and three times a byte by the modulus without its low byte.
fn in_polynomial_unit(block: &MultiplierBlock) -> u32 {
    let whole = |wider, narrower| schoolbook(block, [wider, narrower], wider + narrower);
    whole(DIGIT_BITS, DIGIT_BITS)
        + whole(DIGIT_BITS, WIDE_BITS - DIGIT_BITS)
        + 3 * whole(MODULUS_BITS - u8::BITS, u8::BITS)
}

/// The blocks for one product of two digits.
pub fn in_product(core: &Core, block: &MultiplierBlock) -> u32 {
    karatsuba(block, core.digit_bits, core.halvings())
}

fn karatsuba(block: &MultiplierBlock, bits: u32, halvings: u32) -> u32 {
    let half = bits.div_ceil(2);
    match halvings {
        0 => schoolbook(block, [bits; 2], 2 * bits),
        _ => {
            [half, bits - half, half + 1].map(|it| karatsuba(block, it, halvings - 1)).iter().sum()
        }
    }
}

/// A partial product that lies above `product_bits` takes no block.
fn schoolbook(block: &MultiplierBlock, [wider, narrower]: [u32; 2], product_bits: u32) -> u32 {
    let pieces =
        |bits: u32, last_bits: u32| 1 + bits.saturating_sub(last_bits).div_ceil(block.bits);
    let (rows, columns) = (pieces(wider, block.wider_bits), pieces(narrower, block.bits));
    let places = (0..rows).flat_map(|row| (0..columns).map(move |column| row + column));
    places.filter(|place| place * block.bits < product_bits).count() as u32
}
