//! Builds what needs outside tools: Verilog, simulators, firmware and bitstreams.

pub mod boards;
mod cache;
pub mod closure;
pub mod family;
pub mod firmware;
pub mod fpga;
pub mod generator;
pub mod litex;
pub mod loader;
pub mod runners;
pub mod soc;
mod sources;
pub mod survey;
mod tools;
pub mod verilator;

use crate::spec::core::Core;
use crate::spec::isa;
use crate::support::failure::wrong_call;
use anyhow::{Context, Result, ensure};
use std::{fs, io, path::Path, process::Command};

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

/// Runs the repository's own install script, which the binary carries.
pub fn install() -> Result<()> {
    let dir = tempfile::tempdir()?;
    sources::write_all(&sources::installer(), dir.path())?;
    let mut script = Command::new("bash");
    script.arg(dir.path().join("scripts/install")).arg("--for-users").stdout(io::stderr());
    // The script moves to its own folder, where a relative path would mean another.
    script.envs(tools::installed().map(|dir| ("LIMBER_TOOLS", dir)));
    ensure!(script.status().context("cannot start bash")?.success(), "the installation failed");
    Ok(())
}
