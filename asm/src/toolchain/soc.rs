//! Makes a SoC, a core and firmware into a simulator or a bitstream.

use super::firmware::Firmware;
use super::fpga::{Netlist, Usage};
use super::litex::Soc;
use super::sources::{self, File};
use super::tools::{self, ECPPACK, ICEPACK};
use super::{cache, generator, verilator};
use crate::spec::core::Core;
use anyhow::Result;
use sha2::{Digest, Sha256};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

const MAIN_RAM: &str = "soc_main_ram.init";
const FLASH: &str = "flash.bin";
const ERASED: u8 = 0xff;

/// A simulator, and the folder that holds its memories' contents until it is dropped.
pub struct Simulation {
    pub command: Command,
    _memories: TempDir,
}

/// Main RAM's contents, as `$readmemh` takes them.
fn main_ram(soc: &Soc, mut bytes: Vec<u8>) -> File {
    bytes.resize(soc.main_ram_bytes, 0);
    let lines =
        bytes.as_chunks().0.iter().map(|word| format!("{:08x}\n", u32::from_le_bytes(*word)));
    File::new(MAIN_RAM, lines.collect::<String>())
}

/// Noise, by which `ecpbram` finds main RAM in a routed design.
fn placeholder_ram(soc: &Soc) -> File {
    let noise = (0u32..).flat_map(|block| Sha256::digest(block.to_le_bytes()));
    main_ram(soc, noise.take(soc.main_ram_bytes).collect())
}

fn flash(mut bitstream: Vec<u8>, offset: usize, firmware: &[u8]) -> Vec<u8> {
    assert!(bitstream.len() <= offset, "a device's bitstreams have one length");
    bitstream.resize(offset, ERASED);
    [&bitstream, firmware].concat()
}

/// The SoC's memories, one of which is `loaded`.
fn memories(soc: &Soc, loaded: File) -> Result<Vec<File>> {
    let mut files = soc.gateware(&["init"])?;
    files.retain(|file| file.path != loaded.path);
    files.push(loaded);
    Ok(files)
}

pub fn simulation(soc: &Soc, core: &Core, firmware: &Firmware) -> Result<Simulation> {
    let firmware = firmware.bytes(soc)?;
    let mut inputs = soc.gateware(&["v"])?;
    inputs.push(generator::verilog(core)?);
    inputs.extend(verilator::cell_models(core));
    inputs.push(File::new("soc.cpp", include_str!("harness/soc.cpp")));
    let program = verilator::compile("soc", "Compiling the SoC's simulator", "soc", &inputs, &[])?;

    let loaded = match soc.firmware_in_flash {
        Some(offset) => File::new(FLASH, flash(Vec::new(), offset, &firmware)),
        None => main_ram(soc, firmware),
    };
    let dir = tempfile::tempdir()?;
    sources::write_all(&memories(soc, loaded)?, dir.path())?;
    let mut command = Command::new(program);
    command.current_dir(&dir);
    Ok(Simulation { command, _memories: dir })
}

fn pack_with_ram(routed: &Path, placeholder: File, loaded: File) -> Result<PathBuf> {
    let inputs = [
        File::read(routed, "routed.config")?,
        File::new("placeholder.hex", placeholder.contents),
        File::new("loaded.hex", loaded.contents),
    ];
    let dir = cache::build("bitstream", "Packing the bitstream", &inputs, |build| {
        let swap = ["--from", "placeholder.hex", "--to", "loaded.hex"];
        build
            .run(tools::ecpbram()?.args(["-i", "routed.config", "-o", "soc.config"]).args(swap))?;
        build.run(ECPPACK.command()?.args(["--compress", "soc.config", "soc.bit"]))
    })?;
    Ok(dir.join("soc.bit"))
}

fn pack_with_flash(routed: &Path, offset: usize, firmware: &[u8]) -> Result<PathBuf> {
    let inputs = [File::read(routed, "routed.config")?, File::new("firmware.bin", firmware)];
    let dir = cache::build("bitstream", "Packing the bitstream", &inputs, |build| {
        // -s leaves the flash awake after configuration, for the CPU.
        build.run(ICEPACK.command()?.args(["-s", "routed.config", "gateware.bin"]))?;
        let gateware = File::read(&build.dir, "gateware.bin")?.contents;
        Ok(fs::write(build.dir.join("soc.bin"), flash(gateware, offset, firmware))?)
    })?;
    Ok(dir.join("soc.bin"))
}

/// The report has a bitstream only if the design meets timing.
pub fn bitstream(soc: &Soc, core: &Core, firmware: &Firmware, seed: u32) -> Result<Usage> {
    let firmware = firmware.bytes(soc)?;
    let placeholder = placeholder_ram(soc);
    let mut around = memories(soc, placeholder.clone())?;
    around.extend(soc.gateware(&["v", "lpf", "pcf"])?);
    around.push(soc.description()?);
    let (mut report, routed) = Netlist::of("soc", core, around)?.route(seed)?;
    if report.meets_timing() {
        report.bitstream = Some(match soc.firmware_in_flash {
            Some(offset) => pack_with_flash(&routed, offset, &firmware)?,
            None => pack_with_ram(&routed, placeholder, main_ram(soc, firmware))?,
        });
    }
    Ok(report)
}
