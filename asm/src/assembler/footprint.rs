//! What a routine touches besides its operands, read off its rows. `docs/constant-time.md` says why
//! this is all that a row can touch.

use crate::spec::core::Core;
use crate::spec::isa::{Field, control_field as field, is_engine_row, is_hash_row, is_linear_row};

/// What a routine's time follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pace {
    /// Only the lengths of numbers, which are public.
    #[default]
    Lengths,
    /// Also the length of a register that a count, a flag, an index or a modulus's value has set.
    Steering,
    /// Anything in the core.
    Unknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Footprint {
    /// It uses the summary of a linear row that ran before it, or leaves that for `take`.
    pub reads_summary: bool,
    /// It uses a quotient constant that it has not loaded.
    pub reads_quotient: bool,
    /// It reads digits or registers that nothing has written for it, or leaves some in its result.
    pub reads_leftovers: bool,
    /// It reads its result through port A or B, which do not reach the modulus memory that `setmod` writes.
    pub reads_back: bool,
    /// It writes digits that are not its result's.
    pub strays: bool,
    pub pace: Pace,
}

fn is_set(field: Field, row: u64) -> bool {
    field.get(row) != 0
}

pub fn loads_quotient(row: u64) -> bool {
    !is_linear_row(row) && !is_engine_row(row) && !is_hash_row(row)
}

fn writes(row: u64) -> bool {
    is_engine_row(row) || is_set(field::WRITE, row)
}

/// Each row, with whether every product before it has begun: it or an earlier row has waited for that.
fn with_waits(rows: &[u64]) -> impl Iterator<Item = (u64, bool)> {
    rows.iter().scan(false, |all_begun, &row| {
        let is_safe =
            *all_begun || [field::WAIT_BEGUN, field::WAIT_DONE].contains(&field::WAIT.get(row));
        *all_begun = is_safe && !is_engine_row(row);
        Some((row, is_safe))
    })
}

/// How a row finds its length, and from which register.
fn extent(row: u64) -> (u32, u32) {
    match field::REPEAT.get(row) {
        field::REPEAT_D => (field::REPEAT_D, field::D.get(row)),
        field::REPEAT_E => (field::REPEAT_E, field::E.get(row)),
        other => (other, field::E_NONE),
    }
}

const RESIDUE_EXTENT: (u32, u32) = (field::REPEAT_E, field::E_SHAPE);

fn streams(row: u64) -> [u32; 2] {
    [field::A.get(row), field::B.get(row)]
}

/// The ways in which a row uses e's value or length as data.
fn uses_of_e(row: u64) -> [bool; 3] {
    [
        field::A.get(row) == field::A_LITERAL,
        is_set(field::SKIP, row) && !is_engine_row(row),
        field::SHIFT.get(row) == field::SHIFT_E,
    ]
}

/// Whether a row that `needs` something comes before any that `gives` it.
fn needed_first(rows: &[u64], needs: impl Fn(u64) -> bool, gives: impl Fn(u64) -> bool) -> bool {
    rows.iter().find(|&&row| needs(row) || gives(row)).is_some_and(|&row| needs(row))
}

impl Footprint {
    /// Of any rows that stay within their operands, as those of `.instruction` must.
    pub fn of(rows: &[u64], core: &Core) -> Footprint {
        let is_direct = core.quotient().extra_digits == 0;
        let uses_flag =
            |row| is_set(field::CARRY, row) || field::M_WHEN.get(row) == field::M_WHEN_FLAG;
        let reduces = |row| is_direct && is_engine_row(row) && is_set(field::M, row);
        let reads_too_soon = |row, has_waited: bool| {
            let reads_residues =
                extent(row) == RESIDUE_EXTENT && streams(row) != [field::A_NONE; 2];
            let reads_ahead = is_linear_row(row) && is_set(field::SKIP, row);
            (reads_residues && !has_waited) || (reads_ahead && !is_set(field::SETTLE, row))
        };
        // Only a direct engine's `setmod` gives this register a number.
        let reads_unset =
            |row| !is_direct && !loads_quotient(row) && field::M.get(row) == field::M_QUOTIENT;
        Footprint {
            reads_summary: needed_first(rows, uses_flag, is_linear_row),
            reads_quotient: needed_first(rows, reduces, loads_quotient),
            reads_leftovers: with_waits(rows)
                .any(|(row, has_waited)| reads_too_soon(row, has_waited) || reads_unset(row)),
            ..Footprint::default()
        }
    }

    /// Of rows that take the place of a built-in routine's, and so get the operands that suit those.
    pub fn of_replacement(rows: &[u64], built_in: &[u64], core: &Core) -> Footprint {
        let (own, built_in) = (Footprint::of(rows, core), BuiltIn(built_in));
        let any = |test: fn(u64) -> bool| rows.iter().copied().any(test);
        let reads_result = |row| streams(row).contains(&field::A_D);
        let stale_result = !built_in.reads_result() && needed_first(rows, reads_result, writes);
        let stale_quotient = rows.iter().any(|&row| loads_quotient(row) && !built_in.has_on_m(row));
        let mut streaming = with_waits(rows).filter(|&(row, _)| !loads_quotient(row));
        Footprint {
            reads_summary: own.reads_summary
                || (built_in.any(is_linear_row) && !any(is_linear_row)),
            reads_leftovers: own.reads_leftovers
                || stale_result
                || stale_quotient
                || (built_in.any(writes) && !any(writes))
                || streaming.any(|(row, has_waited)| !built_in.has_inputs_of(row, has_waited)),
            reads_back: !built_in.is_on_residues()
                && !built_in.reads_result()
                && rows.iter().copied().any(reads_result),
            strays: rows.iter().any(|&row| writes(row) && !built_in.has_result_of(row)),
            pace: rows.iter().map(|&row| built_in.pace_of(row)).max().unwrap_or_default(),
            ..own
        }
    }

    pub fn union(self, other: Footprint) -> Footprint {
        Footprint {
            reads_summary: self.reads_summary || other.reads_summary,
            reads_quotient: self.reads_quotient || other.reads_quotient,
            reads_leftovers: self.reads_leftovers || other.reads_leftovers,
            reads_back: self.reads_back || other.reads_back,
            strays: self.strays || other.strays,
            pace: self.pace.max(other.pace),
        }
    }
}

/// A built-in routine's rows, which show what its callers have made ready.
struct BuiltIn<'a>(&'a [u64]);

impl BuiltIn<'_> {
    fn any(&self, test: impl Fn(u64) -> bool) -> bool {
        self.0.iter().copied().any(test)
    }

    fn is_on_residues(&self) -> bool {
        self.any(|known| extent(known) == RESIDUE_EXTENT)
    }

    fn reads_result(&self) -> bool {
        needed_first(self.0, |row| streams(row).contains(&field::A_D), writes)
    }

    fn has_result_of(&self, row: u64) -> bool {
        field::D.get(row) == field::D_D
            && self.any(|known| writes(known) && extent(known) == extent(row))
    }

    fn has_on_m(&self, row: u64) -> bool {
        let source = field::M.get(row);
        let of_modulus = [field::M_REDUCER, field::M_BOUND, field::M_MODULUS, field::M_QUOTIENT];
        source == field::M_NONE
            || self.any(|known| field::M.get(known) == source)
            || (self.is_on_residues() && of_modulus.contains(&source))
    }

    fn has_number(&self, source: u32) -> bool {
        [field::A_NONE, field::A_LITERAL].contains(&source)
            || self.any(|known| streams(known).contains(&source))
            || (source == field::A_D && self.any(writes))
            || (source == field::A_R_SQUARED && self.is_on_residues())
    }

    /// Whether all that a row reads is there, and has been written by the time that it is read.
    fn has_inputs_of(&self, row: u64, has_waited: bool) -> bool {
        let reads_nothing = streams(row) == [field::A_NONE; 2]
            && !is_set(field::M, row)
            && uses_of_e(row) == [false; 3];
        let uses_e_alike = |known| {
            let mut uses = uses_of_e(row).into_iter().zip(uses_of_e(known));
            uses.all(|(used, ready)| !used || (ready && field::E.get(row) == field::E.get(known)))
        };
        // `measure` and `field` do not wait, as no product is written to an integer.
        let product_is_awaited =
            !is_engine_row(row) || self.is_on_residues() || self.any(is_engine_row);
        let waits = has_waited || with_waits(self.0).all(|(_, waits)| !waits);
        let has_operands = self.any(|known| extent(known) == extent(row) && !loads_quotient(known))
            && streams(row).into_iter().all(|source| self.has_number(source))
            && self.has_on_m(row)
            && self.any(uses_e_alike)
            && waits;
        product_is_awaited && (reads_nothing || has_operands)
    }

    fn pace_of(&self, row: u64) -> Pace {
        let (_, source) = extent(row);
        let pads_alike = |known| is_engine_row(known) && field::E.get(known) == field::E.get(row);
        let pads_by_shape = self.is_on_residues() && field::E.get(row) == field::E_SHAPE;
        // The length of a small register is whatever its last instruction left there.
        let is_operand = |known| {
            let ports = [field::A, field::B, field::M, field::D, field::E];
            field::A.get(known) != field::A_LITERAL
                && ports.iter().any(|port| port.get(known) == source)
        };
        if is_engine_row(row) && !pads_by_shape && !self.any(pads_alike) {
            Pace::Unknown
        } else if source == field::E_NONE || self.any(|known| extent(known).1 == source) {
            Pace::Lengths
        } else if [field::E_D, field::E_A, field::E_B].contains(&source) && self.any(is_operand) {
            Pace::Steering
        } else {
            Pace::Unknown
        }
    }
}
