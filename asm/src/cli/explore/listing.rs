//! Prints the cores that were found, and writes one as a core file.

use super::front::Found;
use crate::spec::core::{Control, Core, Engine, Multiplier, QuotientKind};
use anyhow::Result;
use indicatif::HumanCount;
use serde_json::json;
use std::io::Write;

pub fn counted(count: u32, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

/// What sets it apart from the others in the table.
fn summary(core: &Core) -> String {
    if core.engine != Engine::Serial {
        return core.engine_summary();
    }
    let in_logic = format!("{} in LUTs", counted(core.multipliers_in_logic(), "multiplier"));
    let traits = [
        (true, format!("{} of {} bits", counted(core.stages, "stage"), core.digit_bits)),
        (core.multiplier == Multiplier::Karatsuba, "Karatsuba".into()),
        (core.quotient == QuotientKind::Direct, "direct".into()),
        (core.quotient == QuotientKind::Pipelined, format!("delay {}", core.delay)),
        (core.control == Control::Plain, "plain control".into()),
        (core.read_ports == 1, "one read port".into()),
        (core.has_sum_unit(), "sum unit".into()),
        (core.multipliers_in_logic() > 0, in_logic),
        (!core.vault, "no vault".into()),
    ];
    let present = traits.into_iter().filter_map(|(has, words)| has.then_some(words));
    present.collect::<Vec<_>>().join(", ")
}

pub fn table(out: &mut impl Write, found: &[Found], lut_name: &str) -> Result<()> {
    writeln!(out, "{:>13}  multipliers  block RAMs  {lut_name}s (estimate)  core", "cycles")?;
    for Found { core, cycles, area } in found {
        let cycles = HumanCount(*cycles).to_string();
        let luts = format!("~{}", HumanCount(area.luts.next_multiple_of(10).into()));
        let (multipliers, block_rams) = (area.multipliers, area.block_rams);
        writeln!(
            out,
            "{cycles:>13}  {multipliers:11}  {block_rams:10}  {luts:>16}  {}",
            summary(core)
        )?;
    }
    Ok(())
}

pub fn json_lines(out: &mut impl Write, found: &[Found]) -> Result<()> {
    for Found { core, cycles, area } in found {
        let line = json!({
            "core": core,
            "cycles": cycles,
            "multipliers": area.multipliers,
            "block_rams": area.block_rams,
            "estimated_luts": area.luts,
        });
        writeln!(out, "{line}")?;
    }
    Ok(())
}

pub fn core_file(core: &Core) -> Result<String> {
    Ok(format!("# From `limber explore`: {}.\n{}", summary(core), toml::to_string(core)?))
}
