//! How large each residue can be, by the arithmetic of the rows that write it.

use super::Doubt;
use super::numbers::{Number, Numbers};
use super::pointers::Choice;
use super::scale::{SCALED, Scale, Size};
use crate::spec::isa::constant;
use crate::spec::row::{Row, Shift, Sign, Source, When};
use std::rc::Rc;

const OUTGROWS: Doubt = "its result may outgrow the bound of its modulus";
const NEGATIVE: Doubt = "its result may be negative";
const UNFOLLOWED: Doubt = "one of its rows may change what a residue stands for";

/// `enter` ends by adding two products with R², which is below the modulus. The other factor of one is below R,
/// and that of the other is within the bound.
pub const ENTERED: Size = 2 * SCALED + 3 * SCALED / 2;

const WITHIN_BOUND: u32 = u32::MAX;

/// By machine register: the most that its residue, or any entry of its table, can be.
#[derive(Clone)]
pub struct Sizes(Rc<[u32; constant::REGISTERS as usize]>);

impl Sizes {
    pub fn unknown() -> Sizes {
        Sizes(Rc::new([WITHIN_BOUND; _]))
    }

    fn set(&mut self, register: u32, size: u32) {
        if self.0[register as usize] != size {
            Rc::make_mut(&mut self.0)[register as usize] = size;
        }
    }

    fn raise(&mut self, register: u32, size: u32) {
        self.set(register, size.max(self.0[register as usize]));
    }

    pub fn read(&self, choice: &Choice, scale: &Scale, numbers: &Numbers) -> Result<Size, Doubt> {
        let size = |&number: &Number| match self.0[number.register as usize] {
            _ if numbers.declared(number).is_constant() => scale.of_constant(number, numbers),
            WITHIN_BOUND => Ok(scale.bound),
            size => Ok(scale.rounded(size.into())),
        };
        let least = if choice.is_empty() { scale.bound } else { 0 };
        choice.iter().map(size).try_fold(least, |largest, size| Ok(largest.max(size?)))
    }

    /// Unless it `replaces` the register's only number, the old size may stand too.
    pub fn write(&mut self, register: u32, size: Size, replaces: bool, scale: &Scale) {
        let size = if size < scale.bound { size as u32 } else { WITHIN_BOUND };
        if replaces { self.set(register, size) } else { self.raise(register, size) }
    }

    pub fn empty_table(&mut self, register: u32) {
        self.set(register, 0);
    }

    /// `to` may now point at the number of `from`.
    pub fn rename(&mut self, from: Number, to: Number) {
        self.raise(to.register, self.0[from.register as usize]);
    }

    /// Says whether that changed anything.
    pub fn merge(&mut self, other: &Sizes) -> bool {
        let grows = !Rc::ptr_eq(&self.0, &other.0)
            && self.0.iter().zip(other.0.iter()).any(|(own, other)| own < other);
        if grows {
            (0..).zip(other.0.iter()).for_each(|(register, &size)| self.raise(register, size));
        }
        grows
    }
}

/// d + the bound, if the row before has borrowed.
fn is_correction(row: &Row) -> bool {
    row.is_linear()
        && (row.sources.a, row.sources.b, row.sources.m) == (Source::D, Source::NONE, Source::BOUND)
        && (row.m_sign, row.m_when) == (Sign::Plus, When::Flag)
        && (row.carry, row.shift, row.write) == (false, Shift::None, true)
}

/// The least and the most that A ± B ± M can be.
fn range(row: &Row, [a, b]: [Size; 2], scale: &Scale) -> Result<(Size, Size), Doubt> {
    let (least_m, most_m) = match (row.sources.m, row.m_when) {
        (Source::NONE, _) => (0, 0),
        (part, When::Always) => scale.multiple(part).ok_or(UNFOLLOWED)?,
        (part, _) => (0, scale.multiple(part).ok_or(UNFOLLOWED)?.1),
    };
    let signed = |sign: Sign, least: Size, most: Size| match sign {
        Sign::Plus => (least, most),
        Sign::Minus => (-most, -least),
    };
    let (b, m) = (signed(row.b_sign, 0, b), signed(row.m_sign, least_m, most_m));
    Ok((b.0 + m.0, a + b.1 + m.1))
}

/// The size of what a routine's rows on residues make of the numbers on the first one's ports A and B.
pub fn result(rows: &[Row], ports: [Size; 2], scale: &Scale) -> Result<Size, Doubt> {
    let (row, is_corrected) = match rows {
        [row] => (row, false),
        [row, second] if is_correction(second) => (row, true),
        _ => return Err(UNFOLLOWED),
    };
    if row.is_product() {
        let reduces = row.sources.m == Source::REDUCER && !is_corrected;
        return if reduces { Ok(scale.product(ports[0], ports[1])) } else { Err(UNFOLLOWED) };
    }
    let (least, most) = range(row, ports, scale)?;
    let (least, most) = match (row.shift, row.carry, is_corrected) {
        (Shift::None, false, false) => (least, most),
        (Shift::None, false, true) => (least + scale.bound, most.max(scale.bound)),
        (Shift::One, false, false) => (least, (most + 1) / 2),
        _ => return Err(UNFOLLOWED),
    };
    match (least >= 0, most <= scale.bound) {
        (false, _) => Err(NEGATIVE),
        (_, false) => Err(OUTGROWS),
        _ => Ok(scale.rounded(most)),
    }
}
