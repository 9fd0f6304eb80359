//! The bytes of requests and replies. Any may be a secret, so no copy of them outlasts its use.

use crate::spec::job::Operand;
use anyhow::{Context, Result};
use std::ops::Deref;
use zeroize::Zeroizing;

/// Little-endian fields, as `firmware/monitor/cursor.h` reads them. It is erased when it is dropped.
#[derive(Debug, Default, PartialEq)]
pub struct Message(Zeroizing<Vec<u8>>);

impl Message {
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        let needed = self.0.len() + bytes.len();
        // A vector that grows by itself leaves its old contents behind.
        if needed > self.0.capacity() {
            let mut larger = Vec::with_capacity(2 * needed);
            larger.extend_from_slice(self);
            self.0 = Zeroizing::new(larger);
        }
        self.0.extend_from_slice(bytes);
        self
    }

    pub fn word(&mut self, word: u32) -> &mut Self {
        self.bytes(&word.to_le_bytes())
    }

    pub fn string(&mut self, bytes: &[u8]) -> &mut Self {
        self.word(bytes.len() as u32).bytes(bytes)
    }

    pub(super) fn operands(&mut self, operands: &[Operand]) -> &mut Self {
        self.word(operands.len() as u32);
        for Operand { slot, bits, value } in operands {
            self.word(*slot).word(*bits).string(&Zeroizing::new(value.to_bytes_be()));
        }
        self
    }
}

impl From<&[u8]> for Message {
    fn from(bytes: &[u8]) -> Message {
        Message(Zeroizing::new(bytes.into()))
    }
}

impl Deref for Message {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

pub(super) fn take<'a>(reply: &mut &'a [u8], length: usize) -> Result<&'a [u8]> {
    reply.split_off(..length).context("the monitor's reply is too short")
}

pub(super) fn take_word(reply: &mut &[u8]) -> Result<u32> {
    Ok(u32::from_le_bytes(take(reply, 4)?.try_into()?))
}
