//! Decodes one value of DER.

use super::refusals::DAMAGED;
use anyhow::{Context, Result};
use pkcs8::der::Decode;

pub fn decode<'a, T: Decode<'a>>(der: &'a [u8]) -> Result<T> {
    T::from_der(der).ok().context(DAMAGED)
}
