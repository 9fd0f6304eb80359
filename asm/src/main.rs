//! The `limber` command: assembler, model and runners.

#![cfg_attr(fuzzing, no_main, allow(dead_code))]

mod analysis;
mod arithmetic;
mod assemble;
mod boards;
mod boot;
mod c_header;
mod cases;
mod cli;
mod commands;
mod config;
mod control_word;
mod expand;
mod failure;
mod formats;
#[cfg(fuzzing)]
mod fuzz;
mod image;
mod inspect;
mod isa;
mod link;
mod machine;
mod model;
mod output;
mod program;
mod progress;
mod runner;
mod suggest;
mod syntax;
mod text;
mod toolchain;
#[cfg(test)]
mod trials;

use std::io::ErrorKind;
use std::process::ExitCode;

fn main() -> ExitCode {
    match commands::execute(cli::Command::from_arguments(std::env::args_os().collect())) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            // A reader such as `head` that has seen enough needs no message.
            let cause =
                error.downcast_ref::<std::io::Error>().filter(|_| error.chain().count() == 1);
            if error.is::<syntax::report::Report>() {
                eprintln!("{error}");
            } else if cause.is_none_or(|cause| cause.kind() != ErrorKind::BrokenPipe) {
                eprintln!("error: {error:#}");
            }
            ExitCode::from(if error.is::<failure::WrongCall>() { 2 } else { 1 })
        }
    }
}
