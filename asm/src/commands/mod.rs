//! What each command does.

mod asm;
mod list;
mod program;
mod run;

use crate::cli::{Command, CoreArgs};
use crate::config::Core;
use crate::{boot, toolchain};
use anyhow::Result;

impl CoreArgs {
    fn load(&self) -> Result<Core> {
        Core::load(&self.core, &self.changes)
    }
}

/// Says whether all was well.
pub fn execute(command: Command) -> Result<bool> {
    match command {
        Command::Run(args) => return run::run(&args),
        Command::Asm(args) => asm::asm(&args)?,
        Command::Check(args) => asm::check(&args)?,
        Command::Verilog { core, output } => toolchain::write_verilog(&core.load()?, &output)?,
        Command::Boot { board, core } => {
            let core = core.load()?;
            let demos: Result<Vec<_>> =
                ["ladder", "sliding-window", "csd"].iter().map(|name| demo(name, &core)).collect();
            boot::boot(&board, &core, &demos?)?;
        }
        Command::Cores(args) => list::cores(args.json)?,
        Command::Programs(args) => list::programs(args.json)?,
        Command::Show { name } => list::show(&name)?,
    }
    Ok(true)
}

fn demo(name: &str, core: &Core) -> Result<boot::Demo> {
    let image = program::built_in_image(name, core)?;
    let entry = &image.description.entries[0];
    let slot = |name: &str| {
        entry.inputs.iter().find(|input| input.name == name).expect("an exponentiation").slot
    };
    Ok(boot::Demo {
        name: name.into(),
        image: image.to_bytes(),
        base_slot: slot("base"),
        exponent_slot: slot("exponent"),
        modulus_slot: slot("modulus"),
        result_slot: entry.outputs[0].slot,
    })
}
