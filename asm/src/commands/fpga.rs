//! `limber boot` and `limber synth`.

use super::program::built_in_image;
use crate::boards::Board;
use crate::boot::{self, Demo};
use crate::cli::{Boot, Placing, Synth};
use crate::config::Core;
use crate::failure::wrong_call;
use crate::toolchain::fpga::{Netlist, Report};
use crate::toolchain::soc;
use anyhow::{Result, ensure};
use std::io::{Write, stdout};

fn demo(name: &str, core: &Core) -> Result<Demo> {
    let image = built_in_image(name, core)?;
    let entry = &image.description.entries[0];
    let slot = |name: &str| {
        entry.inputs.iter().find(|input| input.name == name).expect("an exponentiation").slot
    };
    Ok(Demo {
        name: name.into(),
        image: image.to_bytes(),
        base_slot: slot("base"),
        exponent_slot: slot("exponent"),
        modulus_slot: slot("modulus"),
        result_slot: entry.outputs[0].slot,
    })
}

fn demos(core: &Core) -> Result<Vec<u8>> {
    let demos = ["ladder", "sliding-window", "csd"].iter().map(|name| demo(name, core));
    Ok(boot::demo_list(&demos.collect::<Result<Vec<_>>>()?, core))
}

fn print(report: &Report, placing: &Placing) -> Result<()> {
    match placing.json {
        true => Ok(writeln!(stdout(), "{}", serde_json::to_string(report)?)?),
        false => Ok(write!(stdout(), "{report}")?),
    }
}

pub fn boot(args: &Boot) -> Result<()> {
    if args.board.eq_ignore_ascii_case("sim") {
        if args.device.is_some() || args.placing.json {
            return Err(wrong_call("--device and --json go with a board's --board"));
        }
        let core = args.core.load()?;
        return if args.console {
            boot::console(&core)
        } else {
            boot::simulate(&core, &demos(&core)?)
        };
    }
    if args.console {
        return Err(wrong_call("--console goes with --board sim"));
    }
    let board = Board::find(&args.board, args.device.as_deref())?;
    let core = args.core.load_or(board.core)?.with_ecp5_cells(true);
    let report = soc::bitstream(&board.target(), &core, &demos(&core)?, args.placing.seed)?;
    print(&report, &args.placing)?;
    ensure!(
        report.meets_timing(),
        "timing is not met, so there is no bitstream; try another --seed"
    );
    Ok(())
}

pub fn synth(args: &Synth) -> Result<()> {
    let (core, device) = (args.core.load()?, args.device.to_lowercase());
    let is_ecp5 = device.starts_with("ecp5");
    if args.route && !is_ecp5 {
        return Err(wrong_call("--route is for the ECP5"));
    }
    let netlist = Netlist::of(&device, &core.with_ecp5_cells(is_ecp5), Vec::new())?;
    if !args.route {
        return print(&netlist.report()?, &args.placing);
    }
    let (mut report, _) = netlist.route(args.placing.seed)?;
    report.clocks.values_mut().for_each(|clock| clock.mhz = None);
    print(&report, &args.placing)
}
