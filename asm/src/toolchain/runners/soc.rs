//! Runs on the simulated SoC, through its UART.

use super::Simulator;
use crate::client::monitor::Monitor;
use crate::spec::blueprint::Blueprint;
use crate::spec::core::Core;
use crate::spec::image::Image;
use crate::spec::job::Runner;
use crate::toolchain::firmware::Firmware;
use crate::toolchain::litex::Soc;
use crate::toolchain::{boards, soc};
use anyhow::{Context, Result};

/// A core with no image yet.
pub fn start(core: &Core) -> Result<Monitor<Simulator>> {
    power_up(&Blueprint::loadable(core))
}

fn power_up(blueprint: &Blueprint) -> Result<Monitor<Simulator>> {
    let soc = Soc::simulated(&boards::SIM, &[])?;
    let mut simulation = soc::simulation(&soc, blueprint, &Firmware::monitor(blueprint, &[]))?;
    let simulator = Simulator::start(&mut simulation.command)?;
    let mut console = Vec::new();
    Monitor::await_boot(simulator, &mut console).with_context(|| {
        format!("the SoC did not boot. It printed:\n{}", String::from_utf8_lossy(&console))
    })
}

pub fn open(blueprint: &Blueprint, image: &Image) -> Result<Box<dyn Runner>> {
    let mut monitor = power_up(blueprint)?;
    if blueprint.rom.is_some() {
        monitor.describe()?;
    }
    monitor.load(image)?;
    Ok(Box::new(monitor))
}
