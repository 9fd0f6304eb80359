//! Imports go only downwards, the modules of one level do not import each other, and none go in a circle.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

const LEVELS: [&[&str]; 5] = [
    &["support"],
    &["spec"],
    &["assembler", "model", "client"],
    &["toolchain", "inspect", "emit"],
    &["api", "cli", "fuzz"],
];

/// The names in a path, from the crate's root.
type Names = Vec<String>;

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

/// Each module below the root, with its text.
fn modules() -> Vec<(Names, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("asm/src");
    let module = |file: PathBuf| {
        let inside = file.strip_prefix(&root).unwrap().to_str()?.strip_suffix(".rs")?;
        let names = inside.trim_end_matches("/mod").split('/').map(String::from).collect();
        (!["lib", "main"].contains(&inside)).then(|| (names, fs::read_to_string(&file).unwrap()))
    };
    files(root.clone()).into_iter().filter_map(module).collect()
}

/// Reads a path such as `super::a::{b, c::D}` off the front of a text, and gives each that it stands for.
fn read_path(text: &mut &str, mut names: Names) -> Vec<Names> {
    if let Some(group) = text.strip_prefix('{') {
        let mut paths = Vec::new();
        *text = group;
        while !text.starts_with('}') {
            *text = text.trim_start_matches(',').trim_start();
            paths.extend(read_path(text, names.clone()));
            *text = &text[text.find([',', '}']).unwrap()..];
        }
        *text = &text[1..];
        return paths;
    }
    let name;
    (name, *text) = text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap());
    match name {
        "crate" => names.clear(),
        "super" => drop(names.pop()),
        _ => names.push(name.into()),
    }
    let Some(rest) = text.strip_prefix("::") else { return vec![names] };
    *text = rest;
    read_path(text, names)
}

/// The paths that start with one of these words.
fn imported(module: &Names, text: &str, starts: &[&str]) -> Vec<Names> {
    let places = starts.iter().flat_map(|start| text.match_indices(start)).map(|(at, _)| at);
    let places = places.filter(|&at| !text[..at].ends_with("::"));
    places.flat_map(|at| read_path(&mut &text[at..], module.clone())).collect()
}

#[test]
fn imports_go_one_way() {
    let mut checked = 0;
    for (module, text) in modules() {
        for path in imported(&module, &text, &["crate::"]) {
            let (own, other) = (&module[0], &path[0]);
            assert!(other == own || level(other) < level(own), "{module:?} imports {other}");
            checked += 1;
        }
    }
    assert!(checked > 100);
}

/// Among the files and folders of any one folder. They may all use what its `mod.rs` defines.
#[test]
fn imports_go_in_no_circle() {
    let mut imports = BTreeSet::new();
    // Unit tests may use any module, whether they stand in its file or in one of their own.
    let is_test = |module: &Names| module.last().is_some_and(|name| name == "tests");
    for (module, text) in modules().into_iter().filter(|(module, _)| !is_test(module)) {
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for path in imported(&module, code, &["crate::", "super::"]) {
            if let Some(parting) = module.iter().zip(&path).position(|(own, other)| own != other) {
                imports.insert((module[..=parting].join("::"), path[..=parting].join("::")));
            }
        }
    }
    assert!(imports.len() > 100);
    // An import in a circle has another before it, and another after it.
    let is_between = |(from, to): &&(String, String), all: &BTreeSet<(String, String)>| {
        all.iter().any(|other| other.1 == *from) && all.iter().any(|other| other.0 == *to)
    };
    loop {
        let between: BTreeSet<_> =
            imports.iter().filter(|import| is_between(import, &imports)).cloned().collect();
        if between == imports {
            break;
        }
        imports = between;
    }
    assert!(imports.is_empty(), "these imports go in circles: {imports:#?}");
}

/// The rest ask a decoded `Row`, and so need no change for a new unit.
#[test]
fn few_files_name_the_fields_of_a_control_word() {
    // A module's own tests, which end its file, may make up control words.
    let names_them =
        |text: &str| text.split("\nmod tests {").next().unwrap().contains("control_field");
    let naming = modules().into_iter().filter(|(_, text)| names_them(text));
    let others =
        naming.map(|(names, _)| names.join("::")).filter(|name| !name.starts_with("spec::units"));
    let expected = ["assembler::control_word", "spec::isa", "spec::row"].map(String::from);
    assert_eq!(others.collect::<BTreeSet<_>>(), expected.into());
}
