//! Closes timing: when a route misses its clock, tries other seeds, and then a lower clock.

use super::fpga::Usage;
use crate::support::say::say;
use anyhow::Result;

pub const FIRST_SEED: u32 = 1;
const LAST_SEED: u32 = 3;

/// Seeds differ by a few percent, so none mends a clock that reaches less than this share of its rate.
const HOPEFUL_SHARE: f64 = 0.9;

/// Another clock makes another netlist, which may route a little worse.
const MARGIN: f64 = 0.98;
const LOWER_CLOCKS_TRIED: usize = 3;

/// Gives the first route that meets timing, or else the last. `route` takes a seed and, once the core's
/// clock is lowered, its hertz. Those come from `choices`, which is empty if the clock must stay.
pub fn search(
    given_seed: Option<u32>,
    choices: &[u32],
    mut route: impl FnMut(u32, Option<u32>) -> Result<Usage>,
) -> Result<Usage> {
    let mut best = match given_seed {
        Some(seed) => route(seed, None)?,
        None => best_of_seeds(|seed| route(seed, None))?,
    };
    for _ in 0..LOWER_CLOCKS_TRIED {
        let (Some(seed), Some(hz)) = (best.seed, lower_clock(&best, choices)) else { break };
        let mhz = f64::from(hz) / 1e6;
        say(format!("{}. The core's clock is lowered to {mhz} MHz.", miss(&best)));
        best = route(seed, Some(hz))?;
    }
    Ok(best)
}

fn best_of_seeds(mut route: impl FnMut(u32) -> Result<Usage>) -> Result<Usage> {
    let mut missed = Vec::new();
    for seed in FIRST_SEED..=LAST_SEED {
        let usage = route(seed)?;
        if usage.meets_timing() {
            return Ok(usage);
        }
        let goes_on = seed < LAST_SEED && usage.share_reached() >= HOPEFUL_SHARE;
        if goes_on {
            say(format!("{}. Seed {} is tried next.", miss(&usage), seed + 1));
        }
        missed.push(usage);
        if !goes_on {
            break;
        }
    }
    let merit = |usage: &Usage| (usage.violations.is_empty(), usage.share_reached());
    let better = |a: Usage, b: Usage| if merit(&b) > merit(&a) { b } else { a };
    Ok(missed.into_iter().reduce(better).expect("at least one seed"))
}

/// Nothing, unless the core's clock is what was missed. With one clock, that is the CPU's too.
fn lower_clock(usage: &Usage, choices: &[u32]) -> Option<u32> {
    let clock = usage.clocks.get("core").or(usage.clocks.get("sys"))?;
    let is_missed = clock.routed_mhz < clock.mhz?;
    let within_reach = |hz: &u32| f64::from(*hz) <= MARGIN * clock.routed_mhz * 1e6;
    choices.iter().copied().filter(|hz| is_missed && within_reach(hz)).max()
}

fn miss(usage: &Usage) -> String {
    let slow = usage.clocks.iter().filter_map(|(name, clock)| {
        let mhz = clock.mhz.filter(|mhz| clock.routed_mhz < *mhz)?;
        Some(format!("the {name} clock reaches {:.1} of {mhz} MHz", clock.routed_mhz))
    });
    let reasons: Vec<String> = slow.chain(usage.violations.iter().cloned()).collect();
    format!("With seed {}, {}", usage.seed.unwrap_or(FIRST_SEED), reasons.join(", and "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::toolchain::fpga::Clock;

    const CHOICES: [u32; 4] = [70_000_000, 80_000_000, 90_000_000, 95_000_000];

    /// The seed and the megahertz of each route, for a board whose own clock is 100 MHz.
    fn tried(given: Option<u32>, choices: &[u32], routed: fn(u32, f64) -> f64) -> Vec<(u32, f64)> {
        let mut tried = Vec::new();
        let route = |seed, hz: Option<u32>| {
            let mhz = hz.map_or(100.0, |hz| f64::from(hz) / 1e6);
            tried.push((seed, mhz));
            let clock = Clock { mhz: Some(mhz), routed_mhz: routed(seed, mhz) };
            Ok(Usage::with_clocks([("core".into(), clock)].into(), seed))
        };
        search(given, choices, route).unwrap();
        tried
    }

    #[test]
    fn seeds_are_tried_until_one_meets_the_clock() {
        let routes = tried(None, &CHOICES, |seed, _| f64::from(98 + seed));
        assert_eq!(routes, [(1, 100.0), (2, 100.0)]);
    }

    #[test]
    fn then_the_best_seed_gets_the_highest_clock_that_it_can_reach() {
        let routes = tried(None, &CHOICES, |seed, _| if seed == 2 { 98.0 } else { 93.0 });
        assert_eq!(routes, [(1, 100.0), (2, 100.0), (3, 100.0), (2, 95.0)]);
    }

    #[test]
    fn a_wide_miss_goes_straight_to_lower_clocks_and_they_come_to_an_end() {
        assert_eq!(tried(None, &CHOICES, |_, _| 85.0), [(1, 100.0), (1, 80.0)]);
        assert_eq!(tried(None, &CHOICES, |_, _| 60.0), [(1, 100.0)]);
        assert_eq!(tried(Some(1), &CHOICES, |_, mhz| mhz - 1.0).len(), 1 + LOWER_CLOCKS_TRIED);
    }

    #[test]
    fn a_seed_or_a_clock_that_the_user_gave_is_kept() {
        assert_eq!(tried(Some(7), &CHOICES, |_, _| 99.0), [(7, 100.0), (7, 95.0)]);
        assert_eq!(tried(None, &[], |_, _| 99.0), [(1, 100.0), (2, 100.0), (3, 100.0)]);
        assert_eq!(tried(Some(7), &[], |_, _| 99.0), [(7, 100.0)]);
    }

    #[test]
    fn a_violation_costs_the_seed_but_not_the_clock() {
        let route = |seed, hz: Option<u32>| {
            assert_eq!(hz, None);
            let clock = Clock { mhz: Some(100.0), routed_mhz: 120.0 };
            let mut usage = Usage::with_clocks([("core".into(), clock)].into(), seed);
            usage.violations.extend((seed < 3).then(|| "a hold time".into()));
            Ok(usage)
        };
        assert_eq!(search(None, &CHOICES, route).unwrap().seed, Some(3));
        assert!(!search(Some(1), &CHOICES, route).unwrap().meets_timing());
    }
}
