//! The flags of `limber leak`.

use crate::cli::arguments::{ProgramArgs, Values};
use clap::{Args, ValueEnum, value_parser};
use std::path::PathBuf;

pub const FEWEST_TRACES: u32 = 20;
pub const USUAL_TRACES: u32 = 2000;

/// A run whose answer is known, and so tests the test.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Control {
    /// Every trace gets the same masks, so a blinded program should leak
    Stuck,
    /// Both groups get random values, so nothing should leak
    Random,
}

#[derive(Clone, Copy, Default)]
pub struct Stretch {
    pub from: u64,
    /// None for the run's end.
    pub to: Option<u64>,
}

#[derive(Args)]
#[command(
    mut_arg("typed", |arg| arg.index(2)),
    mut_arg("program", |arg| arg.index(1).help("A built-in name or a .uasm file; PROGRAM:entry picks an entry"))
)]
pub struct Leak {
    #[command(flatten)]
    pub program: ProgramArgs,
    #[command(flatten)]
    pub values: Values,
    /// The input whose given value is tested against random ones; any part of an RSA key means all of it
    #[arg(long = "secret", value_name = "NAME", required = true)]
    pub secrets: Vec<String>,
    /// An input that is random in every trace of both groups
    #[arg(long, value_name = "NAME")]
    pub fresh: Vec<String>,
    /// Run this entry before each trace, for a key that it keeps
    #[arg(long, value_name = "ENTRY")]
    pub after: Vec<String>,
    /// How many runs to simulate, of which half have the given value
    #[arg(long, value_name = "N", default_value_t = USUAL_TRACES)]
    #[arg(value_parser = value_parser!(u32).range(i64::from(FEWEST_TRACES)..))]
    pub traces: u32,
    /// Watch only these cycles, and stop each run before TO; either end may be left out
    #[arg(long, value_name = "FROM..TO", value_parser = stretch)]
    pub cycles: Option<Stretch>,
    /// Make a test whose answer is known
    #[arg(long, value_enum, ignore_case = true)]
    pub control: Option<Control>,
    /// Test each register and RAM port of the Verilog, in place of each unit
    #[arg(long)]
    pub registers: bool,
    /// Another seed gives other random values and masks
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Print the result as a line of JSON
    #[arg(long)]
    pub json: bool,
    /// Draw t against the cycle, with the lines that leak, as SVG
    #[arg(long, value_name = "FILE")]
    pub plot: Option<PathBuf>,
    /// Write the traces for NumPy; the even ones have the given value
    #[arg(long, value_name = "FILE.npy")]
    pub save: Option<PathBuf>,
    /// Write each trace's inputs, secrets included, as a line that `run --cases` reads
    #[arg(long, value_name = "FILE.jsonl")]
    pub save_inputs: Option<PathBuf>,
}

fn stretch(text: &str) -> Result<Stretch, String> {
    let usage = || "give two cycles, as in 1000..5000".to_string();
    let end = |text: &str| match text.trim().replace(['_', ','], "") {
        digits if digits.is_empty() => Ok(None),
        digits => digits.parse().map(Some).map_err(|_| usage()),
    };
    let (from, to) = text.split_once("..").ok_or_else(usage)?;
    let stretch = Stretch { from: end(from)?.unwrap_or(0), to: end(to)? };
    match stretch.to.is_some_and(|to| to <= stretch.from) {
        true => Err("TO has to be above FROM".into()),
        false => Ok(stretch),
    }
}
