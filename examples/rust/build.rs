//! Assembles the program, so that a mistake or a leak in it fails the build.

use limber_asm::{Assembler, Core};
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let assembler = Assembler::new(&Core::preset("fast")?);
    let assembly = assembler.file("cube.uasm").map_err(|error| error.to_string())?;
    for file in assembly.files() {
        println!("cargo::rerun-if-changed={}", file.display());
    }
    for warning in assembly.warnings() {
        println!("cargo::warning={}:{}: {}", warning.file, warning.line, warning.message);
    }
    Ok(fs::write(env::var("OUT_DIR")? + "/cube.img", assembly.image().to_bytes())?)
}
