//! Byte strings of every sort, and the instructions that take them at any length.

use super::chain::{Chain, Kind, Number, emit};
use crate::plain::hashes::{self, Sha};
use crate::plain::{bytes_of, low_bits};
use crate::sample::Input;
use num_bigint::BigUint;

const MOST_CONSTANT_BYTES: usize = 2048;

/// A string as an operand, and its bytes.
pub type Bytes = (Number, Vec<u8>);

#[derive(Clone, Copy, PartialEq)]
pub enum ByteOrder {
    Big,
    Little,
}

impl ByteOrder {
    /// What follows `bytes=` in a declaration.
    pub fn option(self) -> &'static str {
        if self == ByteOrder::Little { ", endian=little" } else { "" }
    }

    fn number(self, bytes: &[u8]) -> BigUint {
        match self {
            ByteOrder::Big => BigUint::from_bytes_be(bytes),
            ByteOrder::Little => BigUint::from_bytes_le(bytes),
        }
    }

    pub fn bytes(self, number: &BigUint, count: usize) -> Vec<u8> {
        let bytes = bytes_of(number, count);
        if self == ByteOrder::Little { bytes.into_iter().rev().collect() } else { bytes }
    }
}

impl Chain<'_> {
    /// The library turns bytes around with the hash unit.
    fn byte_order(&mut self) -> ByteOrder {
        if self.can_hash(Sha(256)) && self.one_in(4) { ByteOrder::Little } else { ByteOrder::Big }
    }

    fn constant_string(&mut self, bytes: &[u8]) -> Number {
        let (value, (head, tail)) =
            (BigUint::from_bytes_be(bytes), bytes.split_at(self.rng.usize(..=bytes.len())));
        let mut text = match self.rng.u8(..3) {
            _ if bytes.iter().all(u8::is_ascii_alphanumeric) => {
                format!("\"{}\"", bytes.escape_ascii())
            }
            0 => format!("bytes({value:#x}, {})", bytes.len()),
            1 => format!("join(hex(\"{}\"), hex(\"{}\"))", hex::encode(head), hex::encode(tail)),
            _ => format!("hex(\"{}\")", hex::encode(bytes)),
        };
        if self.rng.bool() {
            text = self.declare('K', &format!(".const @ = {text}"));
        }
        Number { text, value, is_constant: true }
    }

    /// An input, a constant, or a variable that is copied from one of those.
    pub fn string_in_order(&mut self, bytes: &[u8], order: ByteOrder) -> Option<Number> {
        let (value, room) = (order.number(bytes), bytes.len().max(1) + self.pick([0, 0, 1, 200])?);
        let options = format!("bytes={room}{}", order.option());
        let may_be_constant = order == ByteOrder::Big && bytes.len() <= MOST_CONSTANT_BYTES;
        let source = if may_be_constant && self.one_in(3) {
            self.constant_string(bytes)
        } else {
            self.has_spare_input().then_some(())?;
            let marks = self.input_marks();
            self.inputs.push(Input::String { bytes: bytes.into(), value: value.clone() });
            Number {
                text: self.declare('b', &format!(".input {marks}@, {options}")),
                value,
                is_constant: false,
            }
        };
        if !self.one_in(4) {
            return Some(source);
        }
        let text = self.declare('b', &format!(".integer @, {options}, like={source}"));
        emit!(self, "mov {text}, {source}");
        Some(Number { text, is_constant: false, ..source })
    }

    pub fn given_string(&mut self, bytes: &[u8]) -> Option<Bytes> {
        let order = self.byte_order();
        Some((self.string_in_order(bytes, order)?, bytes.into()))
    }

    /// Often with leading zeros, and of a length at which a hash's padding takes another block.
    fn random_bytes(&mut self) -> Option<Vec<u8>> {
        let length = match self.rng.u8(..4) {
            0 => self.rng.usize(..300),
            1 => self.pick([56, 64, 112, 128])? + 1 - self.rng.usize(..3),
            _ => self.rng.usize(..20),
        };
        if self.one_in(6) {
            return Some((0..length).map(|_| self.rng.alphanumeric() as u8).collect());
        }
        let zeros = self.pick([0, 0, 1, 5])?;
        Some((0..length).map(|at| if at < zeros { 0 } else { self.rng.u8(..) }).collect())
    }

    /// Mostly an earlier result.
    pub fn string(&mut self) -> Option<Bytes> {
        if let Some(held) = self.recent(|held| matches!(held.kind, Kind::String { .. }))
            && let Kind::String { bytes, order } = held.kind
        {
            let bytes = order.bytes(&held.number.value, bytes);
            return Some((held.number, bytes));
        }
        let bytes = self.random_bytes()?;
        if self.one_in(10) {
            let (sha, message) =
                (self.pick([256, 384, 512].map(Sha))?, self.constant_string(&bytes));
            let digest = sha.digest(&bytes);
            return Some((
                Number {
                    text: format!("{sha}({message})"),
                    value: BigUint::from_bytes_be(&digest),
                    ..message
                },
                digest,
            ));
        }
        self.given_string(&bytes)
    }

    pub fn string_result_in_order(
        &mut self,
        bytes: &[u8],
        order: ByteOrder,
        sources: &[&Number],
    ) -> Number {
        let (kind, value) = (Kind::String { bytes: bytes.len(), order }, order.number(bytes));
        if let Some(source) = self.shared(sources, |other| *other == kind) {
            return self.write(&source.number.text, kind, value);
        }
        if self.has_spare_output() && self.one_in(3) {
            return self.output(kind, value);
        }
        let name =
            self.declare('b', &format!(".integer @, bytes={}{}", bytes.len(), order.option()));
        self.write(&name, kind, value)
    }

    /// A string for a result of the next line.
    pub fn string_result(&mut self, bytes: &[u8], sources: &[&Number]) -> Number {
        let order = self.byte_order();
        self.string_result_in_order(bytes, order, sources)
    }

    /// The same, or an integer.
    pub fn bytes_result(&mut self, bytes: &[u8], sources: &[&Number]) -> Number {
        let bits = 8 * bytes.len() as u64;
        if bits > self.max_bits() || self.rng.bool() {
            return self.string_result(bytes, sources);
        }
        self.result_of(bits, BigUint::from_bytes_be(bytes), sources)
    }
}

pub fn fields(chain: &mut Chain) -> Option<()> {
    let (string, bytes) = chain.string().filter(|(string, _)| !string.is_constant)?;
    let (place, count) =
        (chain.rng.u64(..8 * bytes.len() as u64 + 40), chain.rng.u64(1..=chain.max_bits()));
    let at = chain.small(place);
    if chain.rng.bool() {
        let d = chain.result_of(count, low_bits(&(&string.value >> place), count), &[]);
        let count = chain.small(count);
        emit!(chain, "extract {d}, {string}, {at}, {count}");
    } else {
        let d = chain.result_of(count, low_bits(&(&string.value << count >> place), count), &[]);
        emit!(chain, "slice {d}, {string}, {at}, {count}");
    }
    Some(())
}

pub fn copy_bytes(chain: &mut Chain) -> Option<()> {
    chain.include("strings");
    let (string, bytes) = chain.string().filter(|(_, bytes)| !bytes.is_empty())?;
    let d = chain.string_result(&bytes, &[&string]);
    emit!(chain, "copy_bytes {d}, {string}");
    Some(())
}

pub fn leading_bits(chain: &mut Chain) -> Option<()> {
    chain.include("strings");
    let ((string, bytes), count) = (chain.string()?, chain.rng.u64(1..=chain.max_bits()));
    let d = chain.result_of(count, hashes::leading_bits(&bytes, count), &[]);
    emit!(chain, "leading_bits {d}, {string}, {count}");
    Some(())
}

/// The second string often differs in one bit, or only by a leading zero.
pub fn compare(chain: &mut Chain) -> Option<()> {
    let (first, order) = (chain.random_bytes()?, chain.byte_order());
    let mut second = first.clone();
    match chain.rng.u8(..3) {
        0 => second.insert(0, 0),
        1 => *chain.rng.choice(&mut second)? ^= 1 << chain.rng.u8(..8),
        _ => {}
    }
    let (a, b) = (chain.string_in_order(&first, order)?, chain.string_in_order(&second, order)?);
    let same = chain.flag(first == second);
    emit!(chain, "eq {same}, {a}, {b}");
    Some(())
}

/// Builds a string from its end: first of an integer, and then of strings, which may overlap.
pub fn deposit(chain: &mut Chain) -> Option<()> {
    let mut bytes = vec![0; chain.random_bytes()?.len() + 1];
    let length = bytes.len() as u64;
    let integer = chain.integer((8 * length).min(chain.max_bits()));
    let position = chain.rng.u64(..=8 * length - integer.value.bits());
    bytes = bytes_of(&(&integer.value << position), bytes.len());
    let mut pieces = vec![(integer, position)];
    for _ in 0..chain.rng.u8(..3) {
        let mut piece = chain.random_bytes()?;
        piece.truncate(bytes.len());
        let start = chain.rng.usize(..=bytes.len() - piece.len());
        bytes[start..][..piece.len()].copy_from_slice(&piece);
        pieces.push((
            chain.string_in_order(&piece, ByteOrder::Big)?,
            8 * (length - (start + piece.len()) as u64),
        ));
    }
    let d = chain.string_result_in_order(&bytes, ByteOrder::Big, &[]);
    emit!(chain, "clear {d}");
    for (piece, position) in pieces {
        let position = chain.small(position);
        emit!(chain, "deposit {d}, {piece}, {position}");
    }
    Some(())
}
