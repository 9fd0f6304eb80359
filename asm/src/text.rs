//! Reads users' text files.

use crate::failure::wrong_call;
use anyhow::Result;
use std::path::Path;

pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path)
        .map_err(|error| wrong_call(format!("cannot read {}: {error}", path.display())))
}

/// The file's text, with every kind of line end as `\n`.
pub fn read(path: &Path) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&read_bytes(path)?).0.replace("\r\n", "\n").replace('\r', "\n"))
}
