mod config;
mod failure;
mod isa;
mod runner;
mod text;

fn main() {}
