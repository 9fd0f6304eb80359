//! The monitor's frames: SLIP (RFC 1055), each ending in its CRC-32.

use super::link::Link;
use anyhow::{Result, bail};

const END: u8 = 0xc0;
const ESCAPE: u8 = 0xdb;
const ESCAPED_END: u8 = 0xdc;
const ESCAPED_ESCAPE: u8 = 0xdd;

pub fn send(link: &mut impl Link, payload: &[u8]) -> Result<()> {
    let mut frame = vec![END];
    for &byte in payload.iter().chain(&crc32fast::hash(payload).to_le_bytes()) {
        match byte {
            END => frame.extend([ESCAPE, ESCAPED_END]),
            ESCAPE => frame.extend([ESCAPE, ESCAPED_ESCAPE]),
            _ => frame.push(byte),
        }
    }
    frame.push(END);
    link.send(frame)
}

/// Skips empty frames, which are only signs of life.
pub fn receive(link: &mut impl Link) -> Result<Vec<u8>> {
    let mut frame = Vec::new();
    loop {
        match link.receive()? {
            END if frame.is_empty() => {}
            END => break,
            ESCAPE => frame.push(if link.receive()? == ESCAPED_END { END } else { ESCAPE }),
            byte => frame.push(byte),
        }
    }
    match frame.split_last_chunk() {
        Some((payload, crc)) if crc32fast::hash(payload) == u32::from_le_bytes(*crc) => {
            Ok(payload.to_vec())
        }
        _ => bail!("the monitor's reply was garbled"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use anyhow::Context;
    use std::collections::VecDeque;

    impl Link for VecDeque<u8> {
        fn send(&mut self, bytes: Vec<u8>) -> Result<()> {
            self.extend(bytes);
            Ok(())
        }

        fn receive(&mut self) -> Result<u8> {
            self.pop_front().context("no more bytes")
        }
    }

    #[test]
    fn every_byte_survives_and_any_lost_one_is_noticed() {
        let payload: Vec<u8> = (0..=255).collect();
        let mut wire = VecDeque::new();
        send(&mut wire, &payload).unwrap();
        assert_eq!(receive(&mut wire.clone()).unwrap(), payload);
        for lost in 1..wire.len() {
            let mut damaged = wire.clone();
            damaged.remove(lost);
            assert!(receive(&mut damaged).is_err(), "without byte {lost}");
        }
    }
}
