//! `limber boot`: the SoC with demonstrations in its firmware, simulated or as a bitstream.

use crate::client::monitor::Monitor;
use crate::support::ending;
use crate::toolchain::runners::Simulator;
use crate::toolchain::soc::Simulation;
use anyhow::{Result, ensure};
use signal_hook::consts::{SIGTERM, SIGUSR1};
use signal_hook::iterator::Signals;
use std::{io, thread};

/// Shows the demonstrations, and tells the monitor to exit.
pub fn watch(mut simulation: Simulation) -> Result<()> {
    let simulator = Simulator::start(&mut simulation.command)?;
    let mut monitor = Monitor::await_boot(simulator, &mut io::stdout())?;
    monitor.exit()?;
    ensure!(monitor.link().wait()?.success(), "a check failed on the simulated SoC");
    Ok(())
}

/// SIGUSR1 is the reset button, and does nothing until there is a simulation to reset.
pub fn ignore_button() {
    // SAFETY: ignoring a signal runs no code of ours.
    unsafe { libc::signal(SIGUSR1, libc::SIG_IGN) };
}

/// Leaves the UART on standard input and output, until the firmware exits or its input ends.
pub fn console(mut simulation: Simulation) -> Result<()> {
    let mut simulator = simulation.command.spawn()?;
    let id = simulator.id() as libc::pid_t;
    // SAFETY: kill takes no pointer.
    let pass_on = move |signal| _ = unsafe { libc::kill(id, signal) };
    let mut presses = Signals::new([SIGUSR1])?;
    thread::spawn(move || presses.forever().for_each(pass_on));
    let _switching_off = ending::on_signal(move || pass_on(SIGTERM));
    let status = simulator.wait()?;
    ensure!(status.success(), "the simulated SoC ended with {status}");
    Ok(())
}
