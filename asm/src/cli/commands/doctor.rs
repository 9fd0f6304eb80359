//! `limber doctor`.

use crate::support::failure::wrong_call;
use crate::toolchain;
use crate::toolchain::survey;
use anyhow::Result;
use std::io::{Write, stdout};

pub fn doctor(install: bool) -> Result<()> {
    if install {
        toolchain::install()?;
    }
    let findings = survey::all();
    for survey::Finding { name, version, needed_by, source, .. } in &findings {
        let version = version.as_deref().unwrap_or("MISSING");
        writeln!(stdout(), "{name:31} {version:20} {needed_by:17} {source}")?;
    }
    let missing = findings.iter().filter(|finding| finding.version.is_none() && !finding.optional);
    match missing.count() {
        0 => Ok(()),
        count => Err(wrong_call(format!(
            "{count} of these are missing. On Debian or Ubuntu, `limber doctor --install` gets them. \
             The assembler and the model need none."
        ))),
    }
}
