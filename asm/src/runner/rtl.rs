//! Runs on the Verilated core, through the C driver and real Wishbone cycles.

use super::Runner;
use super::link::Simulator;
use super::monitor::Monitor;
use crate::config::Core;
use crate::toolchain::verilator;
use anyhow::Result;
use std::io;
use std::process::Command;

pub fn open(core: &Core, image: &[u8]) -> Result<Box<dyn Runner>> {
    let simulator = Simulator::start(&mut Command::new(verilator::core_simulator(core)?))?;
    let mut monitor = Monitor::await_boot(simulator, &mut io::sink())?;
    monitor.load(image)?;
    Ok(Box::new(monitor))
}
