//! Writes images as text: listings, C headers and machine code.

pub mod c_header;
pub mod disassembly;
pub mod listing;
