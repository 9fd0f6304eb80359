//! Synthesizes, places and routes. Each step is cached by what it reads, so a new seed or new firmware
//! repeats only the steps after it.

use super::sources::{self, File};
use super::tools::{self, NEXTPNR_ECP5, NEXTPNR_ICE40, YOSYS};
use super::{cache, generator};
use crate::spec::core::Core;
use crate::support::say::say;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

pub const FIRST_SEED: u32 = 1;
const LAST_SEED: u32 = 8;

/// Seeds differ by a few percent, so none mends a clock that reaches less than this share of its rate.
const HOPEFUL_SHARE: f64 = 0.9;

/// What `litex_limber.netlist` says of its netlist.
#[derive(Deserialize)]
struct Design {
    resources: Map<String, Value>,
    capacities: Map<String, Value>,
    #[serde(default)]
    parts: Map<String, Value>,
    /// The program and its arguments, or nothing if the device cannot be routed.
    nextpnr: Vec<String>,
    /// Megahertz, by clock domain.
    clocks: BTreeMap<String, f64>,
}

#[derive(Deserialize)]
struct NextpnrReport {
    fmax: Fmaxes,
    utilization: BTreeMap<String, Utilization>,
}

/// By clock net.
type Fmaxes = BTreeMap<String, Fmax>;

#[derive(Deserialize)]
struct Fmax {
    achieved: f64,
    constraint: f64,
}

#[derive(Deserialize)]
struct Utilization {
    used: u32,
}

#[derive(Serialize)]
pub struct Clock {
    /// What the board's PLL gives. A core alone has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mhz: Option<f64>,
    pub routed_mhz: f64,
}

#[derive(Serialize, Default)]
pub struct Usage {
    /// As yosys counts, but LUT4 as nextpnr does, once it has run.
    resources: Map<String, Value>,
    capacities: Map<String, Value>,
    parts: Map<String, Value>,
    /// Cells as nextpnr counts, once it has run.
    placed: BTreeMap<String, u32>,
    pub clocks: BTreeMap<String, Clock>,
    seed: Option<u32>,
    pub bitstream: Option<PathBuf>,
}

pub struct Netlist {
    dir: PathBuf,
    design: Design,
}

/// Synthesis renames the nets, but each keeps the frequency that was asked of it. A clock that nextpnr
/// does not list has not been timed, and counts as 0.
fn routed_mhz(fmax: &Fmaxes, mhz: f64) -> f64 {
    let same = fmax.values().filter(|clock| (clock.constraint / mhz - 1.0).abs() < 1e-3);
    (same.map(|clock| clock.achieved).reduce(f64::min).unwrap_or(0.0) * 10.0).floor() / 10.0
}

impl Netlist {
    /// `target` is `soc` or, for the core alone, a device. `around` is the rest of the design.
    pub fn of(target: &str, core: &Core, around: Vec<File>) -> Result<Netlist> {
        let inputs = [around, vec![generator::verilog(core)?], sources::python()].concat();
        let dir = cache::build(&format!("netlist-{target}"), "Synthesizing", &inputs, |build| {
            tools::require(&[YOSYS])?;
            build.run(tools::python_with_litex()?.args(["-m", "litex_limber.netlist", target]))
        })?;
        Ok(Netlist { design: File::read(&dir, "design.json")?.json()?, dir })
    }

    /// With the cells that nextpnr packs it into, where there is a nextpnr for the device.
    pub fn report(&self) -> Result<Usage> {
        if self.design.nextpnr.is_empty() {
            return Ok(self.synthesized());
        }
        Ok(self.nextpnr("Packing", &["--pack-only"])?.0)
    }

    /// Also gives the folder that holds `routed.config`.
    pub fn route(&self, seed: u32) -> Result<(Usage, PathBuf)> {
        // Timing is judged afterwards, where the message can name the clocks.
        let output = if self.is_ice40() { "--asc" } else { "--textcfg" };
        let options = ["--timing-allow-fail", "--detailed-timing-report", output, "routed.config"];
        let seed_option = ["--seed", &seed.to_string()];
        let (report, fmax, dir) =
            self.nextpnr("Placing and routing (minutes)", &[&options[..], &seed_option].concat())?;
        let clock = |&mhz| Clock { mhz: Some(mhz), routed_mhz: routed_mhz(&fmax, mhz) };
        let clocks = self.design.clocks.iter().map(|(name, mhz)| (name.clone(), clock(mhz)));
        Ok((Usage { clocks: clocks.collect(), seed: Some(seed), ..report }, dir))
    }

    fn is_ice40(&self) -> bool {
        self.design.nextpnr[0].ends_with("ice40")
    }

    fn synthesized(&self) -> Usage {
        let Design { resources, capacities, parts, .. } = &self.design;
        let (resources, capacities, parts) = (resources.clone(), capacities.clone(), parts.clone());
        Usage { resources, capacities, parts, ..Usage::default() }
    }

    fn nextpnr(&self, progress: &str, options: &[&str]) -> Result<(Usage, Fmaxes, PathBuf)> {
        let options: Vec<&str> =
            self.design.nextpnr.iter().map(String::as_str).chain(options.iter().copied()).collect();
        let mut inputs = sources::read_all(&self.dir, &["lpf", "pcf"])?;
        inputs.push(File::read(&self.dir, "netlist.json")?);
        inputs.push(File::new("command", options.join(" ")));
        inputs.push(File::new("version", sources::pin(options[0])));
        let dir = cache::build("nextpnr", progress, &inputs, |build| {
            let files = ["--json", "netlist.json", "--report", "timing.json"];
            let nextpnr = if self.is_ice40() { NEXTPNR_ICE40 } else { NEXTPNR_ECP5 };
            build.run(nextpnr.command()?.args(&options[1..]).args(files))
        })?;
        let NextpnrReport { fmax, utilization } = File::read(&dir, "timing.json")?.json()?;
        let used = utilization.into_iter().map(|(cell, count)| (cell, count.used));
        Ok((
            self.synthesized().with_placed(used.filter(|(_, count)| *count > 0).collect()),
            fmax,
            dir,
        ))
    }
}

/// Routes with the user's seed, or else with one after another while the clocks are just missed.
pub fn search_seeds(
    given: Option<u32>,
    mut route: impl FnMut(u32) -> Result<Usage>,
) -> Result<Usage> {
    let mut seed = given.unwrap_or(FIRST_SEED);
    loop {
        let usage = route(seed)?;
        if given.is_some()
            || seed == LAST_SEED
            || usage.meets_timing()
            || !usage.reaches(HOPEFUL_SHARE)
        {
            return Ok(usage);
        }
        say(format!("Seed {seed} just misses the clock, so the next is tried."));
        seed += 1;
    }
}

impl Usage {
    /// Packing adds the LUTs that carry chains and LUT RAMs block, which synthesis does not count.
    fn with_placed(mut self, placed: BTreeMap<String, u32>) -> Usage {
        let luts = ["TRELLIS_COMB", "ICESTORM_LC"].iter().find_map(|cell| placed.get(*cell));
        self.resources.extend(luts.map(|&count| ("LUT4".into(), count.into())));
        Usage { placed, ..self }
    }

    fn reaches(&self, share: f64) -> bool {
        self.clocks
            .values()
            .all(|clock| clock.mhz.is_none_or(|mhz| clock.routed_mhz >= share * mhz))
    }

    pub fn meets_timing(&self) -> bool {
        self.reaches(1.0)
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (name, used) in &self.resources {
            let of = self.capacities.get(name).map_or(String::new(), |all| format!(" of {all}"));
            let parts = self.parts.iter().map(|(part, usage)| format!(", {part} {}", usage[name]));
            writeln!(out, "{name:12}{:>6}{of}{}", used.to_string(), parts.collect::<String>())?;
        }
        for (name, Clock { mhz, routed_mhz }) in &self.clocks {
            let runs_at = mhz.map_or(String::new(), |mhz| format!(" {mhz} MHz,"));
            writeln!(out, "{name} clock:{runs_at} routed for up to {routed_mhz:.1} MHz")?;
        }
        self.bitstream.iter().try_for_each(|path| writeln!(out, "bitstream: {}", path.display()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn meets_timing(listed: &[(f64, f64)]) -> bool {
        let fmax = listed
            .iter()
            .enumerate()
            .map(|(net, &(constraint, achieved))| (net.to_string(), Fmax { achieved, constraint }))
            .collect();
        let clocks = [50.0, 100.0].map(|mhz: f64| {
            (mhz.to_string(), Clock { mhz: Some(mhz), routed_mhz: routed_mhz(&fmax, mhz) })
        });
        Usage { clocks: clocks.into(), ..Usage::default() }.meets_timing()
    }

    #[test]
    fn seeds_are_tried_until_one_meets_the_clock_or_none_can() {
        let last_seed = |given, routed: fn(u32) -> f64| {
            let route = |seed| {
                let clocks =
                    [("core".into(), Clock { mhz: Some(100.0), routed_mhz: routed(seed) })];
                Ok(Usage { clocks: clocks.into(), seed: Some(seed), ..Usage::default() })
            };
            search_seeds(given, route).unwrap().seed.unwrap()
        };
        assert_eq!(last_seed(None, |seed| f64::from(97 + seed)), 3);
        assert_eq!(last_seed(Some(2), |seed| f64::from(97 + seed)), 2);
        assert_eq!(last_seed(None, |_| 99.0), LAST_SEED);
        assert_eq!(last_seed(None, |_| 80.0), 1);
    }

    #[test]
    fn luts_are_counted_as_they_are_packed() {
        for cell in ["TRELLIS_COMB", "ICESTORM_LC"] {
            let resources = Map::from_iter([("LUT4".into(), 8319.into())]);
            let usage =
                Usage { resources, ..Usage::default() }.with_placed([(cell.into(), 8703)].into());
            assert_eq!(usage.to_string(), "LUT4          8703\n");
        }
    }

    #[test]
    fn every_clock_must_be_listed_and_fast_enough() {
        assert!(meets_timing(&[(50.0, 50.0), (100.004, 100.1)]));
        assert!(!meets_timing(&[(50.0, 80.0), (100.0, 99.99)]));
        assert!(!meets_timing(&[(50.0, 49.9), (100.0, 120.0)]));
        assert!(!meets_timing(&[(50.0, 80.0)]));
        assert!(!meets_timing(&[(50.0, 80.0), (100.0, 120.0), (100.0, 90.0)]));
    }
}
