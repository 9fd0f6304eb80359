//! When things happen. Cycle 0 is the first in which the core is busy.

use super::rows::Row;
use crate::spec::core::{Core, Engine};
use crate::spec::isa::{control_field as field, timing};
use crate::spec::job::Timing;

/// A row's way through the core.
#[derive(Clone, Copy)]
pub struct RowTimes {
    pub staged: u64,
    pub issued: u64,
    /// When it has been fed, and the next row may be issued.
    pub ends: u64,
    /// Of a product: when its result begins.
    pub first_digit: u64,
}

#[derive(Default)]
pub struct Clock {
    /// The first cycle of the sequencer's current instruction.
    pub now: u64,
    /// When the last row left the stager, which holds one at a time.
    issued: u64,
    /// The last row's final cycle, in which the next may be issued.
    row_ends: u64,
    /// When all that linear rows write, and their summary, stands.
    linear_quiet: u64,
    /// When the newest product, and the one before, gives its first digit; and when the newest has ended.
    newest_begins: u64,
    older_begins: u64,
    newest_ends: u64,
    /// How many products were `counted`, when the first was issued, and when the last began.
    counted: u64,
    counted_from: u64,
    counted_to: u64,
}

impl Clock {
    pub fn new() -> Clock {
        Clock { now: timing::FIRST_FETCH, ..Clock::default() }
    }

    pub fn await_linear_rows(&mut self) {
        self.now = self.now.max(self.linear_quiet.saturating_sub(timing::SCALAR_WAIT_AT));
    }

    /// The first cycle in which the row's waits are over. The issuer acts on that a cycle later.
    fn cleared(&self, row: &Row, core: &Core) -> u64 {
        let announced = |begins: u64| (begins + 1).saturating_sub(timing::RESULT_NOTICE);
        let wait = field::WAIT.get(row.word);
        let port_free =
            self.newest_begins.max(self.newest_ends.saturating_sub(timing::WRITE_OVERLAP));
        // An engine that holds whole operands takes one product at a time, and results must not overtake.
        let takes_turns = row.is_product() && core.engine != Engine::Serial;
        let is_shorter = u64::from(row.count) < self.newest_ends - self.newest_begins;
        [
            (takes_turns, self.now),
            (takes_turns && is_shorter, self.newest_ends),
            (wait == field::WAIT_BEGUN || takes_turns, announced(self.newest_begins)),
            (wait == field::WAIT_OLDER || row.is_product(), announced(self.older_begins)),
            (wait == field::WAIT_DONE, self.newest_ends),
            (field::WRITE.get(row.word) == 1 && !row.is_product(), port_free),
            (field::SETTLE.get(row.word) == 1 || core.read_ports == 1, self.linear_quiet),
        ]
        .into_iter()
        .fold(0, |latest, (applies, cycle)| if applies { latest.max(cycle) } else { latest })
    }

    /// Stages and issues a row. The sequencer goes on as soon as it is staged.
    ///
    /// `steps` is what the csd engine needs for it.
    pub fn row(&mut self, row: &Row, steps: u64, core: &Core) -> RowTimes {
        self.advance(row, steps, core);
        RowTimes {
            staged: self.now,
            issued: self.issued,
            ends: self.row_ends,
            first_digit: self.newest_begins,
        }
    }

    fn advance(&mut self, row: &Row, steps: u64, core: &Core) {
        self.now = self.now.max(self.issued + 1) + timing::STAGE_ROW;
        self.issued = self.now.max(self.row_ends).max(self.cleared(row, core) + 1);
        let streamed = u64::from(row.count) + 1;
        let shared_port = core.read_ports == 1;
        if !row.is_product() {
            let cycles = if shared_port { 2 * streamed } else { streamed };
            self.linear_quiet = self.issued + cycles + timing::LINEAR_DRAIN;
            self.row_ends = self.issued + cycles.max(timing::SHORTEST_ROW);
            return;
        }

        let count = u64::from(row.count);
        let feed = (streamed + u64::from(shared_port)).max(timing::SHORTEST_ROW);
        let (feeding, latency) = match core.engine {
            Engine::Serial => ring_cycles(row, feed, core),
            Engine::Systolic => (feed, count * timing::SYSTOLIC_ROW + timing::SYSTOLIC_EXIT),
            Engine::Csd => (feed, count + steps + timing::CSD_EXIT),
        };
        self.row_ends = self.issued + feeding;
        self.older_begins = self.newest_begins;
        self.newest_begins = self.issued + 1 + u64::from(shared_port) + timing::FEED + latency;
        self.newest_ends = self.newest_begins + count;
        if field::COUNTED.get(row.word) == 1 {
            if self.counted == 0 {
                self.counted_from = self.issued;
            }
            self.counted += 1;
            self.counted_to = self.newest_begins;
        }
    }

    /// What the core's counters hold, if the current instruction is the run's last.
    pub fn total(&self) -> Timing {
        let sequencer_stops = self.now + timing::SCALAR_WAIT_AT + 1;
        let last =
            sequencer_stops.max(self.row_ends + 1).max(self.linear_quiet).max(self.newest_ends);
        Timing {
            cycles: last + 1,
            products: self.counted as u32,
            product_cycles: (self.counted_to - self.counted_from) as u32,
        }
    }
}

/// How long a ring keeps the issuer, and how long it takes from its first digits to the product's.
fn ring_cycles(row: &Row, feed: u64, core: &Core) -> (u64, u64) {
    let (quotient, stages) = (core.quotient(), u64::from(core.stages));
    let through = stages * core.stage_cycles();
    let pass = feed.max(through + timing::RING_TURN);
    let last_pass = if quotient.extra_digits == 0 { pass } else { feed.max(stages) };
    let before_last = (u64::from(row.iterations(core)) / stages).saturating_sub(1) * pass;
    (before_last + last_pass, before_last + through + quotient.exit_cycles)
}
