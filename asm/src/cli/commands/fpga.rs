//! `limber boot` and `limber synth`.

use super::blueprint::{blueprint, headers};
use super::program::built_in_image;
use crate::cli::agent::firmware::{BuiltInSeed, WITHOUT_BIOS};
use crate::cli::boot;
use crate::cli::cases::rehearsal::checking_model;
use crate::cli::demos::{self, Demo};
use crate::cli::fpga_arguments::{Boot, Placing, Synth};
use crate::spec::blueprint::Blueprint;
use crate::spec::call::Callee;
use crate::support::failure::wrong_call;
use crate::support::text;
use crate::toolchain::area::Estimate;
use crate::toolchain::boards::Board;
use crate::toolchain::closure::{self, FIRST_SEED};
use crate::toolchain::family::Family;
use crate::toolchain::firmware::Firmware;
use crate::toolchain::fpga::{Netlist, Usage};
use crate::toolchain::litex::{HOLDS_SEED, Soc};
use crate::toolchain::loader::Loader;
use crate::toolchain::soc;
use anyhow::{Context, Result};
use std::io::{Write, stdout};

fn demos(args: &Boot, board: &Board, blueprint: &Blueprint) -> Result<Vec<Demo>> {
    let core = &blueprint.core;
    let bits = board.demo_bits.min(core.max_bits);
    if let (Some(rom), Some(program)) = (&blueprint.rom, args.rom.program(&args.core)) {
        let callee = match program.parts().1 {
            None => Callee { description: &rom.image.description, number: 0 },
            Some(_) => program.callee(&rom.image)?,
        };
        let source = program.source(core)?;
        let model = &mut *checking_model(core, &rom.image, source.as_ref())?;
        return Ok(Vec::from_iter(demos::from_rom(model, rom, callee, &args.values, bits)?));
    }
    let images =
        ["ladder", "sliding-window", "csd"].map(|name| Ok((name, built_in_image(name, core)?)));
    demos::exponentiations(&images.into_iter().collect::<Result<Vec<_>>>()?, bits)
}

fn firmware(args: &Boot, board: &Board, blueprint: &Blueprint) -> Result<Firmware> {
    if !args.firmware.is_empty() {
        let data = args
            .data
            .as_deref()
            .map_or(Ok(Vec::new()), |path| text::read_bytes(path, text::USUAL_LIMIT))?;
        return Firmware::own(&args.firmware, headers(blueprint)?, data);
    }
    if args.console {
        return Ok(Firmware::monitor(blueprint, &[]));
    }
    Ok(Firmware::monitor(blueprint, &demos::list(&demos(args, board, blueprint)?)))
}

fn print(report: &Usage, placing: &Placing) -> Result<()> {
    match placing.json {
        true => Ok(writeln!(stdout(), "{}", serde_json::to_string(report)?)?),
        false => Ok(write!(stdout(), "{report}")?),
    }
}

/// Nobody should learn only afterwards that a seed has stayed on the board.
fn refuse_seed_in_flash(args: &Boot, board: &Board) -> Result<()> {
    if args.secret.is_some() && args.load && board.loads_into_flash && !args.write_flash {
        return Err(wrong_call(format!(
            "on {}, --load writes the flash, where the seed would stay when the power goes; \
             if you want that, add --write-flash",
            board.name
        )));
    }
    Ok(())
}

pub fn boot(args: &Boot) -> Result<()> {
    let board = Board::find(&args.board, args.device.as_deref())?;
    refuse_seed_in_flash(args, board)?;
    let mut core = args.core.load_or(&board.core)?;
    if let Some(family) = board.family() {
        core = core.with_primitives(family.primitives);
    }
    let loader_options = board.loader_options(args.revision.as_deref())?;
    let read_seed = |path| BuiltInSeed::read(path, &core, args.bitstream.as_deref());
    let secret = args.secret.as_deref().map(read_seed).transpose()?;
    let blueprint = blueprint(core.clone(), args.rom.program(&args.core).as_ref())?;
    let firmware = match &secret {
        Some(secret) => secret.stand_in(),
        None => firmware(args, board, &blueprint)?,
    };
    let mut flags = board.litex_flags(&blueprint.built_core(), &args.litex);
    if secret.is_some() {
        flags.extend([WITHOUT_BIOS, HOLDS_SEED].map(String::from));
    }

    let Some(family) = board.family().filter(|_| !args.sim) else {
        if args.load || args.placing.json || args.bitstream.is_some() {
            return Err(wrong_call(
                "--load, --json and --bitstream go with a bitstream, not a simulation",
            ));
        }
        let firmware = secret.as_ref().map_or(firmware, BuiltInSeed::for_simulation);
        let simulation = soc::simulation(&Soc::simulated(board, &flags)?, &blueprint, &firmware)?;
        let attended = args.console || !args.firmware.is_empty();
        return if attended { boot::console(simulation) } else { boot::watch(simulation) };
    };
    if args.console {
        return Err(wrong_call("--console goes with --sim"));
    }
    if secret.is_some() && !args.load && args.bitstream.is_none() {
        return Err(wrong_call(
            "the cache keeps no bitstream that holds a seed; give --bitstream FILE or --load",
        ));
    }

    let asks_for_flash = args.write_flash && !board.loads_into_flash;
    let loader = args.load.then(|| Loader::new(loader_options, asks_for_flash)).transpose()?;
    let clock_flag = board.core_clock_flag();
    let gives_clock =
        |flag: &String| flag.starts_with(clock_flag) || flag.starts_with("--core-clk-freq");
    let choices = match args.litex.iter().any(gives_clock) {
        true => Vec::new(),
        false => Soc::real(board, &flags)?.core_clock_choices,
    };
    let mut report = closure::search(args.placing.seed, &choices, |seed, lowered_hz| {
        let lowered = lowered_hz.map(|hz| format!("{clock_flag}={hz}"));
        let flags: Vec<String> = flags.iter().cloned().chain(lowered).collect();
        let soc = Soc::real(board, &flags)?;
        let report = soc::bitstream(&soc, family, &blueprint, &firmware, seed)?;
        match secret.as_ref().filter(|_| report.meets_timing()) {
            Some(secret) => soc::bitstream(&soc, family, &blueprint, &secret.for_bitstream(), seed),
            None => Ok(report),
        }
    })?;
    let bitstream = report.bitstream.clone();
    if let (Some(secret), Some(bitstream)) = (&secret, &bitstream) {
        report.bitstream = secret.keep(bitstream)?;
    }
    print(&report, &args.placing)?;
    let bitstream = bitstream.context(
        "timing is not met, so there is no bitstream; try another --seed, or a lower \
         --core-clk-freq or --sys-clk-freq",
    )?;
    loader.map_or(Ok(()), |loader| loader.load(&bitstream))
}

pub fn synth(args: &Synth) -> Result<()> {
    let (core, device) = (args.core.load()?, args.device.to_lowercase());
    let family = Family::of(&device);
    if args.estimate {
        return Ok(write!(stdout(), "{}", Estimate::new(&core, &device).text(args.placing.json))?);
    }
    if args.route && !family.routes_core_alone {
        return Err(wrong_call("--route is for the ECP5"));
    }
    let core = core.with_primitives(family.primitives);
    let blueprint = blueprint(core, args.rom.program(&args.core).as_ref())?;
    let netlist = Netlist::of_core(family, &device, &blueprint)?;
    if !args.route {
        return print(&netlist.report()?, &args.placing);
    }
    let (mut report, _) = netlist.route(args.placing.seed.unwrap_or(FIRST_SEED))?;
    report.clocks.values_mut().for_each(|clock| clock.mhz = None);
    print(&report, &args.placing)
}
