//! Reads a core from a preset or a TOML file, and checks it before anything is built from it.

use super::Core;
use super::check::Problem;
use crate::support::failure::wrong_call;
use crate::support::{suggest, text};
use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use std::collections::BTreeMap;
use std::path::Path;
use toml::Spanned;

static PRESETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/hw/cores");

pub fn preset_names() -> Vec<&'static str> {
    let mut names: Vec<&str> =
        PRESETS.files().filter_map(|file| file.path().file_stem()?.to_str()).collect();
    names.sort_by_key(|name| Core::load(name, &[]).map_or(0, |core| core.multipliers()));
    names
}

pub fn preset_source(name: &str) -> Option<&'static str> {
    PRESETS.get_file(format!("{}.toml", name.to_lowercase()))?.contents_utf8()
}

fn split(change: &str) -> Option<(&str, &str)> {
    change.split_once('=').map(|(key, value)| (key.trim(), value.trim()))
}

/// The `--set` or the file's line that a problem comes from.
fn blame(problem: &Problem, name: &str, source: &str, changes: &[String]) -> String {
    let changed = |key: &&str| {
        changes.iter().rfind(|change| split(change).is_some_and(|(changed, _)| changed == *key))
    };
    let values: BTreeMap<String, Spanned<toml::Value>> = toml::from_str(source).unwrap_or_default();
    let line = |key: &&str| Some(source[..values.get(*key)?.span().start].lines().count());
    match (problem.keys.iter().find_map(changed), problem.keys.iter().find_map(line)) {
        (Some(change), _) => format!("--set {change}"),
        (None, Some(line)) => format!("{name}, line {line}"),
        (None, None) => name.into(),
    }
}

impl Core {
    /// Reads a preset or a file, and applies `KEY=VALUE` changes.
    pub fn load(name: &str, changes: &[String]) -> Result<Core> {
        let source = match preset_source(name) {
            Some(source) => source.into(),
            None if name.to_lowercase().ends_with(".toml") => {
                text::read(Path::new(name), text::USUAL_LIMIT)?
            }
            None => {
                let guess = suggest::suffix(name, preset_names());
                let presets = preset_names().join(", ");
                return Err(wrong_call(format!(
                    "no core `{name}`: give a .toml file or one of {presets}{guess}"
                )));
            }
        };
        Core::parse(name, &source, changes)
    }

    /// `name` is for messages.
    pub fn parse(name: &str, source: &str, changes: &[String]) -> Result<Core> {
        // Every key and value is lower case, so letter case carries no meaning.
        let source = source.to_ascii_lowercase();
        let changes: Vec<String> =
            changes.iter().map(|change| change.to_ascii_lowercase()).collect();
        if source.parse::<toml::Table>().is_ok_and(|keys| keys.is_empty()) {
            return Err(wrong_call(format!("{name} sets no keys; start from `limber show fast`")));
        }
        let mut core: Core =
            toml::from_str(&source).map_err(|error| wrong_call(format!("{name}: {error}")))?;
        for change in &changes {
            core = core.with(change).map_err(|error| {
                wrong_call(format!("--set {change}: {}", error.to_string().trim_end()))
            })?;
        }
        core.check().map_err(|problem| {
            wrong_call(format!("{}: {}", blame(&problem, name, &source, &changes), problem.message))
        })?;
        Ok(core)
    }

    pub fn with(&self, change: &str) -> Result<Core> {
        let (key, value) = split(change).context("expected KEY=VALUE")?;
        let mut table = toml::Table::try_from(self)?;
        table.insert(key.into(), value.parse().unwrap_or_else(|_| value.into()));
        Ok(table.try_into()?)
    }
}
