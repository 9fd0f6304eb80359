//! The sources that the binary carries, so that it builds without a checkout.

use crate::spec::isa;
use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use serde::de::DeserializeOwned;
use std::fs;
use std::path::{Path, PathBuf};

static SCALA: Dir = include_dir!("$CARGO_MANIFEST_DIR/hw/src");
static DRIVER: Dir = include_dir!("$CARGO_MANIFEST_DIR/firmware/driver");
static GLUE: Dir = include_dir!("$CARGO_MANIFEST_DIR/firmware/glue");
static MONITOR: Dir = include_dir!("$CARGO_MANIFEST_DIR/firmware/monitor");
static RUNTIME: Dir = include_dir!("$CARGO_MANIFEST_DIR/firmware/runtime");
static PYTHON: Dir = include_dir!("$CARGO_MANIFEST_DIR/soc/litex_limber");

const ISA: &str = include_str!("../../../hw/isa.toml");
const REQUIREMENTS: &str = include_str!("../../../scripts/requirements.txt");

/// An input of a build, and where it goes in the build's folder.
#[derive(Clone)]
pub struct File {
    pub path: PathBuf,
    pub contents: Vec<u8>,
}

impl File {
    pub fn new(path: impl Into<PathBuf>, contents: impl Into<Vec<u8>>) -> File {
        File { path: path.into(), contents: contents.into() }
    }

    /// Takes an earlier build's product.
    pub fn read(dir: &Path, path: impl AsRef<Path>) -> Result<File> {
        let source = dir.join(&path);
        let contents =
            fs::read(&source).with_context(|| format!("cannot read {}", source.display()))?;
        Ok(File::new(path.as_ref(), contents))
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.contents)
            .context(format!("cannot parse {}", self.path.display()))
    }

    pub fn has_extension(&self, extension: &str) -> bool {
        self.path.extension().is_some_and(|found| found == extension)
    }
}

/// Every file of a folder with one of these extensions, in a fixed order.
pub fn read_all(dir: &Path, extensions: &[&str]) -> Result<Vec<File>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(dir).with_context(|| format!("cannot read {}", dir.display()))? {
        let name = PathBuf::from(entry?.file_name());
        if name.extension().is_some_and(|found| extensions.iter().any(|wanted| found == *wanted)) {
            files.push(File::read(dir, name)?);
        }
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(files)
}

pub fn write_all(files: &[File], dir: &Path) -> Result<()> {
    for file in files {
        let path = dir.join(&file.path);
        fs::create_dir_all(path.parent().unwrap_or(dir))
            .and_then(|()| fs::write(&path, &file.contents))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

fn top_files(dir: &Dir, under: &str) -> Vec<File> {
    let place = |path: &Path| Path::new(under).join(path);
    dir.files().map(|file| File::new(place(file.path()), file.contents())).collect()
}

fn all_files(dir: &Dir, under: &str) -> Vec<File> {
    let mut files = top_files(dir, under);
    files.extend(dir.dirs().flat_map(|inner| all_files(inner, under)));
    files
}

pub fn generator() -> Vec<File> {
    let mut files = all_files(&SCALA, "hw/src");
    files.push(File::new("hw/isa.toml", ISA));
    files.push(File::new("build.sc", include_str!("../../../build.sc")));
    files
}

/// All of the driver but `limber_programs.h`, which depends on the core.
pub fn driver() -> Vec<File> {
    let mut files = vec![File::new("limber_isa.h", isa::C_HEADER)];
    files.extend(DRIVER.files().map(|file| File::new(file.path(), with_its_parts(file))));
    files
}

/// A file of the driver, with each of its parts in place of the line that includes it.
fn with_its_parts(file: &include_dir::File) -> String {
    let part = |line: &str| {
        let path = line.strip_prefix("#include \"")?.trim_end().strip_suffix('"')?;
        DRIVER.get_file(path).filter(|_| path.starts_with("parts/"))?.contents_utf8()
    };
    let text = file.contents_utf8().expect("a source");
    text.split_inclusive('\n').map(|line| part(line).unwrap_or(line)).collect()
}

/// The portable part of the monitor, beside the part of the driver that it uses.
pub fn monitor() -> Vec<File> {
    let mut files = driver();
    files.retain(|file| !file.has_extension("c") || file.path == Path::new("limber.c"));
    files.extend(top_files(&MONITOR, ""));
    files
}

/// What a user's firmware may want besides the driver. In folders, it stays out of a build of `*.c`.
pub fn glue_and_monitor() -> Vec<File> {
    // The monitor's own folders are for Limber's SoC, and need its runtime.
    let mut files = [all_files(&GLUE, "glue"), top_files(&MONITOR, "monitor")].concat();
    files.retain(|file| !file.has_extension("pyc"));
    files
}

/// What starts any firmware on a SoC.
pub fn runtime() -> Vec<File> {
    top_files(&RUNTIME, "")
}

pub fn monitor_firmware() -> Vec<File> {
    let mut files = monitor();
    files.extend(MONITOR.dirs().flat_map(|dir| all_files(dir, "")));
    files
}

pub fn python() -> Vec<File> {
    let mut files = all_files(&PYTHON, "litex_limber");
    files.retain(|file| file.has_extension("py"));
    files.push(File::new("litex_limber/isa.toml", ISA));
    // New pins must not find what the old LiteX built.
    files.push(File::new("requirements.txt", REQUIREMENTS));
    files
}

/// A Python package with its version, as pip takes them.
pub fn pin(package: &str) -> &'static str {
    let is_it = |line: &&str| line.split_once("==").is_some_and(|(name, _)| name == package);
    REQUIREMENTS.lines().find(is_it).expect("a pinned package")
}

pub fn installer() -> Vec<File> {
    vec![
        File::new("scripts/install", include_str!("../../../scripts/install")),
        File::new("scripts/env.sh", include_str!("../../../scripts/env.sh")),
        File::new("scripts/requirements.txt", REQUIREMENTS),
    ]
}
