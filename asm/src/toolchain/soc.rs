//! Builds the LiteX SoC, its firmware, and from them a simulator or a bitstream.

use super::sources::{self, File};
use super::tools::{self, MAKE, MESON, NEXTPNR, NINJA, RISCV_GCC, RISCV_OBJCOPY, YOSYS};
use super::{cache, generator, verilator};
use crate::config::Core;
use anyhow::{Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

const MAIN_RAM: &str = "soc_main_ram.init";

/// A simulator, and the folder that holds its memories' contents until it is dropped.
pub struct Simulation {
    pub command: Command,
    _memories: TempDir,
}

pub struct Bitstream {
    pub path: PathBuf,
    /// Resources and clocks, for people.
    pub report: String,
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

/// Every memory's contents. Main RAM holds the firmware, and straight after it, `demos`.
fn memories(litex: &Path, demos: &[u8]) -> Result<Vec<File>> {
    let mut bytes = [&firmware(litex)?, demos].concat();
    let mut files = sources::read_all(&litex.join("gateware"), &["init"])?;
    for file in files.iter_mut().filter(|file| file.path == Path::new(MAIN_RAM)) {
        let capacity = 4 * String::from_utf8_lossy(&file.contents).lines().count();
        ensure!(
            bytes.len() <= capacity,
            "the firmware and its images take {} bytes, but main RAM has {capacity}",
            bytes.len()
        );
        bytes.resize(capacity, 0);
        let lines =
            bytes.as_chunks().0.iter().map(|word| format!("{:08x}\n", u32::from_le_bytes(*word)));
        file.contents = lines.collect::<String>().into_bytes();
    }
    Ok(files)
}

fn gateware(litex: &Path, core: &Core) -> Result<Vec<File>> {
    let mut files = sources::read_all(&litex.join("gateware"), &["v", "lpf"])?;
    files.push(generator::verilog(core)?);
    Ok(files)
}

pub fn simulation(core: &Core, demos: &[u8]) -> Result<Simulation> {
    let litex = litex("sim")?;
    let mut inputs = gateware(&litex, core)?;
    inputs.extend(verilator::cell_models(core));
    inputs.push(File::new("soc.cpp", include_str!("harness/soc.cpp")));
    let program = verilator::compile("soc", "Compiling the SoC's simulator", "soc", &inputs)?;

    let dir = tempfile::tempdir()?;
    sources::write_all(&memories(&litex, demos)?, dir.path())?;
    let mut command = Command::new(program);
    command.current_dir(&dir);
    Ok(Simulation { command, _memories: dir })
}

/// Fails unless the design fits and meets timing.
pub fn bitstream(board: &str, core: &Core, demos: &[u8]) -> Result<Bitstream> {
    let litex = litex(board)?;
    let inputs = [memories(&litex, demos)?, gateware(&litex, core)?, sources::python()].concat();
    let progress = "Synthesizing, placing and routing (several minutes)";
    let dir = cache::build(&format!("bitstream-{board}"), progress, &inputs, |build| {
        tools::require(&[YOSYS, NEXTPNR])?;
        build.run(tools::python_with_litex()?.args(["-m", "litex_limber.bitstream", board]))
    })?;
    Ok(Bitstream { path: dir.join("soc.bit"), report: fs::read_to_string(dir.join("report.txt"))? })
}
