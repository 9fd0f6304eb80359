//! What requests and replies hold, as `docs/host.md` lays it out.

use super::exchange::Reply;
use super::message::{Message, take, take_word};
use crate::spec::isa::{self, KnownError, error};
use crate::spec::job::{Job, Outcome, Timing};
use anyhow::{Result, bail};
use num_bigint::BigUint;

/// What a monitor or a core answers once a reset has taken its image, or the first pieces of one.
pub fn suggests_reset(status: u32) -> bool {
    [error::BAD_ACCESS, error::NO_SUCH_ENTRY, error::ABORTED].contains(&status)
}

/// What a core's health tests say of the noise that its generator of masks is fed.
#[derive(Clone, Copy, PartialEq)]
pub enum Noise {
    NoGenerator,
    Failing,
    Healthy,
}

/// Firmware that does not know the request has no way to a generator.
pub fn noise_of(reply: &Reply) -> Result<Noise> {
    Ok(match reply.status {
        0 => match take_word(&mut &reply.body[..])? {
            0 => Noise::NoGenerator,
            2 => Noise::Healthy,
            _ => Noise::Failing,
        },
        error::UNSUPPORTED => Noise::NoGenerator,
        status => bail!("the monitor refused the entropy: {}", meaning_of(status)),
    })
}

pub fn meaning_of(status: u32) -> String {
    match isa::known_error(status) {
        Some(KnownError { name, meaning, .. }) => format!("{meaning} ({name})"),
        None => format!("error {status}"),
    }
}

pub fn request_for(job: &Job) -> Message {
    let mut body = Message::default();
    body.word(job.entry).word(job.max_cycles as u32).word((job.max_cycles >> 32) as u32);
    body.word(job.output_slots.len() as u32);
    for &slot in &job.output_slots {
        body.word(slot);
    }
    body.operands(&job.inputs);
    body
}

pub fn outcome_of(job: &Job, reply: &Reply) -> Result<Outcome> {
    if reply.status != 0 {
        return Ok(Outcome::Failed { code: reply.status });
    }
    let mut body = &reply.body[..];
    let cycles = u64::from_le_bytes(take(&mut body, 8)?.try_into()?);
    let mut outputs = Vec::new();
    for _ in &job.output_slots {
        let length = take_word(&mut body)? as usize;
        outputs.push(BigUint::from_bytes_be(take(&mut body, length)?));
    }
    let (products, product_cycles) = (take_word(&mut body)?, take_word(&mut body)?);
    Ok(Outcome::Done { outputs, timing: Timing { cycles, products, product_cycles } })
}
