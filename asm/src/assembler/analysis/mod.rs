//! What the assembler proves and learns about a program, on its graph of steps.

mod access;
pub mod doomed;
mod explain;
pub mod exposure;
pub mod graph;
pub mod keys;
pub mod lifetimes;
pub mod overlap;
pub mod repointing;
pub mod secrets;
pub mod unset;
