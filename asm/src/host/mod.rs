//! The host's side of the monitor's protocol.

mod frame;
pub mod link;
pub mod monitor;
pub mod port;
