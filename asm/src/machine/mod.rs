//! Machine code as source: a line for each program word and control word, with nothing checked.

mod fields;
mod read;
pub mod words;
mod write;

pub use read::{is_machine_code, read};
pub use write::disassemble;
