//! How large numbers are beside a modulus, by the constants that the image copies into its context.

use super::Doubt;
use super::numbers::{Number, Numbers};
use crate::spec::row::Source;
use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

/// A count of 256ths of the scaled modulus.
pub type Size = i64;
pub const SCALED: Size = 256;

/// A larger number is known only to be within the bound.
const LARGEST_COUNTED: Size = 1 << 28;

/// Stands for a bound that is unknown, or far beyond what is counted.
const DISTANT_BOUND: Size = 1 << 40;

/// What a `setmod` has copied so far. Where the core derives the constants itself, that is nothing.
#[derive(Clone, Default)]
pub struct SetUp {
    /// Of each residue.
    pub digits: Option<u32>,
    parts: BTreeMap<Source, Number>,
    scale: OnceCell<Result<Scale, Doubt>>,
}

#[derive(Clone)]
pub struct Scale {
    pub bound: Size,
    /// The other multiples of the modulus that port M can read, each rounded down and up.
    multiples: BTreeMap<Source, (Size, Size)>,
    known: Option<Known>,
}

#[derive(Clone)]
struct Known {
    scaled: BigUint,
    /// R over the scaled modulus, rounded down.
    headroom: u64,
    /// The sizes of the constants that rows have read, by their addresses.
    constants: RefCell<BTreeMap<u32, Size>>,
}

impl PartialEq for SetUp {
    fn eq(&self, other: &SetUp) -> bool {
        (self.digits, &self.parts) == (other.digits, &other.parts)
    }
}

impl SetUp {
    pub fn with_digits(digits: Option<u32>) -> SetUp {
        SetUp { digits, ..SetUp::default() }
    }

    pub fn with_part(&self, part: Source, constant: Number) -> SetUp {
        let mut parts = self.parts.clone();
        parts.insert(part, constant);
        SetUp { digits: self.digits, parts, scale: OnceCell::new() }
    }

    pub fn scale(&self, numbers: &Numbers) -> Result<&Scale, Doubt> {
        self.scale.get_or_init(|| self.measure(numbers)).as_ref().map_err(|doubt| *doubt)
    }

    fn measure(&self, numbers: &Numbers) -> Result<Scale, Doubt> {
        let core = numbers.words.core;
        let part = |part: Source| {
            let &number = self.parts.get(&part)?;
            Some(numbers.words.constant(number.address, numbers.declared(number).digits))
        };
        let scaled = match core.quotient().extra_digits * core.digit_bits {
            0 => part(Source::MODULUS),
            scaling => {
                part(Source::REDUCER).filter(|it| !it.is_zero()).map(|it| (it << scaling) - 1u32)
            }
        };
        let (Some(digits), Some(scaled), Some(modulus), Some(bound)) =
            (self.digits, scaled, part(Source::MODULUS), part(Source::BOUND))
        else {
            return Ok(Scale::unknown());
        };
        let r = BigUint::from(1u32) << (digits * core.digit_bits);
        let is_multiple = |number: &BigUint| number.is_multiple_of(&modulus);
        let has_room = &scaled << 1 <= bound && &bound << 1 < r;
        if !(modulus.is_odd() && is_multiple(&scaled) && is_multiple(&bound) && has_room) {
            return Err("the constants of its modulus do not suit each other");
        }
        let counted = |number: &BigUint| {
            let (size, rest) = (number * SCALED.unsigned_abs()).div_rem(&scaled);
            let size = size.to_i64().filter(|&size| size < 4 * LARGEST_COUNTED)?;
            Some((size, size + Size::from(!rest.is_zero())))
        };
        let multiple = |&name: &Source| Some((name, counted(&part(name).filter(is_multiple)?)?));
        Ok(Scale {
            bound: counted(&bound).map_or(DISTANT_BOUND, |(size, _)| size),
            multiples: self.parts.keys().filter_map(multiple).collect(),
            known: Some(Known {
                headroom: (r / &scaled).to_u64().unwrap_or(u64::MAX),
                scaled,
                constants: RefCell::default(),
            }),
        })
    }
}

impl Scale {
    fn unknown() -> Scale {
        let multiples = [(Source::MODULUS, (0, DISTANT_BOUND / 2))].into();
        Scale { bound: DISTANT_BOUND, multiples, known: None }
    }

    /// The least and the most that a part may be, if it is a multiple of the modulus.
    pub fn multiple(&self, part: Source) -> Option<(Size, Size)> {
        match part {
            Source::BOUND => Some((self.bound, self.bound)),
            _ => self.multiples.get(&part).copied(),
        }
    }

    /// For a number within the bound. It keeps six bits, so that a loop's sizes soon stop changing.
    pub fn rounded(&self, size: Size) -> Size {
        let grain: Size = 1 << size.max(1).ilog2().saturating_sub(5);
        let size = (size + grain - 1) / grain * grain;
        if self.known.is_none() || size > LARGEST_COUNTED {
            self.bound
        } else {
            size.min(self.bound)
        }
    }

    /// (a·b + q·scaled) / R, where q is below R. The bound is below R/2, and at least twice the scaled modulus.
    pub fn product(&self, a: Size, b: Size) -> Size {
        let share = match &self.known {
            Some(known) if a.max(b) < self.bound => {
                (a * b).unsigned_abs().div_ceil(known.headroom).div_ceil(SCALED.unsigned_abs())
            }
            _ => a.min(b).unsigned_abs().div_ceil(2),
        };
        self.rounded(share.cast_signed() + SCALED)
    }

    /// Of a constant residue, or of the largest in a table of them.
    pub fn of_constant(&self, number: Number, numbers: &Numbers) -> Result<Size, Doubt> {
        let Some(known) = &self.known else { return Ok(self.bound) };
        let mut constants = known.constants.borrow_mut();
        let size = *constants.entry(number.address).or_insert_with(|| {
            let declared = numbers.declared(number);
            let entry =
                |at| numbers.words.constant(number.address + at * declared.digits, declared.digits);
            let largest = (0..declared.entries()).map(entry).max().unwrap_or_default();
            (largest * SCALED.unsigned_abs()).div_ceil(&known.scaled).to_i64().unwrap_or(Size::MAX)
        });
        if size <= SCALED { Ok(size) } else { Err("a constant residue exceeds its modulus") }
    }
}
