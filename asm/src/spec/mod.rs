//! What every other part agrees on: the instruction set, a core, an image, and a run.

pub mod algorithm;
pub mod blueprint;
pub mod bytes;
pub mod call;
pub mod core;
mod features;
pub mod image;
pub mod isa;
pub mod job;
pub mod row;
pub mod sizes;
pub mod staged;
pub mod units;
