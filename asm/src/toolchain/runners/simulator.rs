//! A simulator as a link to the monitor inside it.

use crate::client::link::Link;
use crate::client::message::Message;
use anyhow::{Context, Result, anyhow};
use std::io::{BufReader, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;
use wait_timeout::ChildExt;

const TIME_TO_EXIT: Duration = Duration::from_secs(30);

/// A child process, reached through its standard input and output. Dropping it ends it.
pub struct Simulator {
    child: Child,
    to_child: Sender<Message>,
    from_child: Receiver<u8>,
}

impl Simulator {
    pub fn start(command: &mut Command) -> Result<Simulator> {
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child =
            spawned.with_context(|| format!("cannot start {}", command.get_program().display()))?;
        let mut input = child.stdin.take().expect("it was piped");
        let output = BufReader::new(child.stdout.take().expect("it was piped"));

        let (to_child, unsent) = mpsc::channel::<Message>();
        let (received, from_child) = mpsc::channel();
        thread::spawn(move || unsent.iter().try_for_each(|bytes| input.write_all(&bytes)));
        thread::spawn(move || {
            output.bytes().map_while(Result::ok).try_for_each(|byte| received.send(byte))
        });
        Ok(Simulator { child, to_child, from_child })
    }

    pub fn wait(&mut self) -> Result<ExitStatus> {
        self.child.wait_timeout(TIME_TO_EXIT)?.context("the simulator does not exit")
    }

    fn death(&mut self) -> anyhow::Error {
        match self.wait() {
            Ok(status) => anyhow!("the simulator ended unexpectedly ({status})"),
            Err(error) => error,
        }
    }
}

impl Link for Simulator {
    // The largest core is slow to simulate, but a pipe loses nothing.
    const PATIENCE: Duration = Duration::from_secs(180);
    const ATTEMPTS: u32 = 1;
    const IS_SHARED: bool = false;

    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        self.to_child.send(bytes.into()).map_err(|_| self.death())
    }

    fn receive(&mut self, wait: Duration) -> Result<Option<u8>> {
        match self.from_child.recv_timeout(wait) {
            Ok(byte) => Ok(Some(byte)),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(self.death()),
        }
    }
}

impl Drop for Simulator {
    fn drop(&mut self) {
        // Either fails only if the child is gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dead_child_is_an_error_with_its_status() {
        let mut child = Simulator::start(Command::new("sh").args(["-c", "exit 7"])).unwrap();
        assert!(
            child.receive(Simulator::PATIENCE).unwrap_err().to_string().contains("exit status: 7")
        );
    }
}
