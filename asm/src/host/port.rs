//! Runs on a booted board, through its serial port.

use super::link::Link;
use super::monitor::Monitor;

use crate::support::failure::wrong_call;
use anyhow::{Context, Result};
use serial2::{IntoSettings, SerialPort};
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(4);
const TIME_TO_WRITE: Duration = Duration::from_secs(60);
const FAILED: &str = "the serial port failed";

pub struct Port(BufReader<SerialPort>);

impl Link for Port {
    const PATIENCE: Duration = PATIENCE;
    const ATTEMPTS: u32 = 5;

    fn send(&mut self, bytes: Vec<u8>) -> Result<()> {
        // The wait for the reply starts once the last byte has left.
        let port = self.0.get_ref();
        port.write_all(&bytes).and_then(|()| port.flush()).context(FAILED)
    }

    fn receive(&mut self, wait: Duration) -> Result<Option<u8>> {
        self.0.get_mut().set_read_timeout(wait)?;
        let byte = match self.0.fill_buf() {
            Err(error) if error.kind() == ErrorKind::TimedOut => return Ok(None),
            bytes => *bytes.context(FAILED)?.first().context("the serial port has closed")?,
        };
        self.0.consume(1);
        Ok(Some(byte))
    }
}

/// The lock is `flock`, as picocom and pyserial take it. It comes before any change of settings,
/// which would spoil the bytes of whoever holds it.
fn open_locked(path: &Path, baud: u32) -> io::Result<SerialPort> {
    let flags = libc::O_NONBLOCK | libc::O_NOCTTY;
    let file = File::options().read(true).write(true).custom_flags(flags).open(path)?;
    file.try_lock()?;
    let port = SerialPort::from(OwnedFd::from(file));
    let mut settings = port.get_configuration()?;
    baud.apply_to_settings(&mut settings)?;
    port.set_configuration(&settings)?;
    Ok(port)
}

pub fn open(path: &Path, baud: u32) -> Result<Monitor<Port>> {
    let mut port = open_locked(path, baud).map_err(|error| {
        let path = path.display();
        wrong_call(match error.kind() {
            ErrorKind::WouldBlock => format!(
                "{path} is in use: another program, such as a second `limber` or a terminal, has locked it"
            ),
            ErrorKind::ResourceBusy => {
                format!("{path} is in use: another program, such as `screen`, has it in exclusive mode")
            }
            _ => format!("cannot open {path} as a serial port: {error}"),
        })
    })?;
    port.set_write_timeout(TIME_TO_WRITE)?;
    Monitor::join(Port(BufReader::new(port))).with_context(|| {
        format!("no Limber monitor on {} at {baud} baud; is the bitstream loaded?", path.display())
    })
}
