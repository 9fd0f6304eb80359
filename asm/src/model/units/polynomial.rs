//! The polynomial unit: d = z ± f(x·y) modulo q, for each coefficient.

use super::linear::Summary;
use crate::model::memory::Memory;
use crate::spec::core::Core;
use crate::spec::isa::constant::MODULUS_BANK;
use crate::spec::row::{Port, Ports, Sign, Source};
use crate::spec::staged::StagedRow;
use crate::spec::units::polynomial::{
    COEFFICIENTS, DIGIT_BITS, FOLD_TWIDDLES, MODULUS_BITS, Operation, Operation::*, WIDE_BITS,
    coefficient_digits, constant, fault, ticks,
};
use anyhow::{Result, ensure};

const BEYOND: &str = "this row does not give the polynomial unit its operands as it needs them, so the model cannot follow it; try --on rtl";

/// The unit reads this many bits of the count from which a sample starts.
const COUNT_BITS: u32 = 9;

fn low(number: i64, bits: u32) -> i64 {
    number & ((1 << bits) - 1)
}

/// s / 2^24 modulo q = 256k + 1, in three steps of eight bits.
fn montgomery(s: i64, q: i64) -> i64 {
    let s = (0..3).fold(s, |s, _| (s >> 8) - low(s, 8) * (q >> 8));
    if s < 0 { s + q } else { s }
}

/// The digits and bits of a field, which spans at most three digits.
fn field_pieces(first_bit: u32, width: u32) -> impl Iterator<Item = (usize, u32, u32, u32)> {
    let digits = first_bit / DIGIT_BITS..(first_bit + width).div_ceil(DIGIT_BITS);
    digits.map(move |digit| {
        let from = first_bit.max(digit * DIGIT_BITS);
        let to = (first_bit + width).min((digit + 1) * DIGIT_BITS);
        (digit as usize, from % DIGIT_BITS, from - first_bit, to - from)
    })
}

/// A row, with copies of the digits that it reads. Those of a port that reads nothing are all zeros.
struct Streams<'a> {
    row: &'a StagedRow,
    operation: Operation,
    digits: Ports<Vec<u64>>,
    q: i64,
}

/// What goes into the arithmetic at one tick, and which coefficient comes out.
struct Tick {
    x: i64,
    y: i64,
    z: i64,
    minus: bool,
    to: u32,
}

impl<'a> Streams<'a> {
    fn of(row: &'a StagedRow, memory: &Memory, core: &Core) -> Result<Self> {
        let (operation, q) = (Operation::of(row), constant(row.ports.e));
        let skip = |port: Port| u32::from(row.ports[port].length);
        // Packing reads the bits that it keeps through port A, which has only the digit memory.
        let can_pack = skip(Port::D) < DIGIT_BITS && u32::from(row.ports.d.value) < MODULUS_BANK;
        let fields_fit =
            (!operation.unpacks() || skip(Port::B) < DIGIT_BITS) && (operation != Pack || can_pack);
        ensure!(fault(row).is_none() && fields_fit && q >> MODULUS_BITS == 0, BEYOND);

        let first = u32::from(row.ports.d.value);
        let end = first + row.written(core).unwrap_or(0);
        let mut digits: Ports<Vec<u64>> = Ports::default();
        for span in row.reads(core).spans() {
            let (port, base) = (span.port, span.base(row));
            let is_in_step = match port {
                Port::B => !operation.unpacks() && operation != Pack,
                Port::M => operation == Product,
                _ => true,
            };
            let is_apart = base + span.end <= first || end <= base || first == end;
            ensure!(is_apart || (base == first && is_in_step), BEYOND);
            digits[port] = memory.digits(base, span.end)?.to_vec();
        }
        Ok(Streams { row, operation, digits, q: q.into() })
    }

    fn coefficient_bits(&self) -> u32 {
        if self.row.packing.wide { WIDE_BITS } else { DIGIT_BITS }
    }

    fn bits(&self, port: Port, first_bit: u32, width: u32) -> i64 {
        let piece = |(digit, from, to, bits): (usize, u32, u32, u32)| {
            let digit = self.digits[port].get(digit).copied().unwrap_or(0);
            low(digit.cast_signed() >> from, bits) << to
        };
        field_pieces(first_bit, width).map(piece).sum()
    }

    fn coefficient(&self, port: Port, index: u32) -> i64 {
        self.bits(port, index * coefficient_digits(self.row) * DIGIT_BITS, self.coefficient_bits())
    }

    fn field(&self, index: u32) -> i64 {
        let (skip, width) = (u32::from(self.row.ports.b.length), self.row.packing.width.into());
        let field = self.bits(Port::B, skip + index * width, width);
        match self.operation {
            Binomial => {
                let ones = |half: i64| i64::from(half.count_ones());
                ones(low(field, width / 2)) - ones(field >> (width / 2)) + self.q
            }
            SampleTrimmed => low(field, width - 1),
            _ => field,
        }
    }

    /// Two ticks make the two outputs of a butterfly.
    fn butterfly(&self, t: u32) -> Tick {
        let (distance, is_second) = (1 << self.row.packing.width, t % 2 == 1);
        let (blocks, block) = (COEFFICIENTS / 2 / distance, t / 2 / distance);
        let lower = 2 * distance * block + t / 2 % distance;
        let to = if is_second { lower + distance } else { lower };
        let (a, b) =
            (self.coefficient(Port::A, lower), self.coefficient(Port::B, lower + distance));
        let (x, twiddle, z, minus) = match (self.operation, is_second) {
            (Forward, _) => (b, blocks + block, a, is_second),
            (_, false) => (b + a, 0, 0, false),
            (_, true) => (b - a + self.q, 2 * blocks - 1 - block, 0, false),
        };
        Tick { x, y: self.coefficient(Port::M, twiddle), z, minus, to }
    }

    fn tick(&self, t: u32) -> Tick {
        let (operation, ports) = (self.operation, self.row.ports);
        if operation.is_butterfly() {
            return self.butterfly(t);
        }
        let x = match operation {
            Fold => self.coefficient(Port::B, t ^ 1),
            _ if operation.unpacks() => self.field(t),
            _ => self.coefficient(Port::B, t),
        };
        let y = match operation {
            Product => self.coefficient(Port::M, t),
            Even => self.coefficient(Port::M, t & !1),
            Odd => self.coefficient(Port::M, t | 1),
            Fold => self.coefficient(Port::M, if t % 2 == 1 { 0 } else { FOLD_TWIDDLES + t / 4 }),
            _ => constant(ports.m).into(),
        };
        let z = match operation {
            _ if operation.samples() => 0,
            _ if operation.streams_a() => self.coefficient(Port::A, t),
            _ => constant(ports.a).into(),
        };
        let minus = match operation {
            Fold => t % 4 == 2,
            _ => self.row.b_sign == Sign::Minus && !operation.samples(),
        };
        Tick { x, y, z, minus, to: t }
    }

    /// The result, whether x was at least q, and whether the sum has wrapped.
    fn compute(&self, &Tick { x, y, z, minus, .. }: &Tick) -> (i64, bool, bool) {
        let (x, q) = (low(x, self.coefficient_bits()), self.q);
        let product = match self.row.packing.rounding {
            _ if self.row.sources.m == Source::NONE => x,
            0 => montgomery(x * y, q),
            dropped => low((((2 * x * y) >> dropped) + 1) >> 1, WIDE_BITS),
        };
        let (total, correction) = if minus { (z - product, q) } else { (z + product, -q) };
        let wraps = if minus { total < 0 } else { total >= q };
        let result = if wraps { total + correction } else { total };
        (low(result, self.coefficient_bits()), x >= q, wraps)
    }

    /// Puts the result with this index into the digits at d.
    fn put(&self, digits: &mut [u64], index: u32, result: i64) {
        let (skip, width) = match self.operation {
            Pack => (self.row.ports.d.length.into(), self.row.packing.width.into()),
            _ => (0, coefficient_digits(self.row) * DIGIT_BITS),
        };
        for (digit, to, from, bits) in field_pieces(skip + index * width, width) {
            let place = (low(-1, bits) << to).cast_unsigned();
            digits[digit] = digits[digit] & !place | (result >> from << to).cast_unsigned() & place;
        }
    }
}

pub fn run(row: &StagedRow, memory: &mut Memory, core: &Core) -> Result<Summary> {
    let streams = Streams::of(row, memory, core)?;
    let operation = streams.operation;
    let written = match row.written(core) {
        Some(digits) => memory.digits_mut(row.ports.d.value.into(), digits)?,
        None => &mut [],
    };
    let mut summary = Summary::default();
    if operation.samples() {
        summary.low = row.ports.a.value % (1 << COUNT_BITS);
    }
    for t in 0..ticks(row) {
        let tick = streams.tick(t);
        let (result, is_large, wraps) = streams.compute(&tick);
        summary.flag |= match operation {
            Norm => is_large && !wraps,
            Unpack | UnpackOffset | Sample | SampleTrimmed => is_large,
            _ => wraps,
        };
        match operation {
            Norm => {}
            Sample | SampleTrimmed if is_large || u32::from(summary.low) >= COEFFICIENTS => {}
            Sample | SampleTrimmed => {
                streams.put(written, summary.low.into(), result);
                summary.low += 1;
            }
            _ => streams.put(written, tick.to, result),
        }
    }
    Ok(summary)
}
