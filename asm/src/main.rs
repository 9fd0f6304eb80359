mod boot;
mod config;
mod failure;
mod isa;
mod runner;
mod text;
mod toolchain;

fn main() {}
