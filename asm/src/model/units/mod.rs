//! What each unit computes, as arithmetic on whole numbers.

mod hash;
mod linear;
mod mask;
mod polynomial;
mod product;
mod signed_digits;
mod sponge;
mod sum;

use super::memory::Memory;
use crate::spec::core::Core;
use crate::spec::row::Unit;
use crate::spec::staged::StagedRow;
use anyhow::Result;
pub use mask::Masks;

/// The memories, and what the units keep from one row to the next.
pub struct Datapath {
    pub memory: Memory,
    pub summary: linear::Summary,
    linear: linear::Linear,
    pub engine: product::Engine,
    pub generator: mask::Generator,
    pub sponge: sponge::Sponge,
    sum: sum::Sum,
}

impl Datapath {
    pub fn new(core: &Core) -> Datapath {
        Datapath {
            memory: Memory::new(core),
            summary: linear::Summary::default(),
            linear: linear::Linear::default(),
            engine: product::Engine::default(),
            generator: mask::Generator::default(),
            sponge: sponge::Sponge::default(),
            sum: sum::Sum::default(),
        }
    }

    /// The steps that the csd engine takes for a row that has not yet run; otherwise 0.
    pub fn steps(&self, row: &StagedRow, core: &Core) -> u64 {
        if row.is_product() { product::steps(row, &self.memory, core) } else { 0 }
    }

    /// An error says that the model cannot follow the row.
    pub fn run(&mut self, row: &StagedRow, core: &Core) -> Result<()> {
        let memory = &mut self.memory;
        let outcome = sum::check_queued(row, core).and_then(|()| match row.unit {
            Unit::Linear => self.linear.run(row, memory, core).map(|it| self.summary = it),
            Unit::Product => self.engine.multiply(row, memory, core),
            Unit::Quotient => self.engine.load_constant(row, memory),
            Unit::Sum => self.sum.run(row, memory, core),
            Unit::Hash => hash::run(row, memory, core),
            Unit::Mask => self.generator.run(row, memory, core),
            Unit::Sponge => self.sponge.run(row, memory, core),
            Unit::Polynomial => polynomial::run(row, memory, core).map(|it| self.summary = it),
        });
        if outcome.is_err() && row.is_product() {
            product::blank_result(row, memory);
        }
        outcome
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::isa::constant::MODULUS_BANK;
    use crate::spec::isa::control_field as field;
    use crate::spec::row::{Row, Source};
    use crate::spec::staged::Register;

    /// Port A names d, as it does in a row that squeezes, and e holds 1.
    fn is_followed(operation: u64, d: Register, b: Register) -> bool {
        let ports = field::A.put(field::A_D)
            | field::B.put(field::A_B)
            | field::D.put(field::A_D)
            | field::E.put(field::A_A);
        let look_up = |source| match source {
            Source::D => Some(d),
            Source::B => Some(b),
            Source::A => Some(Register { value: 1, length: 0 }),
            _ => None,
        };
        let core = Core::load("hybrid", &[]).unwrap();
        let row = StagedRow::new(Row::decode(operation | ports), &core, look_up);
        Datapath::new(&core).run(&row, &core).is_ok()
    }

    #[test]
    fn the_sponge_s_bytes_begin_only_at_an_even_bit_of_an_18_bit_digit() {
        let squeeze = field::SPONGE.put(field::SPONGE_SQUEEZE);
        let from =
            |length| is_followed(squeeze, Register::default(), Register { value: 0, length });
        assert_eq!([0, 1, 2, 16, 17, 18].map(from), [true, false, true, true, false, false]);
    }

    #[test]
    fn fields_are_packed_only_into_the_digit_memory() {
        let pack = field::POLYNOMIAL.put(field::POLYNOMIAL_PACK) | field::WIDTH.put(1);
        let b = Register { value: 100, length: 0 };
        let at = |value| is_followed(pack, Register { value, length: 0 }, b);
        assert_eq!([0, MODULUS_BANK as u16].map(at), [true, false]);
    }
}
