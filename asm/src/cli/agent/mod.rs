//! `limber agent`: an SSH agent whose keys stay in a locked core.

mod clients;
pub mod firmware;
mod image;
mod seed;
mod signer;
mod socket;

use crate::cli::arguments::Agent;
use crate::support::failure::wrong_call;
use crate::support::private::catch_ending_signals;
use crate::support::say::say;
use anyhow::Result;
use signer::Signer;
use socket::Socket;
use std::io::{Write, stdout};
use std::thread;

/// What `signer` takes.
const LONGEST_LABEL: usize = 256;

/// Serves until a signal comes.
pub fn serve(args: Agent) -> Result<()> {
    if args.label.len() > LONGEST_LABEL {
        return Err(wrong_call(format!("--label has at most {LONGEST_LABEL} bytes")));
    }
    let seed = args.secret.as_deref().map(seed::read).transpose()?;
    if seed.is_none() && args.hardware.port.is_none() {
        return Err(wrong_call(
            "give the seed with --secret FILE, or with --port a board whose firmware holds one",
        ));
    }
    // A path that cannot be used must not leave a board locked, or come to light after a long build.
    socket::make_way(&args.socket)?;
    let signer = Signer::start(args.hardware, seed, args.label)?;
    for key in signer.public_keys() {
        writeln!(stdout(), "{}", key.to_openssh()?)?;
    }

    let mut signals = catch_ending_signals()?;
    let (socket, listener) = Socket::bind(&args.socket)?;
    say(format!("The agent is ready. Set SSH_AUTH_SOCK to {} to use it.", socket.path.display()));
    thread::spawn(move || clients::serve(&listener, signer));
    signals.forever().next();
    Ok(())
}
