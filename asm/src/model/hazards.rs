//! Finds a row that would read digits before they are written. The model works on whole numbers, so it
//! cannot say what the hardware would make of that.

use super::clock::RowTimes;
use crate::spec::core::Core;
use crate::spec::staged::StagedRow;
use crate::spec::units::Lane;
use anyhow::{Result, ensure};
use std::ops::Range;

/// How far a row may write ahead of its own reading, and still read the old digits on every core.
const LONGEST_LEAD: i64 = 4;

/// Digits that move one each cycle: that at address x, at cycle `offset + x`.
struct Stream {
    addresses: Range<i64>,
    offset: i64,
}

#[derive(Default)]
pub struct Hazards {
    writes: Vec<Stream>,
    /// Each as it is read for the last time. Only a queued row can overtake one.
    reads: Vec<Stream>,
}

impl Stream {
    fn meets(&self, other: &Stream) -> bool {
        self.addresses.start.max(other.addresses.start)
            < self.addresses.end.min(other.addresses.end)
    }
}

impl Hazards {
    pub fn check(&mut self, row: &StagedRow, times: &RowTimes, core: &Core) -> Result<()> {
        if row.lane() == Lane::Alone {
            return Ok(());
        }
        let (issued, count) = (times.issued as i64, i64::from(row.count));
        self.writes.retain(|write| write.offset + write.addresses.end > issued);
        self.reads.retain(|read| read.offset + read.addresses.end > issued);

        let first = i64::from(row.ports.d.value);
        let own = Stream {
            addresses: first..first + i64::from(row.written(core).unwrap_or(0)),
            offset: times.first_digit as i64 - first,
        };

        let mut earlier = self.writes.iter().chain(&self.reads);
        ensure!(
            !row.waits.queued
                || !earlier.any(|other| other.meets(&own) && own.offset <= other.offset),
            "a queued row writes digits that an earlier row still needs, so the model cannot follow \
             it; let it pass fewer rows, or try --on rtl"
        );

        // A product's last pass begins no later than this.
        let last_pass = if row.is_product() { times.ends as i64 - count - 1 - issued } else { 0 };
        for span in row.reads(core).spans() {
            let (base, digits) = (i64::from(span.base(row)), span.digits());
            let port = Stream {
                addresses: base + i64::from(digits.start)..base + i64::from(digits.end),
                offset: issued - base - i64::from(span.start),
            };
            let early =
                self.writes.iter().any(|write| write.meets(&port) && port.offset < write.offset);
            ensure!(
                !early,
                "a row reads digits before they are written, so the model cannot follow it; give \
                 that row `settle` or a longer `wait`, or try --on rtl"
            );
            let overtaken = !row.is_product()
                && own.meets(&port)
                && port.offset - (issued - first) > LONGEST_LEAD;
            ensure!(
                !overtaken,
                "a row reads what it has just written, so the model cannot follow it; try --on rtl"
            );
            let offset = issued + last_pass + 1 - port.addresses.start;
            self.reads.push(Stream { offset, ..port });
        }
        self.writes.push(own);
        Ok(())
    }
}
