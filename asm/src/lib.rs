//! Assembles and runs programs for Limber, a big-number coprocessor.

mod assembler;
mod cli;
mod emit;
mod fuzz;
mod host;
mod inspect;
mod model;
mod spec;
mod support;
mod toolchain;

/// For the `limber` command and this crate's own tests. Any release may change it.
#[doc(hidden)]
pub mod internals {
    pub use crate::assembler::link::DoesNotFit;
    pub use crate::assembler::{Options, assemble_text};
    pub use crate::cli::run_command_line;
    pub use crate::fuzz::fuzz;
    pub use crate::model::{Model, Observer};
    pub use crate::spec::core::Core;
    pub use crate::spec::image::Image;
    pub use crate::spec::isa;
    pub use crate::spec::job::{Job, Operand, Outcome, Runner};
    pub use crate::toolchain::runners::rtl;
}
