//! When things happen. Cycle 0 is the first in which the core is busy.

use super::hash::Hash;
use super::rows::Row;
use crate::spec::core::{Core, Engine};
use crate::spec::isa::{constant, control_field as field, timing};
use crate::spec::job::Timing;
use std::collections::VecDeque;

/// A row's way through the core.
#[derive(Clone, Copy)]
pub struct RowTimes {
    pub staged: u64,
    pub issued: u64,
    /// When it has been fed, and the next row may be issued.
    pub ends: u64,
    /// When its result begins.
    pub first_digit: u64,
}

/// The most products that a row can ask about: three that it may pass, and the one before them.
const REMEMBERED: usize = field::PASSES_PRODUCTS.values.len();

#[derive(Default)]
pub struct Clock {
    /// The first cycle of the sequencer's current instruction.
    pub now: u64,
    /// When the last row left the stager, which holds one at a time.
    left_stager: u64,
    /// When the last row left the queue.
    queue_issued: u64,
    /// When each of the queue's last rows moved to its head.
    advanced: VecDeque<u64>,
    /// The final cycle of the issuer's last row, in which the next may be issued; and of the sum unit's.
    row_ends: u64,
    sum_ends: u64,
    /// When all that linear rows write, and their summary, stands; and all that the sum unit writes.
    linear_quiet: u64,
    sums_quiet: u64,
    /// When a row can follow behind the sum unit's newest.
    sum_begins: u64,
    /// When the newest products give their first digits, the newest first; and when the newest has ended.
    begins: [u64; REMEMBERED],
    newest_ends: u64,
    newest_is_long: bool,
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

    /// When the issuer knows that a product, counted back from the newest, is about to begin.
    fn announced(&self, back: usize) -> u64 {
        (self.begins[back] + 1).saturating_sub(timing::RESULT_NOTICE)
    }

    /// The first cycle in which the waits of a row in the stager are over.
    fn cleared(&self, row: &Row, core: &Core) -> u64 {
        let wait = field::WAIT.get(row.word);
        let port_free = self.begins[0].max(self.newest_ends.saturating_sub(timing::WRITE_OVERLAP));
        // An engine that holds whole operands takes one product at a time, and results must not overtake.
        let takes_turns = row.is_product() && core.engine != Engine::Serial;
        let is_shorter = u64::from(row.count) < self.newest_ends - self.begins[0];
        latest([
            (true, self.sums_quiet),
            (takes_turns, self.now),
            (takes_turns && is_shorter, self.newest_ends),
            (wait == field::WAIT_BEGUN || takes_turns, self.announced(0)),
            (wait == field::WAIT_OLDER || row.is_product(), self.announced(1)),
            (wait == field::WAIT_DONE, self.newest_ends),
            (field::WRITE.get(row.word) == 1 && !row.is_product(), port_free),
            (field::SETTLE.get(row.word) == 1 || core.read_ports == 1, self.linear_quiet),
        ])
    }

    /// The same for a row at the head of the queue.
    fn cleared_in_queue(&self, row: &Row, core: &Core) -> u64 {
        let would_overtake = row.is_product() && core.is_short(row.count) && self.newest_is_long;
        latest([
            (true, self.announced(field::PASSES_PRODUCTS.get(row.word) as usize)),
            (field::PASSES_SUM.get(row.word) == 0, self.sum_begins.saturating_sub(1)),
            (!row.is_product(), self.linear_quiet),
            (would_overtake, self.newest_ends),
        ])
    }

    /// Moves the staged row into the queue, and gives the first cycle in which it could be issued.
    fn enqueue(&mut self) -> u64 {
        let is_full = self.advanced.len() == constant::QUEUE_ROWS as usize;
        let room = is_full.then(|| self.advanced.pop_front()).flatten().map_or(0, |at| at + 1);
        self.left_stager = self.now.max(room);
        let advances = self.left_stager.max(self.queue_issued) + 1;
        self.advanced.push_back(advances);
        advances + timing::QUEUE - 1
    }

    /// Stages and issues a row. The sequencer goes on as soon as it is staged.
    ///
    /// `steps` is what the csd engine needs for it.
    pub fn row(&mut self, row: &Row, steps: u64, core: &Core) -> RowTimes {
        self.now = self.now.max(self.left_stager + 1) + timing::STAGE_ROW;
        if let Some(hash) = Hash::of(row.word) {
            let issued = self.now.max(self.idle());
            self.left_stager = issued + hash.cycles();
            self.linear_quiet = self.left_stager + 1;
            let ends = self.left_stager;
            return RowTimes { staged: self.now, issued, ends, first_digit: ends };
        }
        let unit_free = if row.is_sum() { self.sum_ends } else { self.row_ends };
        // The units act a cycle after a row is cleared.
        let issued = if row.is_queued() {
            self.queue_issued =
                self.enqueue().max(unit_free).max(self.cleared_in_queue(row, core) + 1);
            self.queue_issued
        } else {
            self.left_stager = self.now.max(unit_free).max(self.cleared(row, core) + 1);
            self.left_stager
        };
        let (ends, first_digit) = match row.is_product() {
            true => self.issue_product(row, issued, steps, core),
            false => self.issue_linear(row, issued, core),
        };
        RowTimes { staged: self.now, issued, ends, first_digit }
    }

    /// Gives when it ends, and when its first digit can be read.
    fn issue_linear(&mut self, row: &Row, issued: u64, core: &Core) -> (u64, u64) {
        let turns = if core.read_ports == 1 { 2 } else { 1 };
        let cycles = turns * (u64::from(row.count) + 1);
        let (begins, quiet) =
            (issued + timing::SHORTEST_ROW, issued + cycles + timing::LINEAR_DRAIN);
        let ends = begins.max(issued + cycles);
        if row.is_sum() {
            (self.sum_begins, self.sum_ends, self.sums_quiet) = (begins, ends, quiet);
        } else {
            (self.row_ends, self.linear_quiet) = (ends, quiet);
        }
        (ends, begins)
    }

    fn issue_product(&mut self, row: &Row, issued: u64, steps: u64, core: &Core) -> (u64, u64) {
        let is_short = row.is_queued() && core.is_short(row.count);
        let pace = core.pace(row.count, row.iterations(core), is_short, steps);
        let begins = issued + pace.first_digit;
        self.begins.rotate_right(1);
        self.begins[0] = begins;
        self.newest_ends = begins + u64::from(row.count);
        self.newest_is_long = !is_short;
        self.row_ends = issued + pace.feeding;
        if field::COUNTED.get(row.word) == 1 {
            if self.counted == 0 {
                self.counted_from = issued;
            }
            self.counted += 1;
            self.counted_to = begins;
        }
        (self.row_ends, begins)
    }

    /// The first cycle in which no unit has work.
    fn idle(&self) -> u64 {
        (self.row_ends + 1).max(self.linear_quiet).max(self.sums_quiet).max(self.newest_ends)
    }

    /// What the core's counters hold, if the current instruction is the run's last.
    pub fn total(&self) -> Timing {
        let sequencer_stops = self.now + timing::SCALAR_WAIT_AT + 1;
        Timing {
            cycles: self.idle().max(sequencer_stops) + 1,
            products: self.counted as u32,
            product_cycles: (self.counted_to - self.counted_from) as u32,
        }
    }
}

/// The latest of the cycles that apply.
fn latest<const N: usize>(waits: [(bool, u64); N]) -> u64 {
    waits
        .into_iter()
        .filter(|(applies, _)| *applies)
        .fold(0, |latest, (_, cycle)| latest.max(cycle))
}
