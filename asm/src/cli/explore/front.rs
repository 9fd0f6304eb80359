//! Picks the cores that no other beats in both cycles and size.

use super::arguments::Measure;
use crate::spec::core::Core;
use crate::toolchain::family::Area;

/// Of two cores that are otherwise of one size, the slower counts as smaller only if the quicker has
/// this many times its logic. The estimate cannot tell less apart.
const MORE_LOGIC: f64 = 1.2;

#[derive(Clone)]
pub struct Found {
    pub core: Core,
    pub cycles: u64,
    pub area: Area,
}

impl Measure {
    pub fn of(self, area: Area) -> f64 {
        match self {
            Measure::Multipliers => area.multipliers.into(),
            Measure::Luts => area.luts.into(),
            Measure::BlockRams => area.block_rams,
        }
    }

    fn is_smaller(self, area: Area, than: Area) -> bool {
        self.of(area) < self.of(than)
            || (self.of(area) == self.of(than)
                && MORE_LOGIC * f64::from(area.luts) < f64::from(than.luts))
    }
}

/// The quickest come first, and of those the smallest.
pub fn sort(found: &mut [Found], measure: Measure) {
    let order = |it: &Found| (it.cycles, measure.of(it.area), it.area.luts, it.area.block_rams);
    found.sort_by(|a, b| order(a).partial_cmp(&order(b)).expect("counts"));
}

pub fn unbeaten(sorted: &[Found], measure: Measure) -> Vec<Found> {
    let mut front: Vec<Found> = Vec::new();
    for found in sorted {
        if front.iter().all(|quicker| measure.is_smaller(found.area, quicker.area)) {
            front.push(found.clone());
        }
    }
    front
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each core is its cycles, its LUTs and its multipliers.
    fn cycles_on_front(cores: &[(u64, u32, u32)], measure: Measure) -> Vec<u64> {
        let found = |&(cycles, luts, multipliers)| Found {
            core: Core::default(),
            cycles,
            area: Area::new(luts, multipliers, 10),
        };
        let mut found: Vec<Found> = cores.iter().map(found).collect();
        sort(&mut found, measure);
        unbeaten(&found, measure).iter().map(|found| found.cycles).collect()
    }

    #[test]
    fn a_slower_core_stays_only_if_it_is_smaller() {
        let cores = [(90, 900, 9), (40, 3000, 8), (40, 3100, 10), (60, 2500, 4), (70, 2400, 4)];
        assert_eq!(cycles_on_front(&cores, Measure::Multipliers), [40, 60]);
        assert_eq!(cycles_on_front(&cores, Measure::Luts), [40, 60, 70, 90]);
    }

    #[test]
    fn much_less_logic_breaks_a_tie() {
        let cores = [(50, 1800, 3), (55, 1700, 3), (60, 800, 3)];
        assert_eq!(cycles_on_front(&cores, Measure::Multipliers), [50, 60]);
    }
}
