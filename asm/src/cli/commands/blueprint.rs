//! The core that a command builds, with or without a ROM, and the C headers that go with it.

use super::program::driver_programs;
use crate::cli::arguments::ProgramArgs;
use crate::cli::core_arguments::{CoreArgs, RomArgs};
use crate::emit::c_header;
use crate::spec::blueprint::{Blueprint, Rom};
use crate::spec::core::Core;
use crate::spec::image::Image;
use crate::toolchain::firmware::Headers;
use anyhow::Result;
use std::path::Path;

impl ProgramArgs {
    pub fn rom(&self, image: &Image) -> Rom {
        let stem = Path::new(self.parts().0).file_stem().unwrap_or_default();
        Rom { name: stem.to_string_lossy().replace(char::is_control, " "), image: image.clone() }
    }
}

impl RomArgs {
    pub fn program(&self, core: &CoreArgs) -> Option<ProgramArgs> {
        Some(ProgramArgs {
            program: self.program.clone()?,
            core: core.clone(),
            defines: self.defines.clone(),
            allow_variable_time: self.allow_variable_time,
            no_optimise: self.no_optimise,
        })
    }
}

pub fn blueprint(core: Core, program: Option<&ProgramArgs>) -> Result<Blueprint> {
    let Some(program) = program else { return Ok(Blueprint { core, rom: None }) };
    let (image, _) = program.load(&core)?;
    program.check_suits(&image, &core)?;
    Ok(Blueprint { core, rom: Some(program.rom(&image)) })
}

pub fn headers(blueprint: &Blueprint) -> Result<Headers> {
    let programs = driver_programs(&blueprint.core)?;
    Ok(Headers {
        programs: c_header::of_programs(&programs, blueprint.image())?,
        rom: blueprint.image().map(c_header::of_rom).transpose()?,
    })
}
