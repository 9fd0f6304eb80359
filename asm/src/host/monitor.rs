//! The client of `firmware/monitor`, whose protocol is in `docs/driver.md`.

use super::frame::{self, Received};
use super::link::Link;
use crate::spec::isa::{self, KnownError, monitor};
use crate::spec::job::{Job, Outcome, PROGRESS_CYCLES, Runner, Timing};
use anyhow::{Context, Result, bail, ensure};
use num_bigint::BigUint;
use std::io::Write;
use std::time::Duration;

const READY_LINE: &[u8] = monitor::READY_LINE.as_bytes();
const VERSION: u8 = monitor::VERSION as u8;

/// Frames that may come before a reply: older replies, and the pieces of garbled ones.
const STRAY_FRAMES: u64 = 256;

/// After a garbled frame, how long the line must be quiet before the request is sent again.
const SETTLING: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
#[repr(u32)]
enum Request {
    Load = monitor::LOAD,
    Run = monitor::RUN,
    Exit = monitor::EXIT,
    /// No monitor knows it, and every monitor answers it.
    Ping = 255,
}

/// Little-endian fields, as `firmware/monitor/cursor.h` reads them.
#[derive(Default)]
pub struct Message(pub Vec<u8>);

impl Message {
    pub fn word(&mut self, word: u32) -> &mut Self {
        self.0.extend(word.to_le_bytes());
        self
    }

    pub fn string(&mut self, bytes: &[u8]) -> &mut Self {
        self.word(bytes.len() as u32).0.extend(bytes);
        self
    }
}

fn take<'a>(reply: &mut &'a [u8], length: usize) -> Result<&'a [u8]> {
    reply.split_off(..length).context("the monitor's reply is too short")
}

fn take_word(reply: &mut &[u8]) -> Result<u32> {
    Ok(u32::from_le_bytes(take(reply, 4)?.try_into()?))
}

pub struct Monitor<L> {
    pub link: L,
    sequence: u8,
}

impl<L: Link> Monitor<L> {
    /// Waits for the monitor to start. What the machine prints until then goes to `console`.
    pub fn await_boot(mut link: L, console: &mut impl Write) -> Result<Self> {
        let mut text = Vec::new();
        while !text.ends_with(READY_LINE) {
            let byte = link.receive(L::PATIENCE)?.context("the simulator has fallen silent")?;
            text.push(byte);
            if byte != b'\r' {
                console.write_all(&[byte])?;
                console.flush()?;
            }
        }
        Ok(Monitor { link, sequence: 0 })
    }

    /// Finds a monitor that is running already. Once it answers, no reply to an earlier host can follow.
    pub fn join(link: L) -> Result<Self> {
        let mut monitor = Monitor { link, sequence: 0 };
        monitor.ask(Request::Ping, &[])?;
        Ok(monitor)
    }

    /// What follows `head` in its reply, or None if that was lost.
    fn await_reply(
        &mut self,
        head: [u8; 3],
        cycles: u64,
        progress: &mut dyn FnMut(u64),
    ) -> Result<Option<Vec<u8>>> {
        let (mut wait, mut strays) = (L::PATIENCE, 0);
        for frames in 0..STRAY_FRAMES + cycles / PROGRESS_CYCLES {
            match frame::receive(&mut self.link, wait)? {
                Received::Silence => break,
                Received::Empty => {
                    wait = L::PATIENCE;
                    progress(frames * PROGRESS_CYCLES);
                }
                Received::Payload(reply) if reply.starts_with(&head) => {
                    return Ok(Some(reply[head.len()..].into()));
                }
                Received::Payload(reply)
                    if reply.first().is_some_and(|&version| version != VERSION) =>
                {
                    bail!("the monitor speaks version {}, not {VERSION}", reply[0])
                }
                // It may still be at work on a request that was sent twice.
                Received::Payload(reply)
                    if reply
                        .get(1)
                        .is_some_and(|&command| u32::from(command) != monitor::GARBLED) => {}
                _ if strays == STRAY_FRAMES => break,
                _ => (wait, strays) = (SETTLING, strays + 1),
            }
        }
        Ok(None)
    }

    /// The reply's status and body. Every request is safe to repeat.
    fn ask(&mut self, request: Request, body: &[u8]) -> Result<(u32, Vec<u8>)> {
        self.ask_for_work(request, body, 0, &mut |_| {})
    }

    fn ask_for_work(
        &mut self,
        request: Request,
        body: &[u8],
        cycles: u64,
        progress: &mut dyn FnMut(u64),
    ) -> Result<(u32, Vec<u8>)> {
        self.sequence = self.sequence.wrapping_add(1);
        let head = [VERSION, request as u8, self.sequence];
        for _ in 0..L::ATTEMPTS {
            frame::send(&mut self.link, &[&head, body].concat())?;
            if let Some(reply) = self.await_reply(head, cycles, progress)? {
                let mut reply = reply.as_slice();
                return Ok((take_word(&mut reply)?, reply.to_vec()));
            }
        }
        bail!("no whole reply came from the monitor in {} attempt(s)", L::ATTEMPTS)
    }

    pub fn load(&mut self, image: &[u8]) -> Result<()> {
        let (status, _) = self.ask(Request::Load, image)?;
        match isa::known_error(status) {
            _ if status == 0 => Ok(()),
            Some(KnownError { name, meaning, .. }) => {
                bail!("the driver refused the image: {meaning} ({name})")
            }
            None => bail!("the driver refused the image with error {status}"),
        }
    }

    pub fn exit(&mut self) -> Result<()> {
        let (status, _) = self.ask(Request::Exit, &[])?;
        ensure!(status == 0, "the monitor refused to exit, with error {status}");
        Ok(())
    }
}

impl<L: Link> Runner for Monitor<L> {
    fn run(&mut self, job: &Job, progress: &mut dyn FnMut(u64)) -> Result<Outcome> {
        let mut body = Message::default();
        body.word(job.entry).word(job.max_cycles as u32).word((job.max_cycles >> 32) as u32);
        body.word(job.output_slots.len() as u32);
        for &slot in &job.output_slots {
            body.word(slot);
        }
        body.word(job.inputs.len() as u32);
        for input in &job.inputs {
            body.word(input.slot).word(input.bits).string(&input.value.to_bytes_be());
        }

        let (code, reply) = self.ask_for_work(Request::Run, &body.0, job.max_cycles, progress)?;
        if code != 0 {
            return Ok(Outcome::Failed { code });
        }
        let mut reply = reply.as_slice();
        let cycles = u64::from_le_bytes(take(&mut reply, 8)?.try_into()?);
        let mut outputs = Vec::new();
        for _ in &job.output_slots {
            let length = take_word(&mut reply)? as usize;
            outputs.push(BigUint::from_bytes_be(take(&mut reply, length)?));
        }
        let (products, product_cycles) = (take_word(&mut reply)?, take_word(&mut reply)?);
        Ok(Outcome::Done { outputs, timing: Timing { cycles, products, product_cycles } })
    }
}
