//! The flags of `limber boot` and `limber synth`.

use crate::cli::core_arguments::{CoreArgs, RomArgs};
use crate::toolchain::{boards, family};
use clap::Args;
use clap::builder::PossibleValuesParser;
use std::path::PathBuf;

#[derive(Args)]
#[command(after_help = "Any other flag goes to LiteX, such as --cpu-variant, --uart-baudrate, \
    --sys-clk-freq and --core-clk-freq.")]
pub struct Boot {
    #[arg(long, default_value = "sim", help = format!("One of {}", boards::names()))]
    pub board: String,
    /// The board's FPGA, such as 85F
    #[arg(long)]
    pub device: Option<String>,
    /// The board's revision, such as r03 for the ECPIX-5
    #[arg(long)]
    pub revision: Option<String>,
    /// Simulate the board's CPU, memories, core and firmware, in place of building its bitstream
    #[arg(long)]
    pub sim: bool,
    /// Hand the bitstream to openFPGALoader
    #[arg(long)]
    pub load: bool,
    /// With --load, write the board's flash, where the bitstream outlasts the power
    #[arg(long, requires = "load")]
    pub write_flash: bool,
    /// Skip the demonstrations, and leave the simulated UART on standard input and output
    #[arg(long)]
    pub console: bool,
    /// Your own C sources and headers, in place of the demonstrations and the monitor
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pub firmware: Vec<PathBuf>,
    /// Bytes that your firmware finds in its workspace
    #[arg(long, value_name = "FILE", requires = "firmware")]
    pub data: Option<PathBuf>,
    /// Build this seed of 32 raw bytes into firmware that locks `signer`, for `limber agent`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["firmware", "program"])]
    pub secret: Option<PathBuf>,
    /// Where to write a bitstream that holds a seed, as the cache keeps none
    #[arg(long, value_name = "FILE", requires = "secret")]
    pub bitstream: Option<PathBuf>,
    /// With --program, inputs to build into its demonstration; any that are left out are made up
    #[arg(value_name = "NAME=VALUE", requires = "program", conflicts_with_all = ["console", "firmware", "secret"])]
    pub values: Vec<String>,
    #[arg(skip)]
    pub litex: Vec<String>,
    #[command(flatten)]
    pub core: CoreArgs,
    #[command(flatten)]
    pub rom: RomArgs,
    #[command(flatten)]
    pub placing: Placing,
}

#[derive(Args)]
pub struct Synth {
    /// The FPGA; xc7 is any of Xilinx's 7 series
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(family::chips()))]
    pub device: String,
    /// Place and route it too (ECP5 only)
    #[arg(long)]
    pub route: bool,
    /// Print at once what `limber explore` expects, in place of synthesizing
    #[arg(long, conflicts_with_all = ["route", "seed", "program"])]
    pub estimate: bool,
    #[command(flatten)]
    pub core: CoreArgs,
    #[command(flatten)]
    pub rom: RomArgs,
    #[command(flatten)]
    pub placing: Placing,
}

#[derive(Args)]
pub struct Placing {
    /// The placer's seed [default: 1, and for a bitstream then the next ones until the clocks are met]
    #[arg(long, value_name = "N")]
    pub seed: Option<u32>,
    /// Print resources and clocks as a line of JSON
    #[arg(long)]
    pub json: bool,
}
