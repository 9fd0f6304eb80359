//! Imports go only downwards, and the modules of one level do not import each other.

use std::fs;
use std::path::{Path, PathBuf};

const LEVELS: [&[&str]; 5] = [
    &["support"],
    &["spec"],
    &["assembler", "model", "client"],
    &["toolchain", "inspect", "emit"],
    &["api", "cli", "fuzz"],
];

fn level(module: &str) -> usize {
    LEVELS
        .iter()
        .position(|level| level.contains(&module))
        .unwrap_or_else(|| panic!("`{module}` has no level"))
}

fn files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

/// The first name of each path that follows `crate::`.
fn imported(text: &str) -> Vec<&str> {
    let groups = text.split("crate::").skip(1).map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split('}').next().unwrap(),
        None => rest.split(|c: char| !c.is_alphabetic()).next().unwrap(),
    });
    groups
        .flat_map(|group| group.split(','))
        .map(|path| path.trim().split("::").next().unwrap())
        .collect()
}

#[test]
fn imports_go_one_way() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("asm/src");
    let mut checked = 0;
    for file in
        files(root.clone()).iter().filter(|file| file.extension().is_some_and(|e| e == "rs"))
    {
        let top = Path::new(file.strip_prefix(&root).unwrap().iter().next().unwrap());
        let module = top.file_stem().unwrap().to_str().unwrap();
        if ["lib", "main"].contains(&module) {
            continue;
        }
        for other in imported(&fs::read_to_string(file).unwrap()) {
            assert!(other == module || level(other) < level(module), "{file:?} imports {other}");
            checked += 1;
        }
    }
    assert!(checked > 100);
}
