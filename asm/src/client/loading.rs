//! Sends an image to a monitor, whole or in pieces.

use super::description::RomLabel;
use super::exchange::{Command, Exchange, Reply};
use super::link::Link;
use super::message::{Message, take_word};
use super::requests::{meaning_of, suggests_reset};
use crate::spec::image::Image;
use crate::spec::isa::{error, features_field};
use anyhow::{Result, bail, ensure};

/// An image up to this length fits the buffer of every board's monitor.
const ONE_FRAME_BYTES: usize = 16 << 10;

/// A spoilt byte costs no more than this many to send again.
const PIECE_BYTES: usize = 4 << 10;

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct ImageRefused {
    status: u32,
    message: String,
}

impl ImageRefused {
    /// A monitor does not say which of an image's needs it cannot meet, so the advice goes by the image.
    fn new(image: &Image, status: u32) -> ImageRefused {
        let mut message = match status {
            error::TOO_LONG => "the image is too long for the monitor (too-long)".into(),
            _ => format!("the driver refused the image: {}", meaning_of(status)),
        };
        let writes_keys = features_field::WRITTEN_KEYS.get(image.needs.features) == 1;
        if status == error::UNSUPPORTED && writes_keys {
            message += ". It has a `.key`, which needs a core with `written_keys`";
        }
        ImageRefused { status, message }
    }

    pub fn is_locked(&self) -> bool {
        self.status == error::LOCKED
    }
}

impl<L: Link> Exchange<L> {
    /// A run of `cycles` may still be under way.
    pub fn send_image(&mut self, image: &Image, rom: Option<&RomLabel>, cycles: u64) -> Result<()> {
        let bytes = image.to_bare_bytes();
        let mut status = error::TOO_LONG;
        if let Some(rom) = rom {
            rom.check_is(image)?;
            // The start of a load drops the last host's keys, and is all that a ROM core needs.
            status = self.ask(Command::LoadBegin, &[], cycles)?.status;
        } else if bytes.len() <= ONE_FRAME_BYTES {
            status = self.ask(Command::Load, &bytes, cycles)?.status;
        }
        // Users' own firmware may have a shorter buffer.
        if status == error::TOO_LONG {
            status = self.send_in_pieces(&bytes, cycles)?;
        }
        ensure!(status == 0, ImageRefused::new(image, status));
        Ok(())
    }

    /// Gives the load's status. After a reset it starts over.
    fn send_in_pieces(&mut self, bytes: &[u8], cycles: u64) -> Result<u32> {
        for _ in 0..L::ATTEMPTS {
            let Reply { mut status, body, .. } = self.ask(Command::LoadBegin, &[], cycles)?;
            if status == 0 {
                status = self.send_pieces(bytes, take_word(&mut &body[..])? as usize)?;
            }
            if !suggests_reset(status) {
                return Ok(status);
            }
        }
        bail!(
            "the monitor lost the image's pieces in {} attempt(s): is it being reset?",
            L::ATTEMPTS
        )
    }

    fn send_pieces(&mut self, bytes: &[u8], longest: usize) -> Result<u32> {
        let length = longest.clamp(1, PIECE_BYTES);
        for (index, piece) in bytes.chunks(length).enumerate() {
            let mut body = Message::default();
            body.word((index * length) as u32).bytes(piece);
            let status = self.ask(Command::LoadPiece, &body, 0)?.status;
            if status != 0 {
                return Ok(status);
            }
        }
        Ok(self.ask(Command::LoadEnd, &[], 0)?.status)
    }
}
