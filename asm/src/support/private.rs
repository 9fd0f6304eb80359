//! Keeps the files that hold a secret from other users, and from outlasting the command.

use anyhow::Result;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::thread;
use tempfile::TempDir;

/// The signals by which a user ends a command. They no longer end this process by themselves.
pub fn catch_ending_signals() -> Result<Signals> {
    // SAFETY: ignoring a signal runs no code of ours.
    let under_nohup = unsafe { libc::signal(SIGHUP, libc::SIG_IGN) } == libc::SIG_IGN;
    Ok(Signals::new([SIGINT, SIGTERM].into_iter().chain((!under_nohup).then_some(SIGHUP)))?)
}

/// Only the user can reach the files and sockets that `make` makes, from their first moment.
pub fn privately<T>(make: impl FnOnce() -> T) -> T {
    // SAFETY: umask cannot fail, and takes no pointer.
    let set_mask = |mask| unsafe { libc::umask(mask) };
    let before = set_mask(0o177);
    let made = make();
    set_mask(before);
    made
}

/// A folder that only the user can enter, and which takes every later temporary file too. It goes
/// when it is dropped, or when a signal ends the process.
pub fn folder() -> Result<TempDir> {
    let mut signals = catch_ending_signals()?;
    let only_the_user = Permissions::from_mode(0o700);
    let folder = tempfile::Builder::new().prefix("limber-").permissions(only_the_user).tempdir()?;
    let path = folder.path().to_owned();
    tempfile::env::override_temp_dir(&path).expect("a command has one private folder");
    thread::spawn(move || {
        for signal in signals.forever() {
            fs::remove_dir_all(&path).ok();
            emulate_default_handler(signal).ok();
        }
    });
    Ok(folder)
}
