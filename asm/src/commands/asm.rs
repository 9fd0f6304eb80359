//! `limber asm` and `limber check`.

use crate::cli::{Asm, Format, ProgramArgs, Rom};
use crate::failure::wrong_call;
use crate::{c_header, formats};
use anyhow::Result;
use std::io::{IsTerminal, Write, stdout};
use std::path::Path;

/// Replaces a file whole or not at all. A device or pipe cannot be replaced, and is written to.
fn write_file(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    if path.exists() && !path.is_file() {
        return std::fs::write(path, bytes);
    }
    let mut file =
        atomic_write_file::AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))?;
    file.write_all(bytes)?;
    file.commit()
}

pub fn asm(args: &Asm) -> Result<()> {
    if args.rom.is_some() && args.format != Format::Hex {
        return Err(wrong_call("--rom goes with --format hex"));
    }
    let source = Path::new(args.program.parts().0);
    if args.output.as_ref().is_some_and(|output| {
        output.canonicalize().is_ok_and(|path| source.canonicalize().ok() == Some(path))
    }) {
        return Err(wrong_call("-o names the source itself"));
    }
    let assembly = args.program.assemble(&args.program.core.load()?)?;
    let image = &assembly.linked.image;
    let bytes = match args.format {
        Format::Image => image.to_bytes(),
        Format::Hex if args.rom == Some(Rom::Control) => formats::control_hex(image).into(),
        Format::Hex => formats::program_hex(image).into(),
        Format::C => {
            c_header::of_image(image, &source.file_stem().unwrap_or_default().to_string_lossy())?
                .into()
        }
        Format::Listing => formats::listing(&assembly).into(),
    };
    match &args.output {
        Some(path) => write_file(path, &bytes)
            .map_err(|error| wrong_call(format!("cannot write {}: {error}", path.display()))),
        None if args.format == Format::Image && stdout().is_terminal() => {
            Err(wrong_call("an image is binary: give -o FILE, or see it with --format listing"))
        }
        None => Ok(stdout().write_all(&bytes)?),
    }
}

pub fn check(args: &ProgramArgs) -> Result<()> {
    let core = args.core.load()?;
    let assembly = args.assemble(&core)?;
    let image = &assembly.linked.image;
    let mut out = stdout().lock();
    writeln!(
        out,
        "{} fits {}: {} of {} program words, {} of {} digits, {} of {} modulus digits",
        args.program,
        args.core.name(),
        image.program.len(),
        core.program_words,
        image.memory_digits,
        core.memory_digits,
        image.modulus_digits,
        core.modulus_digits
    )?;
    for entry in &image.description.entries {
        let secrets: Vec<&str> = entry
            .inputs
            .iter()
            .filter(|input| input.secret)
            .map(|input| input.name.as_str())
            .collect();
        let caveat = if assembly.leaks.is_empty() { "" } else { ", but for what is revealed" };
        match secrets.is_empty() {
            true => writeln!(out, "{}: has no secrets", entry.name)?,
            false if !core.is_constant_time() => {
                writeln!(out, "{}: not constant time on this engine", entry.name)?
            }
            false => {
                writeln!(out, "{}: constant time in {}{caveat}", entry.name, secrets.join(", "))?
            }
        }
    }
    for leak in &assembly.leaks {
        writeln!(
            out,
            "{}: reveals `{}`: {}",
            assembly.sources.place(leak.span),
            leak.name,
            leak.reason
        )?;
    }
    Ok(())
}
