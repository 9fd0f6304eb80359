//! Runners that simulate the hardware.

pub mod rtl;
mod simulator;
pub mod soc;

pub use simulator::Simulator;
