//! When things happen. Cycle 0 is the first in which the core is busy.

use super::rows::Row;
use crate::config::Core;
use crate::isa::{control_field as field, timing};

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
        [
            (wait == field::WAIT_BEGUN, announced(self.newest_begins)),
            (wait == field::WAIT_OLDER || row.is_product(), announced(self.older_begins)),
            (wait == field::WAIT_DONE, self.newest_ends),
            (field::WRITE.get(row.word) == 1 && !row.is_product(), port_free),
            (field::SETTLE.get(row.word) == 1 || core.read_ports == 1, self.linear_quiet),
        ]
        .into_iter()
        .fold(0, |latest, (applies, cycle)| if applies { latest.max(cycle) } else { latest })
    }

    /// Stages and issues a row. The sequencer goes on as soon as it is staged.
    pub fn row(&mut self, row: &Row, core: &Core) {
        self.now = self.now.max(self.issued + 1) + timing::STAGE_ROW;
        self.issued = self.now.max(self.row_ends).max(self.cleared(row, core) + 1);
        let slots = u64::from(row.count) + 1;
        let shared_port = core.read_ports == 1;
        if !row.is_product() {
            let cycles = if shared_port { 2 * slots } else { slots };
            self.linear_quiet = self.issued + cycles + timing::LINEAR_DRAIN;
            self.row_ends = self.issued + cycles.max(timing::SHORTEST_ROW);
            return;
        }

        let (quotient, stages) = (core.quotient(), u64::from(core.stages));
        let through = stages * quotient.stage_cycles;
        let cycles = (slots + u64::from(shared_port)).max(timing::SHORTEST_ROW);
        let pass = cycles.max(through + timing::RING_TURN);
        let last_pass = if quotient.extra_digits == 0 { pass } else { cycles.max(stages) };
        let before_last = self.issued + (u64::from(row.engine_rows(core)) / stages - 1) * pass;
        let last_first_slot = before_last + 1 + u64::from(shared_port);
        self.row_ends = before_last + last_pass;
        self.older_begins = self.newest_begins;
        self.newest_begins = last_first_slot + timing::FEED + through + quotient.exit_cycles;
        self.newest_ends = self.newest_begins + u64::from(row.count);
    }

    /// The run's cycles, if the current instruction is its last.
    pub fn total(&self) -> u64 {
        let sequencer_stops = self.now + timing::SCALAR_WAIT_AT + 1;
        1 + sequencer_stops.max(self.row_ends + 1).max(self.linear_quiet).max(self.newest_ends)
    }
}
