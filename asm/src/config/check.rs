//! Which values and combinations of a core's keys can be built.

use super::{Core, Engine, MULTIPLIER_BITS, Multiplier, QuotientKind};
use crate::isa;

pub struct Problem {
    /// The keys that could be changed to mend it, the likeliest first.
    pub keys: Vec<&'static str>,
    pub message: String,
}

impl Core {
    pub fn check(&self) -> Result<(), Problem> {
        self.check_ranges()?;
        self.check_combinations()
    }

    fn check_ranges(&self) -> Result<(), Problem> {
        let most_digits = 1 << isa::operand_field::POINTER.bits;
        let limits = [
            ("digit_bits", self.digit_bits, 4, 64),
            ("stages", self.stages, 1, 255),
            ("delay", self.delay, 0, 1),
            ("share", self.share, 1, 4),
            ("longest_shift", self.longest_shift, 1, 8),
            ("max_bits", self.max_bits, 8, 4096),
            ("read_ports", self.read_ports, 1, 2),
            ("memory_digits", self.memory_digits, 64, most_digits),
            ("modulus_digits", self.modulus_digits, 16, most_digits),
            ("program_words", self.program_words, 64, 32768),
        ];
        limits.into_iter().try_for_each(|(key, value, least, most)| {
            let message = format!("{key} = {value}, but it must be from {least} to {most}");
            let inside = (least..=most).contains(&value);
            inside.then_some(()).ok_or(Problem { keys: vec![key], message })
        })
    }

    fn check_combinations(&self) -> Result<(), Problem> {
        let ring = self.engine == Engine::Serial;
        let karatsuba = self.multiplier == Multiplier::Karatsuba;
        let usual = Core::default();
        let faults: [(bool, &[&str], &str); 10] = [
            (
                !ring && self.stages > 1,
                &["stages", "engine"],
                "only the serial engine has stages; leave `stages` at 1",
            ),
            (
                !ring && self.quotient != QuotientKind::Direct,
                &["quotient", "engine"],
                "only the serial engine has a pipelined quotient",
            ),
            (
                !ring && karatsuba,
                &["multiplier", "engine"],
                "only the serial engine has Karatsuba multipliers",
            ),
            (
                self.read_ports == 1 && (!ring || self.stages > 1),
                &["read_ports", "stages", "engine"],
                "read_ports = 1 can feed only one stage of the serial engine",
            ),
            (
                karatsuba && self.quotient() != isa::DELAY0,
                &["multiplier", "quotient", "delay"],
                "Karatsuba's extra cycles need quotient = \"pipelined\" and delay = 0",
            ),
            (
                karatsuba && self.digit_bits <= MULTIPLIER_BITS,
                &["multiplier", "digit_bits"],
                "Karatsuba's method is for digits too wide for one multiplier, over 18 bits",
            ),
            (
                self.engine != Engine::Systolic && self.share != usual.share,
                &["share", "engine"],
                "only the systolic engine shares multipliers",
            ),
            (
                self.engine != Engine::Csd && self.longest_shift != usual.longest_shift,
                &["longest_shift", "engine"],
                "only the csd engine has a longest shift",
            ),
            (
                self.engine == Engine::Csd && self.longest_shift > self.digit_bits,
                &["longest_shift", "digit_bits"],
                "a shift cannot be longer than a digit",
            ),
            (
                !ring && self.engine_digits() < 3,
                &["max_bits", "digit_bits"],
                "this engine needs max_bits to span at least two digits",
            ),
        ];
        match faults.into_iter().find(|(holds, ..)| *holds) {
            Some((_, keys, message)) => Err(Problem { keys: keys.into(), message: message.into() }),
            None => Ok(()),
        }
    }
}
