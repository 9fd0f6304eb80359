//! How long each engine takes over a product. The model counts by it, and the optimiser plans by it.

use super::{Core, Engine};
use crate::spec::isa::timing;

/// Cycles, counted from a product's issue.
#[derive(Clone, Copy)]
pub struct ProductPace {
    /// Until the issuer can take the next row.
    pub feeding: u64,
    pub first_digit: u64,
}

impl Core {
    /// Whether a queued product of this many digits leaves the ring early.
    pub fn is_short(&self, digits: u32) -> bool {
        self.short_exit().is_some_and(|stages| digits + self.quotient().extra_digits <= stages)
    }

    /// From entering the ring to leaving it, or 0 for an engine that has none.
    pub fn ring_cycles(&self) -> u32 {
        if self.engine == Engine::Serial { self.stages * self.stage_cycles() as u32 } else { 0 }
    }

    /// The iterations of a product of this many digits, with the padding that makes them whole passes.
    pub fn iterations(&self, digits: u32) -> u32 {
        (digits + self.quotient().extra_digits).next_multiple_of(self.stages)
    }

    /// `steps` is what the csd engine needs for these operands.
    pub fn pace(&self, digits: u32, iterations: u32, is_short: bool, steps: u64) -> ProductPace {
        let (digits, shared_port) = (u64::from(digits), u64::from(self.read_ports == 1));
        let feed = (digits + 1 + shared_port).max(timing::SHORTEST_ROW);
        let (feeding, latency) = match (self.engine, self.short_exit()) {
            (Engine::Serial, Some(stages)) if is_short => {
                let (feeding, latency) = self.ring_pace(feed, stages, 1);
                (feeding, latency + timing::SHORT_EXIT)
            }
            (Engine::Serial, _) => self.ring_pace(feed, self.stages, iterations / self.stages),
            (Engine::Systolic, _) => (feed, digits * timing::SYSTOLIC_ROW + timing::SYSTOLIC_EXIT),
            (Engine::Csd, _) => (feed, digits + steps + timing::CSD_EXIT),
        };
        ProductPace { feeding, first_digit: 1 + shared_port + timing::FEED + latency }
    }

    /// How long a ring keeps the issuer, and how long it takes from its first digits to the product's.
    fn ring_pace(&self, feed: u64, stages: u32, passes: u32) -> (u64, u64) {
        let (quotient, stages) = (self.quotient(), u64::from(stages));
        let through = stages * self.stage_cycles();
        let pass = feed.max(through + timing::RING_TURN);
        let last_pass = if quotient.extra_digits == 0 { pass } else { feed.max(stages) };
        let before_last = u64::from(passes.saturating_sub(1)) * pass;
        (before_last + last_pass, before_last + through + quotient.exit_cycles)
    }
}
