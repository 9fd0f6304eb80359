//! What one control word computes, as arithmetic on whole numbers.

use super::hash::Hash;
use super::memory::{Memory, Register};
use super::signed_digits;
use crate::spec::core::{Core, Engine};
use crate::spec::isa::{self, Field, constant, control_field as field, instruction_field};
use anyhow::{Result, ensure};
use num_bigint::BigUint;
use num_traits::{One, Zero};
use std::collections::HashMap;

/// A control word with its registers looked up.
pub struct Row {
    pub word: u64,
    pub a: Register,
    pub b: Register,
    pub m: Register,
    pub d: Register,
    pub e: Register,
    pub count: u32,
}

/// What `take` reads of the last linear row.
#[derive(Default)]
pub struct Summary {
    pub low: u16,
    pub bit_length: u16,
    pub flag: bool,
}

pub struct Datapath {
    core: Core,
    pub memory: Memory,
    pub summary: Summary,
    /// The sum unit's own flag.
    sum_flag: bool,
    quotient_constant: BigUint,
    /// -1/M modulo R, by M and the bits of R.
    inverses: HashMap<(BigUint, u32), BigUint>,
}

fn low_bits(number: &BigUint, bits: u32) -> BigUint {
    number & ((BigUint::one() << bits) - 1u32)
}

/// The operand that a port's source names, in the instruction that runs the row.
pub fn operand_of(source: u32, instruction: u32) -> Option<u32> {
    match source {
        field::A_D => Some(instruction_field::D.get(instruction)),
        field::A_A => Some(instruction_field::A.get(instruction)),
        field::A_B => Some(instruction_field::B.get(instruction)),
        _ => source.checked_sub(field::A_REDUCER),
    }
}

impl Row {
    pub fn new(word: u64, core: &Core, look_up: impl Fn(u32) -> Option<Register>) -> Row {
        let [a, b, m, d, e] =
            [field::A, field::B, field::M, field::D, field::E].map(|port| look_up(port.get(word)));
        let (d, e) = (d.unwrap_or_default(), e.unwrap_or_default());
        let (count, shared_length) = match field::REPEAT.get(word) {
            field::REPEAT_E => (e.length.into(), Some(e.length)),
            field::REPEAT_SMALL => (core.digits(constant::SMALL_BITS), None),
            _ => (d.length.into(), None),
        };
        let [a, b] = [a, b].map(|port| {
            port.map(|port| Register { length: shared_length.unwrap_or(port.length), ..port })
                .unwrap_or_default()
        });
        Row { word, a, b, m: m.unwrap_or_default(), d, e, count }
    }

    pub fn is_product(&self) -> bool {
        field::UNIT.get(self.word) == field::UNIT_ENGINE
    }

    pub fn is_hash(&self) -> bool {
        isa::is_hash_row(self.word)
    }

    pub fn is_queued(&self) -> bool {
        field::QUEUED.get(self.word) == 1
    }

    /// Whether it runs on the sum unit.
    pub fn is_sum(&self) -> bool {
        self.is_queued() && !self.is_product()
    }

    pub fn skip(&self) -> i32 {
        if field::SKIP.get(self.word) == 1 { self.e.value.cast_signed().into() } else { 0 }
    }

    /// A product's Montgomery iterations, with its padding.
    pub fn iterations(&self, core: &Core) -> u32 {
        (self.count + core.quotient().extra_digits).saturating_add_signed(-self.skip())
    }
}

impl Datapath {
    pub fn new(core: &Core) -> Datapath {
        let (memory, summary) = (Memory::new(core), Summary::default());
        Datapath {
            core: core.clone(),
            memory,
            summary,
            sum_flag: false,
            quotient_constant: BigUint::ZERO,
            inverses: HashMap::new(),
        }
    }

    /// The steps that the csd engine takes for a row that has not yet run; otherwise 0.
    pub fn steps(&self, row: &Row) -> u64 {
        if self.core.engine != Engine::Csd || !row.is_product() {
            return 0;
        }
        let x = self.memory.read(row.b, 0, row.count).unwrap_or_default();
        signed_digits::steps(&x, row.count * self.core.digit_bits, self.core.longest_shift)
    }

    pub fn run(&mut self, row: &Row) -> Result<()> {
        if let Some(hash) = Hash::of(row.word) {
            return hash.run(row, &mut self.memory, &self.core);
        }
        if row.is_queued() {
            self.check_queued(row)?;
        }
        match field::UNIT.get(row.word) {
            field::UNIT_LINEAR => self.linear(row),
            field::UNIT_ENGINE => self.product(row),
            _ => {
                self.quotient_constant = self.memory.read_modulus(row.m, 1)?;
                Ok(())
            }
        }
    }

    fn check_queued(&self, row: &Row) -> Result<()> {
        let (digits, modulus_digits) = self.core.shared_digits();
        let ends_by = |number: Register, length: u32, end: u32| {
            length == 0 || u32::from(number.value) + length <= end
        };
        let is_shared =
            [row.a, row.b].iter().all(|&port| ends_by(port, port.length.into(), digits))
                && ends_by(row.d, row.count, digits)
                && ends_by(row.m, row.m.length.into(), constant::MODULUS_BANK + modulus_digits);
        ensure!(
            isa::suits_queue(row.word)
                && row.count > 0
                && ends_by(row.d, row.count, constant::MODULUS_BANK)
                && (if row.is_product() { row.skip() <= 0 } else { is_shared }),
            "the queue or the sum unit cannot run this row, so the model cannot follow it; try --on rtl"
        );
        Ok(())
    }

    /// (A ± B ± M) >> shift. The linear unit's adders see one digit more than is written, which the
    /// shift draws on.
    fn linear(&mut self, row: &Row) -> Result<()> {
        let get = |field: Field| field.get(row.word);
        let streamed = row.count + 1;
        let (bits, wide) = (row.count * self.core.digit_bits, streamed * self.core.digit_bits);
        let add = |left: BigUint, right: BigUint, minus: bool, carry: bool| {
            let crossed = left.bit(bits.into()) ^ right.bit(bits.into());
            let right = right + u32::from(carry);
            let total = low_bits(
                &if minus { (BigUint::one() << wide) + left - right } else { left + right },
                wide,
            );
            let overflows = crossed ^ total.bit(bits.into());
            (total, overflows)
        };

        let a = match get(field::A) {
            field::A_LITERAL => low_bits(&row.e.value.into(), wide),
            _ => self.memory.read(row.a, 0, streamed)?,
        };
        let b = self.memory.read(row.b, row.skip(), streamed)?;
        let carry = get(field::CARRY) == 1 && self.summary.flag;
        let (sum, sum_overflows) = add(a, b, get(field::B_SIGN) == field::B_SIGN_MINUS, carry);
        let use_m = match get(field::M_WHEN) {
            field::M_WHEN_ALWAYS => true,
            field::M_WHEN_FLAG if row.is_sum() => self.sum_flag,
            field::M_WHEN_FLAG => self.summary.flag,
            when => when == field::M_WHEN_ODD && sum.bit(0),
        };
        let m = self.memory.read_modulus(row.m, if use_m { streamed } else { 0 })?;
        let (total, total_overflows) =
            add(sum, m, get(field::M_SIGN) == field::M_SIGN_MINUS, false);
        let shift = match get(field::SHIFT) {
            field::SHIFT_E => row.e.length.into(),
            shift => u32::from(shift == field::SHIFT_ONE),
        };
        ensure!(
            shift < self.core.digit_bits,
            "the model cannot shift by a digit or more; try --on rtl"
        );

        let flag = row.count > 0 && sum_overflows != total_overflows;
        if row.is_sum() {
            self.sum_flag = flag;
            return self.memory.write(row.d.value, row.count, &(low_bits(&total, bits) >> shift));
        }
        let result = low_bits(&(total >> shift), bits);
        self.summary = Summary {
            low: result.iter_u32_digits().next().unwrap_or(0) as u16,
            bit_length: result.bits() as u16,
            flag,
        };
        if get(field::WRITE) == 1 {
            self.memory.write(row.d.value, row.count, &result)?;
        }
        Ok(())
    }

    /// (X·Y + Q·M) / R, with the one Q below R that makes the division exact. With no M it rounds down.
    fn product(&mut self, row: &Row) -> Result<()> {
        const BEYOND: &str = "this product is not set up as the engine needs, so the model cannot follow it; try --on rtl";
        let core = &self.core;
        ensure!(
            (1..=core.engine_digits()).contains(&row.count)
                && row.iterations(core) > 0
                && (core.engine == Engine::Serial || row.skip() == 0)
                && row.iterations(core).is_multiple_of(core.stages),
            BEYOND
        );
        let bits = row.count * core.digit_bits;
        // Iterations that are skipped leave the sum at zero, as those for zero digits would.
        let skipped = row.skip().max(0).cast_unsigned() * core.digit_bits;
        let x = self.memory.read(row.b, 0, row.count)? >> skipped << skipped;
        let mut total = self.memory.read(row.a, 0, row.count)? * x;
        let reducer = self.memory.read_modulus(row.m, row.count)?;
        if !reducer.is_zero() {
            let scaling = core.quotient().extra_digits * core.digit_bits;
            let modulus = if scaling == 0 { reducer } else { (reducer << scaling) - 1u32 };
            ensure!(modulus.bit(0), BEYOND);
            let inverse = self
                .inverses
                .entry((modulus.clone(), bits))
                .or_insert_with(|| negated_inverse(&modulus, bits));
            ensure!(
                scaling > 0 || low_bits(inverse, core.digit_bits) == self.quotient_constant,
                BEYOND
            );
            total += low_bits(&(low_bits(&total, bits) * &*inverse), bits) * modulus;
        }
        self.memory.write(row.d.value, row.count, &(total >> bits))
    }

    /// For a row that the model cannot follow: its result must not be what the memory held before.
    pub fn blank_result(&mut self, row: &Row) {
        if row.is_product() {
            self.memory.write(row.d.value, row.count, &BigUint::ZERO).ok();
        }
    }

    pub fn forget_moduli(&mut self) {
        self.inverses.clear();
    }
}

/// -1/odd modulo 2^bits, by Newton's iteration, which doubles the correct bits each time.
fn negated_inverse(odd: &BigUint, bits: u32) -> BigUint {
    (0..=bits.ilog2()).fold(BigUint::one(), |x, _| low_bits(&((odd * &x + 2u32) * &x), bits))
}
