//! The `limber` command: assembler, model and runners.

mod analysis;
mod assemble;
mod boards;
mod boot;
mod c_header;
mod cases;
mod cli;
mod commands;
mod config;
mod expand;
mod failure;
mod formats;
mod image;
mod isa;
mod link;
mod model;
mod program;
mod runner;
mod syntax;
mod text;
mod toolchain;

use std::io::ErrorKind;
use std::process::ExitCode;

fn main() -> ExitCode {
    match commands::execute(cli::Command::from_arguments(std::env::args_os().collect())) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            // A reader such as `head` that has seen enough needs no message.
            let bare = error.chain().count() == 1;
            if !(bare
                && error
                    .downcast_ref::<std::io::Error>()
                    .is_some_and(|e| e.kind() == ErrorKind::BrokenPipe))
            {
                eprintln!("error: {error:#}");
            }
            ExitCode::from(if error.is::<failure::WrongCall>() { 2 } else { 1 })
        }
    }
}
