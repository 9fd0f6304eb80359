//! Reads users' text files.

use crate::failure::wrong_call;
use anyhow::Result;
use std::path::Path;

pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path)
        .map_err(|error| wrong_call(format!("cannot read {}: {error}", path.display())))
}

pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

pub fn read(path: &Path) -> Result<String> {
    Ok(decode(&read_bytes(path)?))
}
