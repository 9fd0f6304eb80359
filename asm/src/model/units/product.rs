//! The engine: Montgomery products.

use super::signed_digits;
use crate::model::memory::{Memory, low_bits};
use crate::spec::core::{self, Core};
use crate::spec::row::Ports;
use crate::spec::staged::StagedRow;
use crate::spec::units::product::iterations;
use anyhow::{Result, ensure};
use num_bigint::BigUint;
use num_traits::{One, Zero};
use std::collections::HashMap;

const BEYOND: &str =
    "this product is not set up as the engine needs, so the model cannot follow it; try --on rtl";

#[derive(Default)]
pub struct Engine {
    quotient_constant: BigUint,
    /// -1/M modulo R, by M and the bits of R.
    inverses: HashMap<(BigUint, u32), BigUint>,
}

impl Engine {
    pub fn load_constant(&mut self, row: &StagedRow, memory: &Memory) -> Result<()> {
        self.quotient_constant = memory.read_modulus(row.ports.m, 1)?;
        Ok(())
    }

    /// (X·Y + Q·M) / R, with the one Q below R that makes the division exact. With no M it rounds down.
    pub fn multiply(&mut self, row: &StagedRow, memory: &mut Memory, core: &Core) -> Result<()> {
        let (Ports { a, b, m, d, .. }, iterations) = (row.ports, iterations(row, core));
        ensure!(
            (1..=core.engine_digits()).contains(&row.count)
                && iterations > 0
                && (core.engine == core::Engine::Serial || row.b_start() == 0)
                && iterations.is_multiple_of(core.stages),
            BEYOND
        );
        let bits = row.count * core.digit_bits;
        // Iterations that are skipped leave the sum at zero, as those for zero digits would.
        let skipped = row.b_start().max(0).cast_unsigned() * core.digit_bits;
        let x = memory.read(b, 0, row.count)? >> skipped << skipped;
        let mut total = memory.read(a, 0, row.count)? * x;
        let reducer = memory.read_modulus(m, row.count)?;
        if !reducer.is_zero() {
            let scaling = core.quotient().extra_digits * core.digit_bits;
            let modulus = if scaling == 0 { reducer } else { (reducer << scaling) - 1u32 };
            ensure!(modulus.bit(0), BEYOND);
            let inverse = self
                .inverses
                .entry((modulus.clone(), bits))
                .or_insert_with(|| negated_inverse(&modulus, bits));
            ensure!(
                scaling > 0 || low_bits(inverse.clone(), core.digit_bits) == self.quotient_constant,
                BEYOND
            );
            total += low_bits(low_bits(total.clone(), bits) * &*inverse, bits) * modulus;
        }
        memory.write(d.value, row.count, &(total >> bits))
    }

    pub fn forget_moduli(&mut self) {
        self.inverses.clear();
    }
}

/// The steps that the csd engine takes for a product that has not yet run. Other engines have none.
pub fn steps(row: &StagedRow, memory: &Memory, core: &Core) -> u64 {
    if core.engine != core::Engine::Csd {
        return 0;
    }
    let x = memory.read(row.ports.b, 0, row.count).unwrap_or_default();
    signed_digits::steps(&x, row.count * core.digit_bits, core.longest_shift)
}

/// For a product that the model cannot follow: its result must not be what the memory held before.
pub fn blank_result(row: &StagedRow, memory: &mut Memory) {
    memory.write(row.ports.d.value, row.count, &BigUint::ZERO).ok();
}

/// -1/odd modulo 2^bits, by Newton's iteration, which doubles the correct bits each time.
fn negated_inverse(odd: &BigUint, bits: u32) -> BigUint {
    (0..=bits.ilog2()).fold(BigUint::one(), |x, _| low_bits((odd * &x + 2u32) * &x, bits))
}
