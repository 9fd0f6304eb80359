//! Builds what needs outside tools: Verilog, simulators, firmware and bitstreams.

mod cache;
pub mod firmware;
pub mod fpga;
mod generator;
pub mod litex;
pub mod loader;
pub mod soc;
mod sources;
mod tools;
pub mod verilator;

use crate::config::Core;
use crate::failure::wrong_call;
use crate::isa;
use anyhow::Result;

use std::{fs, io, path::Path};

/// Writes `Limber.v`, and beside it the driver with its headers for this core, and the registers' SVD.
pub fn write_verilog(core: &Core, bus: &str, programs: String, dir: &Path) -> Result<()> {
    let mut files = sources::driver();
    files.push(generator::verilog_with_bus(core, bus)?);
    files.push(sources::File::new("limber_programs.h", programs));
    files.push(sources::File::new("limber.svd", isa::SVD));
    write_whole(&files, dir)
        .map_err(|error| wrong_call(format!("cannot write to {}: {error}", dir.display())))
}

/// No file gets its name until all of them are complete.
fn write_whole(files: &[sources::File], dir: &Path) -> io::Result<()> {
    fs::create_dir_all(dir)?;
    let staging = tempfile::tempdir_in(dir)?;
    for file in files {
        fs::write(staging.path().join(&file.path), &file.contents)?;
    }
    for file in files {
        fs::rename(staging.path().join(&file.path), dir.join(&file.path))?;
    }
    Ok(())
}
