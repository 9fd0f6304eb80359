//! The linear unit: (A ± B ± M) >> shift.

use super::unit_spec::{Cycles, Kept, Lane, Reads, Span, UnitSpec};
use crate::spec::core::Core;
use crate::spec::isa::timing;
use crate::spec::row::{Port, Row, Shift, Source};
use crate::spec::staged::StagedRow;

pub struct Linear;

impl UnitSpec for Linear {
    fn name(&self) -> &'static str {
        "linear unit"
    }

    fn lane(&self) -> Lane {
        Lane::Linear
    }

    /// The adders see one digit more than is written, which the shift draws on.
    fn reads(&self, row: &StagedRow, _: &Core) -> Reads {
        let streamed = row.count.cast_signed() + 1;
        let from = |port, start| Some(Span::within(row, port, start, start + streamed));
        Reads {
            spans: [from(Port::A, 0), from(Port::B, row.b_start()), from(Port::M, 0)],
            value_of_e: row.sources.a == Source::LITERAL || row.skip,
            length_of_e: row.shift == Shift::E,
        }
    }

    /// Each adder has a flag of its own.
    fn kept(&self, row: &Row, _: &Core) -> Kept {
        Kept { uses: row.uses_flag().then_some(row.unit), leaves: Some(row.unit) }
    }

    fn writes(&self, row: &Row) -> bool {
        row.write
    }

    fn cycles(&self, row: &StagedRow, core: &Core, _: u64) -> Cycles {
        let turns = if core.read_ports == 1 { 2 } else { 1 };
        let streaming = turns * (u64::from(row.count) + 1);
        Cycles {
            busy: streaming.max(timing::SHORTEST_ROW),
            first_digit: timing::SHORTEST_ROW,
            quiet: streaming + timing::LINEAR_DRAIN,
        }
    }
}
