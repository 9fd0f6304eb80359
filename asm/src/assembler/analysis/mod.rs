//! What the assembler proves and learns about a program, on its graph of steps.

pub mod graph;
pub mod lifetimes;
pub mod overlap;
pub mod repointing;
pub mod secrets;
pub mod unset;
