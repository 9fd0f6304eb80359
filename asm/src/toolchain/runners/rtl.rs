//! Runs on the Verilated core, through the C driver and real Wishbone cycles.

use super::Simulator;
use crate::client::monitor::Monitor;
use crate::spec::blueprint::Blueprint;
use crate::spec::core::Core;
use crate::spec::image::Image;
use crate::spec::job::{Job, Operand, Outcome, Runner};
use crate::support::output::Output;
use crate::support::private::Folder;
use crate::toolchain::verilator;
use anyhow::{Result, ensure};
use std::fs::File;
use std::io;
use std::path::Path;
use std::process::Command;

const WAVE: &str = "wave.fst";

fn boot(command: &mut Command) -> Result<Monitor<Simulator>> {
    Monitor::await_boot(Simulator::start(command)?, &mut io::sink())
}

/// A core with no image yet.
pub fn start(core: &Core) -> Result<Monitor<Simulator>> {
    power_up(&Blueprint::loadable(core))
}

fn power_up(blueprint: &Blueprint) -> Result<Monitor<Simulator>> {
    boot(&mut Command::new(verilator::core_simulator(blueprint, None)?))
}

pub fn open(blueprint: &Blueprint, image: &Image) -> Result<Box<dyn Runner>> {
    let mut monitor = power_up(blueprint)?;
    monitor.load(image)?;
    Ok(Box::new(monitor))
}

/// The simulator writes its wave into a folder of its own, and the user's file gets it once it is whole.
/// A wave shows every secret of the run.
struct Recording {
    monitor: Monitor<Simulator>,
    dir: Folder,
    output: Output,
}

pub fn open_recording(
    blueprint: &Blueprint,
    image: &Image,
    wave: &Path,
) -> Result<Box<dyn Runner>> {
    let (output, dir) = (Output::to(wave)?.private(), Folder::new()?);
    let mut command = Command::new(verilator::core_simulator(blueprint, Some(WAVE))?);
    let mut monitor = boot(command.current_dir(dir.path()))?;
    monitor.load(image)?;
    Ok(Box::new(Recording { monitor, dir, output }))
}

impl Runner for Recording {
    fn run(&mut self, job: &Job, progress: &mut dyn FnMut(u64)) -> Result<Outcome> {
        self.monitor.run(job, progress)
    }

    fn keep_keys(&mut self, keys: &[Operand]) -> Result<()> {
        self.monitor.keep_keys(keys)
    }

    fn lock(&mut self) -> Result<()> {
        self.monitor.lock()
    }

    fn finish(&mut self) -> Result<()> {
        self.monitor.exit()?;
        ensure!(self.monitor.link().wait()?.success(), "the simulator could not end its wave");
        self.output.write(File::open(self.dir.path().join(WAVE))?)
    }
}
