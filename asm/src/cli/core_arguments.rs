//! The flags that choose a core, and the program in its ROM.

use crate::cli::number::named_number;
use crate::spec::core::Core;
use anyhow::Result;
use clap::Args;
use num_bigint::BigUint;

pub const DEFAULT_CORE: &str = "fast";

#[derive(Args, Clone)]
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

/// The program of a ROM core.
#[derive(Args)]
pub struct RomArgs {
    /// Build this built-in program, .uasm file or image into the core's memories; the core takes no other
    #[arg(long)]
    pub program: Option<String>,
    /// Set one of that program's constants
    #[arg(short = 'D', value_name = "NAME=VALUE", value_parser = named_number, requires = "program")]
    pub defines: Vec<(String, BigUint)>,
    /// Let its secrets run on an engine whose time follows its operands, as csd's does
    #[arg(long, requires = "program")]
    pub allow_variable_time: bool,
    /// Keep its source's order and every reduction, and do not use the sum unit
    #[arg(long, alias = "no-optimize", requires = "program")]
    pub no_optimise: bool,
}
