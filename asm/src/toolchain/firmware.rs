//! Compiles firmware for a SoC.

use super::cache;
use super::litex::Soc;
use super::sources::{self, File};
use super::tools::{RISCV_GCC, RISCV_OBJCOPY};
use crate::client::description::Description;
use crate::client::message::Message;
use crate::spec::blueprint::Blueprint;
use crate::support::failure::wrong_call;
use crate::support::text;
use anyhow::{Result, ensure};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// Users' files go in here, where no name can be one of ours, or pass for an option.
const OWN: &str = "own";

/// The C headers that are written for one core.
pub struct Headers {
    /// The programs behind the driver's calls.
    pub programs: String,
    /// A ROM core's image and its slots.
    pub rom: Option<String>,
}

impl Headers {
    pub(super) fn files(self) -> impl Iterator<Item = File> {
        let rom = self.rom.map(|text| File::new("limber_rom.h", text));
        [File::new("limber_programs.h", self.programs)].into_iter().chain(rom)
    }
}

pub struct Firmware {
    sources: Vec<File>,
    options: &'static [&'static str],
    /// What it finds at the start of its workspace.
    data: Vec<u8>,
}

impl Firmware {
    /// The description is data, so that one compiled monitor serves every core.
    fn described(description: &Description, options: &'static [&str], rest: &[u8]) -> Firmware {
        let data = Message::default().string(&description.to_json()).bytes(rest).to_vec();
        Firmware { sources: sources::monitor_firmware(), options, data }
    }

    pub fn monitor(blueprint: &Blueprint, demos: &[u8]) -> Firmware {
        Firmware::described(&Description::new(blueprint, None), &["-Os", "-Werror"], demos)
    }

    /// It locks `signer` at power-on. These options leave room for that image in 32 KiB.
    pub fn locked_monitor(description: &Description, seed_and_image: &[u8]) -> Firmware {
        let options = &[
            "-Os",
            "-Werror",
            "-DMONITOR_LOCKED=1",
            "-DLIMBER_IMAGES_SUIT=1",
            "-msave-restore",
            "-flto",
        ];
        Firmware::described(description, options, seed_and_image)
    }

    /// A user's sources and headers, with the driver and the core's headers.
    pub fn own(paths: &[PathBuf], headers: Headers, data: Vec<u8>) -> Result<Firmware> {
        let mut sources = sources::driver();
        sources.extend(headers.files());
        let mut names = HashSet::new();
        for path in paths {
            let contents = text::read_bytes(path, text::USUAL_LIMIT)?;
            let name = Path::new(path.file_name().unwrap_or_default());
            if !names.insert(name) {
                return Err(wrong_call(format!("two of the files are named {}", name.display())));
            }
            sources.push(File::new(Path::new(OWN).join(name), contents));
        }
        // In freestanding C, a `main` with no `return` would exit with whatever a register held.
        Ok(Firmware { sources, options: &["-O2", "-Werror=return-type"], data })
    }

    fn compile(&self, soc: &Soc) -> Result<Vec<u8>> {
        let architecture = if soc.multiplies { "-march=rv32im" } else { "-march=rv32i" };
        let options = [self.options, &[architecture]].concat();
        let mut inputs = [self.sources.clone(), sources::runtime(), soc.headers()?].concat();
        inputs.push(File::new("options", options.join(" ")));
        let dir = cache::build("firmware", "Compiling the firmware", &inputs, |build| {
            let code =
                inputs.iter().filter(|file| file.has_extension("c") || file.has_extension("S"));
            build.run(
                RISCV_GCC
                    .command()?
                    .args(&options)
                    // In this edition of the ISA, `i` includes the CSR instructions.
                    .args(["-misa-spec=2.2", "-mabi=ilp32", "-std=gnu11", "-Wall", "-Wextra"])
                    .args(["-ffreestanding", "-nostdlib", "-I.", "-Tfirmware.ld"])
                    .args(["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"])
                    .args(code.map(|file| &file.path))
                    .args(["-lgcc", "-o", "firmware.elf"]),
            )?;
            build.run(RISCV_OBJCOPY.command()?.args(["-Obinary", "firmware.elf", "firmware.bin"]))
        })?;
        Ok(File::read(&dir, "firmware.bin")?.contents)
    }

    /// What main RAM must hold: the code, whose last word is the data's length, and the data.
    pub fn bytes(&self, soc: &Soc) -> Result<Vec<u8>> {
        let code = self.compile(soc)?;
        let (length, capacity) = (code.len() + self.data.len(), soc.main_ram_bytes);
        ensure!(
            length <= capacity,
            "the firmware and its data take {length} bytes, but main RAM has {capacity}; if the FPGA \
             has block RAM to spare, --integrated-main-ram-size gives it more"
        );
        Ok([&code[..code.len() - 4], &(self.data.len() as u32).to_le_bytes(), &self.data].concat())
    }
}
