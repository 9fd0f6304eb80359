//! Runs on a booted board, through its serial port.

use super::link::Link;
use super::monitor::Monitor;

use crate::support::failure::wrong_call;
use anyhow::{Context, Result};
use serial2::SerialPort;
use std::io::{BufRead, BufReader, ErrorKind};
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

pub fn open(path: &Path, baud: u32) -> Result<Monitor<Port>> {
    let mut port = SerialPort::open(path, baud).map_err(|error| {
        wrong_call(format!("cannot open {} as a serial port: {error}", path.display()))
    })?;
    port.set_write_timeout(TIME_TO_WRITE)?;
    Monitor::join(Port(BufReader::new(port))).with_context(|| {
        format!("no Limber monitor on {} at {baud} baud; is the bitstream loaded?", path.display())
    })
}
