//! `limber boot`: the SoC with demonstrations in its firmware, simulated or as a bitstream.

use crate::client::message::Message;
use crate::client::monitor::Monitor;
use crate::support::ending;
use crate::toolchain::runners::Simulator;
use crate::toolchain::soc::Simulation;
use anyhow::{Result, ensure};
use num_bigint::BigUint;
use sha2::{Digest, Sha256};
use signal_hook::consts::{SIGTERM, SIGUSR1};
use signal_hook::iterator::Signals;
use std::{io, thread};

/// An exponentiation program, whose entry 0 the firmware runs at power-on.
pub struct Demo {
    pub name: String,
    pub image: Vec<u8>,
    pub base_slot: u32,
    pub exponent_slot: u32,
    pub modulus_slot: u32,
    pub result_slot: u32,
}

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

/// The same random bits for the same seed, so that boots and bitstreams repeat.
fn random(seed: &str, bits: u32) -> BigUint {
    let blocks =
        (0..bits.div_ceil(256)).flat_map(|block| Sha256::digest(format!("{seed} {block}")));
    BigUint::from_bytes_be(&blocks.collect::<Vec<u8>>()) % (BigUint::from(1u8) << bits)
}

/// What `firmware/monitor/riscv/demo.c` reads.
pub fn demo_list(demos: &[Demo], bits: u32) -> Vec<u8> {
    let [base, mut exponent, mut modulus] =
        ["base", "exponent", "modulus"].map(|seed| random(seed, bits));
    exponent.set_bit(u64::from(bits) - 1, true);
    modulus.set_bit(u64::from(bits) - 1, true);
    modulus.set_bit(0, true);
    let expected = base.modpow(&exponent, &modulus);

    let mut list = Message::default();
    list.word(demos.len() as u32).word(bits);
    for number in [base, exponent, modulus, expected] {
        let mut bytes = number.to_bytes_le();
        bytes.resize(bits.div_ceil(8) as usize, 0);
        bytes.reverse();
        list.string(&bytes);
    }
    for demo in demos {
        list.string(demo.name.as_bytes()).string(&demo.image);
        list.word(demo.base_slot).word(demo.exponent_slot).word(demo.modulus_slot);
        list.word(demo.result_slot);
    }
    list.to_vec()
}
