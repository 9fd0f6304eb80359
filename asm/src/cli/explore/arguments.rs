//! The flags of `limber explore`.

use crate::cli::arguments::{ProgramArgs, Values};
use crate::toolchain::family;
use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};
use std::path::PathBuf;

/// What makes one core smaller than another.
#[derive(Clone, Copy, ValueEnum)]
pub enum Measure {
    Multipliers,
    Luts,
    BlockRams,
}

#[derive(Args)]
#[command(
    mut_arg("typed", |arg| arg.index(2)),
    mut_arg("program", |arg| arg.index(1).help("A built-in name or a .uasm file; PROGRAM:entry picks an entry")),
    mut_arg("core", |arg| arg.help("Keep this core's max_bits, memories, vault and optional units")),
    mut_arg("changes", |arg| arg.help("Hold one of the core's keys at this value")),
    mut_arg("max_cycles", |arg| arg.help("Give up on a core after this many cycles"))
)]
pub struct Explore {
    #[command(flatten)]
    pub program: ProgramArgs,
    #[command(flatten)]
    pub values: Values,
    /// The FPGA; xc7 is any of Xilinx's 7 series, and has no limits but those that you give
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(family::chips()))]
    pub device: String,
    /// Leave room for the SoC that `limber boot` builds
    #[arg(long)]
    pub soc: bool,
    /// The most LUTs that the core may take
    #[arg(long, value_name = "N")]
    pub luts: Option<u32>,
    /// The most DSP multipliers that the core may take
    #[arg(long, value_name = "N")]
    pub multipliers: Option<u32>,
    /// The most block RAMs that the core may take
    #[arg(long, value_name = "N")]
    pub block_rams: Option<u32>,
    /// What a core's size is
    #[arg(long, value_enum, default_value = "multipliers", ignore_case = true)]
    pub by: Measure,
    /// List the cores that others beat too
    #[arg(long)]
    pub all: bool,
    /// Print a line of JSON for each core
    #[arg(long)]
    pub json: bool,
    /// Draw cycles against size, as SVG
    #[arg(long, value_name = "FILE")]
    pub plot: Option<PathBuf>,
    /// Write the quickest core as a .toml file
    #[arg(short, value_name = "FILE")]
    pub output: Option<PathBuf>,
}
