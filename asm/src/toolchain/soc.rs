//! Builds the LiteX SoC, its firmware, and from them a simulator or a bitstream.

use super::fpga::{Netlist, Report};
use super::sources::{self, File};
use super::tools::{self, ECPPACK, MAKE, MESON, NINJA, RISCV_GCC, RISCV_OBJCOPY};
use super::{cache, generator, verilator};
use crate::config::Core;
use anyhow::{Result, ensure};
use sha2::{Digest, Sha256};
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

const MAIN_RAM: &str = "soc_main_ram.init";

/// A simulator, and the folder that holds its memories' contents until it is dropped.
pub struct Simulation {
    pub command: Command,
    _memories: TempDir,
}

/// LiteX's output for a board, which is the same for every core.
fn litex(board: &str) -> Result<PathBuf> {
    let progress = "Building the LiteX SoC and its BIOS";
    cache::build(&format!("litex-{board}"), progress, &sources::python(), |build| {
        tools::require(&[RISCV_GCC, MAKE, MESON, NINJA])?;
        build.run(tools::python_with_litex()?.args(["-m", "litex_limber.targets", board, "."]))
    })
}

fn firmware(litex: &Path) -> Result<Vec<u8>> {
    let mut inputs = sources::firmware();
    for name in ["csr_addresses.h", "mem.h", "soc.h", "regions.ld"] {
        inputs.push(File::read(&litex.join("software/include"), format!("generated/{name}"))?);
    }
    let dir = cache::build("firmware", "Compiling the firmware", &inputs, |build| {
        let code = inputs.iter().filter(|file| file.has_extension("c") || file.has_extension("S"));
        build.run(
            RISCV_GCC
                .command()?
                // In this edition of the ISA, `i` includes the CSR instructions.
                .args(["-march=rv32im", "-misa-spec=2.2", "-mabi=ilp32", "-std=c11", "-Os"])
                .args(["-Wall", "-Wextra", "-Werror", "-ffreestanding", "-nostdlib", "-I."])
                .args(["-ffunction-sections", "-Wl,--gc-sections", "-Triscv/firmware.ld"])
                .args(code.map(|file| &file.path))
                .args(["-lgcc", "-o", "firmware.elf"]),
        )?;
        build.run(RISCV_OBJCOPY.command()?.args(["-Obinary", "firmware.elf", "firmware.bin"]))
    })?;
    Ok(File::read(&dir, "firmware.bin")?.contents)
}

/// Main RAM's contents, as `$readmemh` takes them.
fn main_ram(litex: &Path, bytes: impl FnOnce(usize) -> Result<Vec<u8>>) -> Result<File> {
    let empty = File::read(&litex.join("gateware"), MAIN_RAM)?;
    // LiteX takes contents only if they leave the last word out.
    let capacity = 4 * (String::from_utf8_lossy(&empty.contents).lines().count() + 1);
    let mut bytes = bytes(capacity)?;
    bytes.resize(capacity, 0);
    let lines =
        bytes.as_chunks().0.iter().map(|word| format!("{:08x}\n", u32::from_le_bytes(*word)));
    Ok(File::new(MAIN_RAM, lines.collect::<String>()))
}

/// The firmware, and straight after it, `demos`.
fn loaded_ram(litex: &Path, demos: &[u8]) -> Result<File> {
    main_ram(litex, |capacity| {
        let bytes = [&firmware(litex)?, demos].concat();
        let length = bytes.len();
        ensure!(
            length <= capacity,
            "the firmware and its images take {length} bytes, but main RAM has {capacity}"
        );
        Ok(bytes)
    })
}

/// Noise, by which `ecpbram` finds main RAM in a routed design.
fn placeholder_ram(litex: &Path) -> Result<File> {
    main_ram(litex, |capacity| {
        Ok((0u32..).flat_map(|block| Sha256::digest(block.to_le_bytes())).take(capacity).collect())
    })
}

fn memories(litex: &Path, main_ram: File) -> Result<Vec<File>> {
    let mut files = sources::read_all(&litex.join("gateware"), &["init"])?;
    files.retain(|file| file.path != main_ram.path);
    files.push(main_ram);
    Ok(files)
}

fn gateware(litex: &Path) -> Result<Vec<File>> {
    sources::read_all(&litex.join("gateware"), &["v", "lpf"])
}

pub fn simulation(core: &Core, demos: &[u8]) -> Result<Simulation> {
    let litex = litex("sim")?;
    let mut inputs = gateware(&litex)?;
    inputs.push(generator::verilog(core)?);
    inputs.extend(verilator::cell_models(core));
    inputs.push(File::new("soc.cpp", include_str!("harness/soc.cpp")));
    let program = verilator::compile("soc", "Compiling the SoC's simulator", "soc", &inputs)?;

    let dir = tempfile::tempdir()?;
    sources::write_all(&memories(&litex, loaded_ram(&litex, demos)?)?, dir.path())?;
    let mut command = Command::new(program);
    command.current_dir(&dir);
    Ok(Simulation { command, _memories: dir })
}

/// The report has a bitstream only if the design meets timing.
pub fn bitstream(board: &str, core: &Core, demos: &[u8], seed: u32) -> Result<Report> {
    let litex = litex(board)?;
    let (placeholder, loaded) = (placeholder_ram(&litex)?, loaded_ram(&litex, demos)?);
    let around = [memories(&litex, placeholder.clone())?, gateware(&litex)?].concat();
    let (mut report, routed) = Netlist::of(board, core, around)?.route(seed)?;
    if !report.meets_timing() {
        return Ok(report);
    }

    let inputs = [
        File::read(&routed, "routed.config")?,
        File::new("placeholder.hex", placeholder.contents),
        File::new("loaded.hex", loaded.contents),
    ];
    let dir = cache::build("bitstream", "Packing the bitstream", &inputs, |build| {
        let swap = ["--from", "placeholder.hex", "--to", "loaded.hex"];
        build
            .run(tools::ecpbram()?.args(["-i", "routed.config", "-o", "soc.config"]).args(swap))?;
        build.run(ECPPACK.command()?.args(["--compress", "soc.config", "soc.bit"]))
    })?;
    report.bitstream = Some(dir.join("soc.bit"));
    Ok(report)
}
