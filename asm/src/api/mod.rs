//! The library's public surface. It is frozen once released, so each type here hides an inner one.

mod assemble;
mod core;
mod error;
mod run;

pub use self::core::Core;
pub use assemble::{Assembler, Assembly, Image};
pub use error::Error;
pub use run::{Call, Model, Monitor, Outputs};
