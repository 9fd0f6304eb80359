//! The flags that choose a core.

use crate::spec::core::Core;
use anyhow::Result;
use clap::Args;

pub const DEFAULT_CORE: &str = "fast";

#[derive(Args)]
pub struct CoreArgs {
    /// The core: a preset's name or a .toml file [default: a board's own core; else fast, or swift for `agent`]
    #[arg(long)]
    pub core: Option<String>,
    /// Change one of the core's settings, as a line of its .toml file would
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub changes: Vec<String>,
}

impl CoreArgs {
    pub fn name(&self) -> &str {
        self.core.as_deref().unwrap_or(DEFAULT_CORE)
    }

    pub fn is_given(&self) -> bool {
        self.core.is_some() || !self.changes.is_empty()
    }

    pub fn load(&self) -> Result<Core> {
        self.load_or(DEFAULT_CORE)
    }

    pub fn load_or(&self, default: &str) -> Result<Core> {
        Core::load(self.core.as_deref().unwrap_or(default), &self.changes)
    }
}
