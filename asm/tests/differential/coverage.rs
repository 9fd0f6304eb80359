//! All that users can write, as the project's own sources list it, and what of that a program has.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const FORMS: [&str; 3] = ["weierstrass", "montgomery", "edwards"];
const MODULI: [&str; 2] = [" on a constant modulus", " on a run-time modulus"];

/// The name and text of each file with this extension, in a folder of the project or below it.
pub fn files(folder: impl AsRef<Path>, extension: &str) -> Vec<(String, String)> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap();
    let paths: BTreeSet<_> = entries.map(|entry| entry.unwrap().path()).collect();
    let read = |path: &Path| match path.extension() {
        None => files(path, extension),
        Some(other) if other != extension => Vec::new(),
        Some(_) => vec![(
            path.file_stem().unwrap().display().to_string(),
            std::fs::read_to_string(path).unwrap(),
        )],
    };
    paths.iter().flat_map(|path| read(path)).collect()
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|each: char| !each.is_alphanumeric() && each != '_').filter(|word| !word.is_empty())
}

fn first_word(text: &str) -> &str {
    text.split_whitespace().next().unwrap_or_default()
}

/// What follows this directive, on each line that has it.
fn headings<'a>(source: &'a str, directive: &'a str) -> impl Iterator<Item = &'a str> {
    source.lines().filter_map(move |line| line.trim().strip_prefix(directive)).map(str::trim)
}

fn between(text: &str, quote: char) -> impl Iterator<Item = &str> {
    text.split(quote).skip(1).step_by(2)
}

/// Each instruction's name, and the kinds of its operands.
fn instructions() -> Vec<(String, Vec<String>)> {
    let kinds = |heading: &str| {
        let kinds = heading.split(',').filter_map(|operand| operand.split_whitespace().nth_back(1));
        (first_word(heading).trim_end_matches(',').into(), kinds.map(String::from).collect())
    };
    let sources = files("firmware/microcode/instructions", "uasm");
    sources.iter().flat_map(|(_, source)| headings(source, ".instruction ")).map(kinds).collect()
}

/// The parser's own lists, but for the directives of machine code.
fn directives() -> Vec<String> {
    let source = include_str!("../../src/assembler/syntax/mod.rs");
    let lists = source.split("const ").skip(1).filter(|list| !list.starts_with("MACHINE_"));
    let quoted =
        lists.filter_map(|list| list.split("];").next()).flat_map(|list| between(list, '"'));
    quoted.filter(|word| word.starts_with('.')).map(String::from).collect()
}

/// The code in the columns of the manual's tables that have this title.
fn documented(page: &str, title: &str) -> Vec<String> {
    let (mut column, mut names) = (None, Vec::new());
    for line in page.lines() {
        let cells: Vec<&str> = line.split('|').map(str::trim).collect();
        match column {
            _ if !line.starts_with('|') => column = None,
            None => column = cells.iter().position(|cell| *cell == title),
            Some(at) => {
                names.extend(between(cells[at], '`').map(|code| first_word(code).to_string()))
            }
        }
    }
    names
}

/// The modules of all sizes of this one's lattice scheme. Any other module has none.
fn sizes_of(module: &str) -> Vec<String> {
    let scheme = |module: &str| module.trim_end_matches(char::is_numeric).to_string();
    let modules = files("firmware/microcode/lib/lattices", "uasm").into_iter();
    modules.map(|(other, _)| other).filter(|other| scheme(other) == scheme(module)).collect()
}

/// The manual writes `h.` for each hash, `c.` for each form of curve that has the macro, and one size
/// of a lattice scheme for all.
fn macros() -> Vec<String> {
    let has = |form: &str, name: &str| {
        let own =
            files("firmware/microcode/lib", "uasm").into_iter().filter(|(stem, _)| stem == form);
        let parts = if form == FORMS[0] {
            files("firmware/microcode/lib/weierstrass", "uasm")
        } else {
            Vec::new()
        };
        own.chain(parts)
            .any(|(_, source)| headings(&source, ".macro ").any(|line| first_word(line) == name))
    };
    let mut names = Vec::new();
    for (_, page) in files("docs", "md") {
        let in_prose = between(&page, '`')
            .filter(|code| code.starts_with("c."))
            .map(|code| first_word(code).into());
        for name in documented(&page, "Macro").into_iter().chain(in_prose) {
            match name.split_once('.') {
                Some(("h", name)) => names.extend(
                    files("firmware/microcode/lib/hashes", "uasm")
                        .iter()
                        .map(|(hash, _)| format!("{hash}.{name}")),
                ),
                Some(("c", name)) => names.extend(
                    FORMS
                        .iter()
                        .filter(|form| has(form, name))
                        .map(|form| format!("{form}.{name}")),
                ),
                Some((module, name)) if !sizes_of(module).is_empty() => {
                    names.extend(sizes_of(module).iter().map(|size| format!("{size}.{name}")))
                }
                _ => names.push(name),
            }
        }
    }
    names
}

/// Too long for an integer on every core that is drawn.
fn is_long_string(declaration: &str) -> bool {
    let bytes = declaration
        .split_once("bytes=")
        .and_then(|(_, rest)| words(rest).next()?.parse::<u32>().ok());
    bytes.is_some_and(|bytes| bytes > 128)
}

/// What a source declares.
#[derive(Default)]
struct Declared<'a> {
    kinds: BTreeMap<&'a str, &'static str>,
    /// Of each residue.
    moduli: BTreeMap<&'a str, &'a str>,
    /// One of `MODULI`, for each modulus that the program sets itself.
    settings: BTreeMap<&'a str, &'static str>,
    /// Of each curve's module.
    forms: BTreeMap<&'a str, &'a str>,
}

impl<'a> Declared<'a> {
    fn of(source: &'a str) -> Self {
        let (mut declared, mut module) = (Declared::default(), "");
        for (word, rest) in source.lines().filter_map(|line| line.split_once(' ')) {
            let names = rest.split(',').filter(|part| !part.contains('='));
            let names = names.filter_map(|part| words(part.split('[').next()?).last());
            let kind = match word {
                ".input" | ".output" | ".integer" if is_long_string(rest) => Some("bytes"),
                ".input" | ".output" | ".integer" => Some("integer"),
                ".key" if rest.contains("modulus_bits=") => Some("constants"),
                _ => ["residue", "small", "modulus", "key", "prime", "polynomial", "factor"]
                    .into_iter()
                    .find(|kind| word.strip_prefix('.') == Some(kind)),
            };
            for (name, kind) in names.filter_map(|name| Some((name, kind?))) {
                declared.kinds.insert(name, kind);
                declared.moduli.extend(rest.split_once("mod=").map(|(_, modulus)| (name, modulus)));
            }
            match word {
                ".module" => module = rest,
                ".include" => declared.forms.extend(
                    FORMS.into_iter().find(|form| rest.contains(form)).map(|form| (module, form)),
                ),
                _ => {}
            }
        }
        for (modulus, value) in
            headings(source, "setmod ").filter_map(|operands| operands.split_once(", "))
        {
            let value = operands(value)[0];
            declared
                .settings
                .insert(modulus, MODULI[usize::from(declared.kind(value) != "constant")]);
        }
        declared
    }

    /// An operand has the kind of the first register in it.
    fn kind(&self, operand: &str) -> &'static str {
        let constant = if operand.trim().starts_with('"') { "text" } else { "constant" };
        words(operand)
            .find_map(|word| self.kinds.get(word).copied().filter(|_| constant != "text"))
            .unwrap_or(constant)
    }

    fn setting(&self, operands: &str) -> Option<&'static str> {
        words(operands)
            .find_map(|word| self.settings.get(self.moduli.get(word).unwrap_or(&word)).copied())
    }
}

/// At the commas that are outside brackets and quotes.
fn operands(text: &str) -> Vec<&str> {
    let (mut depth, mut is_quoted) = (0, false);
    let is_between = |each: char| {
        is_quoted ^= each == '"';
        depth += i32::from(each == '(') - i32::from(each == ')');
        each == ',' && depth == 0 && !is_quoted
    };
    text.split(is_between).collect()
}

pub struct Coverage {
    instructions: Vec<(String, Vec<String>)>,
    listed: BTreeSet<String>,
    counts: BTreeMap<String, u64>,
}

fn overload((name, kinds): &(String, Vec<String>)) -> String {
    format!("{name} {}", kinds.join(", ")).trim_end().into()
}

impl Coverage {
    pub fn new() -> Coverage {
        let instructions = instructions();
        let reference = include_str!("../../../docs/language-reference.md");
        let mut control = documented(reference, "Instruction");
        control.retain(|name| instructions.iter().all(|(defined, _)| defined != name));
        let lists = [instructions.iter().map(overload).collect(), control, directives(), macros()];
        assert!(
            lists.iter().all(|list| list.len() > 4),
            "a list is no longer where it was: {lists:?}"
        );
        Coverage {
            instructions,
            listed: lists.into_iter().flatten().collect(),
            counts: BTreeMap::new(),
        }
    }

    /// The instruction of this name that has just such operands, or else the only one that takes them.
    fn meant(&self, name: &str, given: &[&str]) -> Option<String> {
        let takes = |(kind, given): (&String, &&str)| {
            kind == given
                || *given == "constant" && !["text", "polynomial", "factor"].contains(&&**kind)
                || (kind == "bytes" && *given == "integer")
        };
        let suiting: Vec<_> = self
            .instructions
            .iter()
            .filter(|(defined, kinds)| {
                defined == name && kinds.len() == given.len() && kinds.iter().zip(given).all(takes)
            })
            .collect();
        let has_number = |kinds: &[String]| kinds.last().is_some_and(|kind| kind == "number");
        suiting
            .iter()
            .copied()
            .find(|(_, kinds)| suiting.len() == 1 || kinds == given || has_number(kinds))
            .map(overload)
    }

    /// What a generator's source has, before any name in it is made to collide.
    pub fn drawn(&self, source: &str) -> BTreeSet<String> {
        let (declared, mut drawn) = (Declared::of(source), BTreeSet::new());
        for line in source.lines() {
            let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
            let given: Vec<&str> =
                operands(rest).into_iter().map(|operand| declared.kind(operand)).collect();
            let of_curve = word
                .split_once('.')
                .and_then(|(module, name)| Some(format!("{}.{name}", declared.forms.get(module)?)));
            let name = of_curve.or_else(|| self.meant(word, &given)).unwrap_or(word.into());
            if self.listed.contains(&name) {
                let setting = declared.setting(rest).filter(|_| !word.starts_with('.'));
                drawn.extend(setting.map(|setting| format!("{name}{setting}")));
                drawn.insert(name);
            }
        }
        drawn
    }

    pub fn count(&mut self, source: &str) {
        for name in self.drawn(source) {
            *self.counts.entry(name).or_default() += 1;
        }
    }

    /// Whatever has had one kind of modulus must have had the other too.
    pub fn missing(&self) -> BTreeSet<String> {
        let with_moduli =
            self.listed.iter().map(|name| MODULI.map(|setting| format!("{name}{setting}")));
        let with_moduli =
            with_moduli.filter(|both| both.iter().any(|each| self.counts.contains_key(each)));
        let wanted = self.listed.iter().cloned().chain(with_moduli.flatten());
        wanted.filter(|name| !self.counts.contains_key(name)).collect()
    }

    pub fn counts(&self) -> &BTreeMap<String, u64> {
        &self.counts
    }
}
