//! Gives a program's own things the names of instructions, and of what the library has inside it.
//! That must change no result.

use crate::coverage::{files, words};
use crate::sample::Sample;
use fastrand::Rng;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

/// The one word that can be no name.
const KEYWORD: &str = "in";

/// For each file of the library or of the instructions, the words of its code.
static FIRMWARE: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
    let sources = ["firmware/microcode/lib", "firmware/microcode/instructions"]
        .into_iter()
        .flat_map(|folder| files(folder, "uasm"));
    let names = |(_, text): (String, String)| {
        let code = text.lines().filter_map(|line| line.split([';', '"']).next());
        let names: BTreeSet<&str> =
            code.flat_map(words).filter(|word| word.starts_with(char::is_alphabetic)).collect();
        names.into_iter().map(String::from).collect()
    };
    sources.map(names).collect()
});

/// The generators name all that they declare with one letter and then a number.
fn is_own(word: &str) -> bool {
    let rest = word.strip_prefix(char::is_alphabetic).unwrap_or_default();
    !rest.is_empty() && rest.chars().all(|each| each.is_ascii_digit() || each == '_')
}

/// A word that the source does not have yet, in any letter case.
fn borrowed(rng: &mut Rng, taken: &mut BTreeSet<String>) -> String {
    loop {
        let file = &FIRMWARE[rng.usize(..FIRMWARE.len())];
        let word = &file[rng.usize(..file.len())];
        if taken.insert(word.to_lowercase()) {
            return word.clone();
        }
    }
}

fn renamed(source: &str, names: &BTreeMap<&str, String>) -> String {
    let mut is_quoted = false;
    let pieces =
        source.split_inclusive(|each: char| !each.is_alphanumeric() && each != '_').map(|piece| {
            let word = words(piece).next().unwrap_or_default();
            let new = names.get(word).filter(|_| !is_quoted);
            is_quoted ^= piece.ends_with('"');
            new.map_or(piece.into(), |new| piece.replacen(word, new, 1))
        });
    pieces.collect()
}

pub fn collide(sample: &Sample, rng: &mut Rng) -> Sample {
    let mut taken: BTreeSet<String> = words(&sample.source).map(str::to_lowercase).collect();
    taken.insert(KEYWORD.into());
    let own: BTreeSet<&str> = words(&sample.source).filter(|word| is_own(word)).collect();
    let names: BTreeMap<&str, String> =
        own.into_iter().map(|name| (name, borrowed(rng, &mut taken))).collect();
    let mut source = renamed(&sample.source, &names);
    let mut defines: BTreeMap<_, _> =
        sample.defines.iter().map(|(name, value)| (renamed(name, &names), value.clone())).collect();

    // These are never used.
    for _ in 0..12 {
        let name = borrowed(rng, &mut taken);
        let definition = if rng.bool() {
            defines.insert(name.clone(), rng.u16(..).into());
            format!(".const {name} = 1\n")
        } else {
            format!(
                ".macro {name} first, second\n.error \"the library has used this macro\"\n.end\n"
            )
        };
        source.insert_str(if rng.u8(..4) == 0 { source.len() } else { 0 }, &definition);
    }
    Sample { source, defines, ..sample.clone() }
}
