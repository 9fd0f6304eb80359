//! Why a key is not read.

use crate::spec::algorithm::Algorithm;
use anyhow::{Error, anyhow};

pub const DAMAGED: &str = "the key is damaged";

fn those_that_are_read() -> String {
    let names: Vec<String> = Algorithm::all().map(|algorithm| algorithm.to_string()).collect();
    format!("only keys of {} are read", names.join(", "))
}

pub fn other_curve(name: &str) -> Error {
    anyhow!("its curve is {name}; {}", those_that_are_read())
}

pub fn other_algorithm(name: &str) -> Error {
    anyhow!("its algorithm is {name}; {}", those_that_are_read())
}
