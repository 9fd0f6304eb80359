//! The folder that `limber verilog` writes.

use super::firmware::Headers;
use super::sources::{self, File};
use super::{generator, verilator};
use crate::spec::blueprint::Blueprint;
use crate::spec::core::Core;
use crate::spec::isa::{self, LICENCE};
use crate::support::failure::wrong_call;
use anyhow::Result;
use std::{fs, io, path::Path};

/// Writes `Limber.v`, and beside it the C sources for this core and the descriptions for other tools.
pub fn write_verilog(blueprint: &Blueprint, bus: &str, headers: Headers, dir: &Path) -> Result<()> {
    let mut files = [sources::driver(), sources::glue_and_monitor()].concat();
    files.iter_mut().for_each(add_licence);
    files.extend([
        labelled_verilog(blueprint, bus)?,
        File::new("limber.svd", isa::SVD),
        // Under its usual name, it could replace the user's own.
        File::new("LICENSE.limber", include_str!("../../../LICENSE")),
    ]);
    files.extend(headers.files());
    files.extend(blueprint.image().map(|image| File::new("limber_rom.img", image.to_bytes())));
    files.extend(fusesoc_files(&blueprint.core));
    write_whole(&files, dir)
        .map_err(|error| wrong_call(format!("cannot write to {}: {error}", dir.display())))
}

fn add_licence(file: &mut File) {
    let line = match file.path.extension().and_then(|extension| extension.to_str()) {
        Some("c" | "h") => format!("/* {LICENCE} */\n"),
        Some("mk" | "py" | "sh") => format!("# {LICENCE}\n"),
        _ => return,
    };
    let text = String::from_utf8_lossy(&file.contents);
    if !text.contains(LICENCE) {
        let after_shebang = text.find('\n').filter(|_| text.starts_with("#!"));
        let at = after_shebang.map_or(0, |end| end + 1);
        file.contents.splice(at..at, line.bytes());
    }
}

/// `scripts/wheel_hook.py` reads the second line, and `add_limber` the others.
fn labelled_verilog(blueprint: &Blueprint, bus: &str) -> Result<File> {
    let keys = serde_json::to_string(&blueprint.core)?;
    let fingerprint = generator::fingerprint(blueprint, bus)?;
    let mut label = format!("// Limber core: {keys}\n// Limber fingerprint: {fingerprint}\n");
    label
        .extend(blueprint.image().map(|it| format!("// Limber ROM: {:#010x}\n", it.fingerprint())));
    let mut file = generator::verilog_with_bus(blueprint, bus)?;
    file.contents.splice(0..0, label.bytes());
    Ok(file)
}

/// The core file, and the models of any vendor's cells, without which the Verilog cannot be linted.
fn fusesoc_files(core: &Core) -> Vec<File> {
    let mut files = verilator::cell_models(core);
    files.iter_mut().for_each(|file| file.path = Path::new("sim").join(&file.path));
    let models: String = files.iter().map(|file| format!(", {}", file.path.display())).collect();
    let text = format!(
        "CAPI=2:
# {LICENCE}
name: ::limber:{version}
description: Limber, a programmable big-number coprocessor

filesets:
  rtl:
    files: [Limber.v]
    file_type: verilogSource
  rtl_with_cell_models:
    files: [Limber.v{models}]
    file_type: verilogSource

targets:
  default:
    filesets: [rtl]
  lint:
    filesets: [rtl_with_cell_models]
    toplevel: Limber
    flow: lint
    flow_options:
      tool: verilator
",
        version = env!("CARGO_PKG_VERSION"),
    );
    files.push(File::new("limber.core", text));
    files
}

/// No file gets its name until all of them are complete.
fn write_whole(files: &[File], dir: &Path) -> io::Result<()> {
    fs::create_dir_all(dir)?;
    let staging = tempfile::tempdir_in(dir)?;
    let staged = |number: usize| staging.path().join(number.to_string());
    for (number, file) in files.iter().enumerate() {
        fs::write(staged(number), &file.contents)?;
        fs::create_dir_all(dir.join(&file.path).parent().unwrap_or(dir))?;
    }
    for (number, file) in files.iter().enumerate() {
        fs::rename(staged(number), dir.join(&file.path))?;
    }
    Ok(())
}
