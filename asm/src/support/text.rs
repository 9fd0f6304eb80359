//! Reads users' files.

use crate::support::failure::wrong_call;
use anyhow::{Result, ensure};
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// More than any image, key, value, core file or firmware source needs.
pub const USUAL_LIMIT: usize = 4 << 20;

/// It stops reading at the limit, so that a huge or endless file is refused at once.
pub fn read_bytes(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| wrong_call(format!("cannot read {}: {error}", path.display())))?;
    ensure!(bytes.len() <= limit, "{} is over the limit of {} MiB", path.display(), limit >> 20);
    Ok(bytes)
}

/// For a file that holds a secret. People give the secret itself by mistake, so no message repeats a name
/// that leads to no file.
pub fn read_secret(path: &Path, flag: &str) -> Result<Vec<u8>> {
    match path.try_exists() {
        Ok(true) => read_bytes(path, USUAL_LIMIT),
        _ => Err(wrong_call(format!(
            "cannot read what {flag} names: it takes the path of a file that exists"
        ))),
    }
}

/// With every kind of line end as `\n`. A bad byte becomes U+FFFD, since comments and the notes around a key
/// are often in another encoding. No name, number or constant string takes that character.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

pub fn read(path: &Path, limit: usize) -> Result<String> {
    Ok(decode(&read_bytes(path, limit)?))
}
