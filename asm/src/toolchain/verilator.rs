//! Compiles Verilog and a C++ harness into a simulator.

use super::sources::{self, File};
use super::tools::{self, CXX, MAKE, VERILATOR};
use super::{cache, family, generator};
use crate::spec::blueprint::Blueprint;
use crate::spec::core::Core;
use anyhow::Result;
use std::path::PathBuf;
use std::{fs, thread};

const PROGRAM: &str = "simulator";

/// The core alone, served by the monitor on standard input and output.
/// With `wave`, it writes every signal to that file.
pub fn core_simulator(blueprint: &Blueprint, wave: Option<&str>) -> Result<PathBuf> {
    let mut inputs = sources::monitor();
    inputs.push(File::new("core.cpp", include_str!("harness/core.cpp")));
    inputs.push(File::new("core_bus.h", include_str!("harness/core_bus.h")));
    inputs.push(generator::verilog(blueprint)?);
    inputs.extend(cell_models(&blueprint.core));
    let Some(wave) = wave else {
        return compile("rtl", "Compiling the core's simulator", "Limber", &inputs, &[]);
    };
    inputs.push(File::new("wave_file.h", format!("#define WAVE_FILE \"{wave}\"\n")));
    compile(
        "wave",
        "Compiling the core's simulator, with waves",
        "Limber",
        &inputs,
        &["--trace-fst"],
    )
}

/// What a simulator needs in place of the vendor's cells.
pub(super) fn cell_models(core: &Core) -> Vec<File> {
    family::cell_models(core.primitives).iter().map(|(name, text)| File::new(name, *text)).collect()
}

pub(super) fn compile(
    kind: &str,
    progress: &str,
    top: &str,
    inputs: &[File],
    options: &[&str],
) -> Result<PathBuf> {
    tools::require(&[VERILATOR, MAKE, CXX])?;
    let version = File::new("version", VERILATOR.command()?.arg("--version").output()?.stdout);
    let dir = cache::build(kind, progress, &[inputs, &[version]].concat(), |build| {
        let is_source =
            |file: &&File| ["vlt", "v", "c", "cpp"].iter().any(|e| file.has_extension(e));
        build.run(
            VERILATOR
                .command()?
                .args(["--cc", "--exe", "--prefix", "Vtop", "--top-module", top, "-o", PROGRAM])
                .args(["-O3", "--x-assign", "fast", "--x-initial", "fast", "--noassert"])
                // Short functions at -O1 run as fast as one long one at -O3, and compile far sooner.
                .args(["--output-split", "0", "--output-split-cfuncs", "1000"])
                .args(["-Wno-fatal", "-Wno-lint", "-Wno-style"])
                .args(options)
                .args(inputs.iter().filter(is_source).map(|file| &file.path)),
        )?;
        let jobs = thread::available_parallelism().map_or(1, usize::from);
        build.run(MAKE.command()?.args([
            "--directory=obj_dir",
            "--file=Vtop.mk",
            &format!("--jobs={jobs}"),
            "OPT_FAST=-O1",
            "OPT_GLOBAL=-O2",
        ]))?;
        let objects = build.dir.join("obj_dir");
        fs::rename(objects.join(PROGRAM), build.dir.join(PROGRAM))?;
        Ok(fs::remove_dir_all(objects)?)
    })?;
    Ok(dir.join(PROGRAM))
}
