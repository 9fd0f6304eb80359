//! The client of `firmware/monitor`, whose protocol is in `docs/driver.md`.

use super::link::Link;
use super::{Job, Outcome, Runner, Timing, frame};
use crate::isa;
use anyhow::{Context, Result, bail, ensure};
use num_bigint::BigUint;
use std::io::Write;

const READY_LINE: &[u8] = b"Limber monitor ready\r\n";
const VERSION: u8 = 1;

#[derive(Clone, Copy)]
enum Request {
    Load = 1,
    Run = 2,
    Exit = 3,
}

/// Little-endian fields, as `firmware/monitor/cursor.h` reads them.
#[derive(Default)]
pub struct Fields(pub Vec<u8>);

impl Fields {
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
    pub fn connect(mut link: L, console: &mut impl Write) -> Result<Self> {
        let mut text = Vec::new();
        while !text.ends_with(READY_LINE) {
            let byte = link.receive()?;
            text.push(byte);
            if byte != b'\r' {
                console.write_all(&[byte])?;
                console.flush()?;
            }
        }
        Ok(Monitor { link, sequence: 0 })
    }

    /// The reply's status and body.
    fn ask(&mut self, request: Request, body: &[u8]) -> Result<(u32, Vec<u8>)> {
        self.sequence = self.sequence.wrapping_add(1);
        let head = [VERSION, request as u8, self.sequence];
        frame::send(&mut self.link, &[&head, body].concat())?;
        let reply = frame::receive(&mut self.link)?;
        let mut reply = reply.as_slice();
        let echo = take(&mut reply, head.len())?;
        ensure!(echo[0] == VERSION, "the monitor speaks version {}, not {VERSION}", echo[0]);
        ensure!(echo == head, "the request was garbled on its way to the monitor");
        Ok((take_word(&mut reply)?, reply.to_vec()))
    }

    pub fn load(&mut self, image: &[u8]) -> Result<()> {
        let (status, _) = self.ask(Request::Load, image)?;
        match isa::ERRORS.iter().find(|(_, code, _)| *code == status) {
            _ if status == 0 => Ok(()),
            Some((name, _, meaning)) => bail!("the driver refused the image: {meaning} ({name})"),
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
    fn run(&mut self, job: &Job) -> Result<Outcome> {
        let mut body = Fields::default();
        body.word(job.entry).word(job.max_cycles as u32).word((job.max_cycles >> 32) as u32);
        body.word(job.output_slots.len() as u32);
        for &slot in &job.output_slots {
            body.word(slot);
        }
        body.word(job.inputs.len() as u32);
        for input in &job.inputs {
            body.word(input.slot).word(input.bits).string(&input.value.to_bytes_be());
        }

        let (code, reply) = self.ask(Request::Run, &body.0)?;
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
