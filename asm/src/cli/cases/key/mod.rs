//! `--key`: from key files to the values of an entry's inputs.
//!
//! No message quotes a file. The libraries' own errors are dropped, as they can hold a key's bytes.

mod asn1;
mod file;
mod numbers;
mod openssh;

use super::Assignments;
use crate::support::failure::wrong_call;
use crate::support::text;
use anyhow::{Result, ensure};
use num_bigint::BigUint;
use numbers::{Key, Kind, Parts};
use std::path::{Path, PathBuf};

/// What the entry takes, and where else its values come from.
pub struct Wanted<'a> {
    pub inputs: &'a [&'a str],
    pub typed: &'a Assignments,
    pub has_cases: bool,
}

impl Wanted<'_> {
    fn takes(&self, name: &str) -> bool {
        self.inputs.contains(&name)
    }

    fn takes_public(&self, kind: Kind) -> bool {
        kind.public_names().iter().all(|name| self.takes(name))
    }

    /// Both curves have a `scalar`, so it is the inputs for a point that tell which one is meant.
    fn is_for_another_curve(&self, kind: Kind) -> bool {
        kind != Kind::Rsa
            && !self.takes_public(kind)
            && [Kind::P256, Kind::X25519]
                .iter()
                .any(|curve| curve.public_names().iter().any(|name| self.takes(name)))
    }

    fn parts_of(&self, key: Key) -> Result<Parts> {
        let Key { kind, public, private: mut parts } = key;
        // The point that goes with a scalar is the peer's.
        if kind == Kind::Rsa || parts.is_empty() || !self.takes("scalar") {
            parts.extend(public);
        }
        parts.retain(|(name, _)| self.takes(name));
        if !parts.is_empty() && !self.is_for_another_curve(kind) {
            return Ok(parts);
        }
        let needed = Kind::ALL.into_iter().find(|&other| self.takes_public(other));
        Err(anyhow::Error::msg(match needed {
            Some(needed) => format!("it is {kind}, and the program takes {needed}"),
            None => format!(
                "it is {kind}, so --key is for a program with inputs such as {}",
                kind.public_names().join(" and ")
            ),
        }))
    }

    /// Whether an input is left that only a private key of this kind would give.
    fn lacks_private(&self, kind: Kind, given: &[Given]) -> bool {
        let names = kind.private_names();
        // Each case may bring a scalar, but a modulus has only one pair of primes.
        (kind == Kind::Rsa || !self.has_cases)
            && names.iter().all(|name| self.takes(name))
            && !self.typed.iter().any(|(name, _)| names.contains(&&**name))
            && !given.iter().any(|given| names.contains(&given.name))
    }
}

struct Given<'a> {
    name: &'static str,
    value: BigUint,
    kind: Kind,
    path: &'a Path,
}

fn add<'a>(
    given: &mut Vec<Given<'a>>,
    path: &'a Path,
    bytes: &[u8],
    wanted: &Wanted,
) -> Result<()> {
    let key = file::parse(bytes)?;
    let kind = key.kind;
    for (name, value) in wanted.parts_of(key)? {
        match given.iter().find(|earlier| earlier.name == name) {
            None => given.push(Given { name, value, kind, path }),
            Some(earlier) => ensure!(
                earlier.value == value,
                "it gives `{name}`, and so does {}{}",
                earlier.path.display(),
                if name == "scalar" { "; give the peer's public key" } else { "" }
            ),
        }
    }
    Ok(())
}

/// The values that these keys give to the entry's inputs.
pub fn read(paths: &[PathBuf], wanted: &Wanted) -> Result<Parts> {
    let mut given = Vec::new();
    for path in paths {
        add(&mut given, path, &text::read_bytes(path, text::USUAL_LIMIT)?, wanted)
            .map_err(|error| wrong_call(format!("{}: {error}", path.display())))?;
    }
    if let Some(public) = given.iter().find(|part| wanted.lacks_private(part.kind, &given)) {
        return Err(wrong_call(format!(
            "{}: it is a public key, and the program needs a private key",
            public.path.display()
        )));
    }
    Ok(given.into_iter().map(|given| (given.name, given.value)).collect())
}
