//! What a routine touches besides its operands, read off its rows. `analysis/mod.rs` says why
//! this is all that a row can touch.

use crate::spec::core::Core;
use crate::spec::row::{Repeat, Row, Shift, Source, Unit};
use crate::spec::units::Lane;

/// What a routine's time follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pace {
    /// Only the lengths of numbers, which are public.
    #[default]
    Lengths,
    /// Also the length of a register that a count, a flag, an index or the result of a row has set.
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

pub fn loads_quotient(row: &Row) -> bool {
    row.unit == Unit::Quotient
}

/// Each row, with whether every product before it has begun: it or an earlier row has waited for that.
fn with_waits(rows: &[Row]) -> impl Iterator<Item = (&Row, bool)> {
    rows.iter().scan(false, |all_begun, row| {
        let is_safe = *all_begun || row.waits.follows_products();
        *all_begun = is_safe && !row.is_product();
        Some((row, is_safe))
    })
}

/// How a row finds its length, and from which register.
fn extent(row: &Row) -> (Repeat, Source) {
    let source = match row.repeat {
        Repeat::D => row.sources.d,
        Repeat::E => row.sources.e,
        Repeat::Small => Source::NONE,
    };
    (row.repeat, source)
}

fn streams(row: &Row) -> [Source; 2] {
    [row.sources.a, row.sources.b]
}

fn reads_result(row: &Row) -> bool {
    streams(row).contains(&Source::D)
}

/// The ways in which a row uses e's value or length as data.
fn uses_of_e(row: &Row) -> [bool; 3] {
    [row.sources.a == Source::LITERAL, row.skip && !row.is_product(), row.shift == Shift::E]
}

/// Whether a row that `needs` something comes before any that `gives` it.
fn needed_first(rows: &[Row], needs: impl Fn(&Row) -> bool, gives: impl Fn(&Row) -> bool) -> bool {
    rows.iter().find(|row| needs(row) || gives(row)).is_some_and(needs)
}

impl Footprint {
    /// The headings that run a built-in routine cannot name what a unit of its own has kept for it, so
    /// that counts among the leftovers. Only the headings for masks and the sponge say what they use.
    pub fn of_built_in(rows: &[Row], core: &Core) -> Footprint {
        let uses_kept = |row: &Row| {
            row.lane() == Lane::Alone
                && row
                    .kept(core)
                    .uses
                    .is_some_and(|unit| !matches!(unit, Unit::Mask | Unit::Sponge))
        };
        Footprint { reads_leftovers: rows.iter().any(uses_kept), ..Footprint::default() }
    }

    /// Of any rows that stay within their operands, as those of `.instruction` must.
    pub fn of(rows: &[Row], core: &Core) -> Footprint {
        let is_direct = core.quotient().extra_digits == 0;
        let reduces = |row: &Row| row.kept(core).uses == Some(Unit::Quotient);
        let reads_too_soon = |row: &Row, has_waited: bool| {
            let reads_residues = row.is_on_residues() && streams(row) != [Source::NONE; 2];
            let reads_ahead = row.is_linear() && row.skip;
            (reads_residues && !has_waited) || (reads_ahead && !row.waits.settle)
        };
        // Only a direct engine's `setmod` gives this register a number.
        let reads_unset =
            |row: &Row| !is_direct && !loads_quotient(row) && row.sources.m == Source::QUOTIENT;
        Footprint {
            reads_summary: needed_first(rows, Row::uses_flag, Row::is_linear),
            reads_quotient: needed_first(rows, reduces, loads_quotient),
            reads_leftovers: with_waits(rows)
                .any(|(row, has_waited)| reads_too_soon(row, has_waited) || reads_unset(row)),
            ..Footprint::default()
        }
    }

    /// Of rows that take the place of a built-in routine's, and so get the operands that suit those.
    pub fn of_replacement(rows: &[Row], built_in: &[Row], core: &Core) -> Footprint {
        let (own, built_in) = (Footprint::of(rows, core), BuiltIn(built_in));
        let any = |test: fn(&Row) -> bool| rows.iter().any(test);
        let stale_result =
            !built_in.reads_result() && needed_first(rows, reads_result, Row::writes);
        let stale_quotient = rows.iter().any(|row| loads_quotient(row) && !built_in.has_on_m(row));
        let mut streaming = with_waits(rows).filter(|(row, _)| !loads_quotient(row));
        Footprint {
            reads_summary: own.reads_summary
                || (built_in.any(Row::is_linear) && !any(Row::is_linear)),
            reads_leftovers: own.reads_leftovers
                || stale_result
                || stale_quotient
                || (built_in.any(Row::writes) && !any(Row::writes))
                || streaming.any(|(row, has_waited)| !built_in.has_inputs_of(row, has_waited)),
            reads_back: !built_in.is_on_residues() && !built_in.reads_result() && any(reads_result),
            strays: rows.iter().any(|row| row.writes() && !built_in.has_result_of(row)),
            pace: rows.iter().map(|row| built_in.pace_of(row)).max().unwrap_or_default(),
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
struct BuiltIn<'a>(&'a [Row]);

impl BuiltIn<'_> {
    fn any(&self, test: impl Fn(&Row) -> bool) -> bool {
        self.0.iter().any(test)
    }

    fn is_on_residues(&self) -> bool {
        self.any(Row::is_on_residues)
    }

    fn reads_result(&self) -> bool {
        needed_first(self.0, reads_result, Row::writes)
    }

    fn has_result_of(&self, row: &Row) -> bool {
        row.sources.d == Source::D
            && self.any(|known| known.writes() && extent(known) == extent(row))
    }

    fn has_on_m(&self, row: &Row) -> bool {
        let source = row.sources.m;
        let of_modulus = [Source::REDUCER, Source::BOUND, Source::MODULUS, Source::QUOTIENT];
        source == Source::NONE
            || self.any(|known| known.sources.m == source)
            || (self.is_on_residues() && of_modulus.contains(&source))
    }

    fn has_number(&self, source: Source) -> bool {
        [Source::NONE, Source::LITERAL].contains(&source)
            || self.any(|known| streams(known).contains(&source))
            || (source == Source::D && self.any(Row::writes))
            || (source == Source::R_SQUARED && self.is_on_residues())
    }

    /// Whether all that a row reads is there, and has been written by the time that it is read.
    fn has_inputs_of(&self, row: &Row, has_waited: bool) -> bool {
        let reads_nothing = streams(row) == [Source::NONE; 2]
            && row.sources.m == Source::NONE
            && uses_of_e(row) == [false; 3];
        let uses_e_alike = |known: &Row| {
            let mut uses = uses_of_e(row).into_iter().zip(uses_of_e(known));
            uses.all(|(used, ready)| !used || (ready && row.sources.e == known.sources.e))
        };
        // `measure` and `field` do not wait, as no product is written to an integer.
        let product_is_awaited =
            !row.is_product() || self.is_on_residues() || self.any(Row::is_product);
        let waits = has_waited || with_waits(self.0).all(|(_, waits)| !waits);
        let has_operands = self.any(|known| extent(known) == extent(row) && !loads_quotient(known))
            && streams(row).into_iter().all(|source| self.has_number(source))
            && self.has_on_m(row)
            && self.any(uses_e_alike)
            && waits;
        product_is_awaited && (reads_nothing || has_operands)
    }

    fn pace_of(&self, row: &Row) -> Pace {
        let (_, source) = extent(row);
        let pads_alike = |known: &Row| known.is_product() && known.sources.e == row.sources.e;
        let pads_by_shape = self.is_on_residues() && row.sources.e == Source::SHAPE;
        // The length of a small register is whatever its last instruction left there.
        let is_operand = |known: &Row| {
            known.sources.a != Source::LITERAL && known.sources.all().contains(&source)
        };
        if row.is_product() && !pads_by_shape && !self.any(pads_alike) {
            Pace::Unknown
        } else if source == Source::NONE || self.any(|known| extent(known).1 == source) {
            Pace::Lengths
        } else if [Source::D, Source::A, Source::B].contains(&source) && self.any(is_operand) {
            Pace::Steering
        } else {
            Pace::Unknown
        }
    }
}
