//! Which inputs take the keys of ML-KEM and ML-DSA, and the two keys of X25519MLKEM768.

use super::numbers::Key;
use super::wanted::{ONLY_PUBLIC, Wanted, a_key_of, refuse, standard_algorithms};
use super::{Part, ml_kem};
use crate::spec::algorithm::Algorithm;
use anyhow::{Context, Result, anyhow, bail, ensure};

/// Runs ML-KEM's key generation on a core: from a seed to the private key.
pub type KeyGeneration<'a> = &'a mut dyn FnMut(Algorithm, &[u8]) -> Result<Vec<u8>>;

/// In the order in which TLS joins them.
const HYBRID: [Algorithm; 2] = [Algorithm::MlKem768, Algorithm::X25519];

/// The inputs that take both keys, and their bytes.
const HYBRID_INPUTS: [(&str, u32); 2] = [("seed", 96), ("public", 1216)];

const EXPANDS: &str =
    "`openssl pkey -in FILE -provparam ml-kem.output_formats=seed-priv -out NEW` expands it";

/// With a seed alone expanded, and with its parts checked against each other.
fn with_expanded(key: Key, generate: KeyGeneration) -> Result<Key> {
    let is_short = key.algorithm.is_ml_kem() && key.expanded().is_none();
    let Some(seed) = key.seed().filter(|_| is_short) else {
        return ml_kem::check_parts_agree(&key).map(|()| key);
    };
    let expanded = generate(key.algorithm, seed)
        .map_err(|cause| anyhow!("it holds only the key's seed, and {cause:#}; {EXPANDS}"))?;
    let whole = Key::lattice_private(key.algorithm, seed, &expanded)?;
    ensure!(key.public.is_empty() || key.public == whole.public, "it holds more than one key");
    Ok(whole)
}

impl Wanted<'_> {
    pub(super) fn is_hybrid(&self) -> bool {
        let named = standard_algorithms(self.entries.iter());
        let takes_both =
            |&(name, bytes): &(&str, u32)| self.input(name).is_some_and(|it| it.bits == 8 * bytes);
        HYBRID.iter().all(|half| named.contains(half)) && HYBRID_INPUTS.iter().any(takes_both)
    }

    fn check_named(&self, algorithm: Algorithm) -> Result<()> {
        let named = standard_algorithms(self.entries.iter());
        if named.contains(&algorithm) {
            return Ok(());
        }
        let needed = if named.is_empty() { self.guessed() } else { named };
        ensure!(
            !needed.is_empty(),
            "it is {}, and the program does not name its algorithm; if it is for this one, add \
             `.algorithm \"{algorithm}\"` to its source",
            a_key_of(algorithm)
        );
        refuse(algorithm, &needed).map(drop)
    }

    /// As on a curve, a private key gives its public half only where no input takes the private one.
    pub(super) fn lattice_part(&self, key: Key, generate: KeyGeneration) -> Result<Part> {
        let algorithm = key.algorithm;
        self.check_named(algorithm)?;
        let part = |name, bytes: &[u8]| Part {
            name,
            algorithm,
            bytes: bytes.into(),
            is_private: name != "public",
        };
        let private_name = ["private", "seed"].into_iter().find(|name| self.input(name).is_some());
        match private_name.filter(|_| !key.private.is_empty()) {
            Some("seed") => {
                ml_kem::check_parts_agree(&key)?;
                let lost = "it holds only the expanded key, from which no seed can be had";
                Ok(part("seed", key.seed().context(lost)?))
            }
            Some(name) => {
                let key = with_expanded(key, generate)?;
                Ok(part(name, key.expanded().context("it holds only the key's seed")?))
            }
            None if self.input("public").is_some() => {
                let key = with_expanded(key, generate)?;
                let public = key.public.first().context(
                    "it is a private key, and the program takes a public key; \
                     `openssl pkey -in FILE -pubout -out NEW` gives that",
                )?;
                Ok(part("public", public))
            }
            None if private_name.is_some() => bail!(ONLY_PUBLIC),
            None => bail!(
                "it is {}, so --key is for a program with an input `public`, `private` or `seed`",
                a_key_of(algorithm)
            ),
        }
    }
}

/// One part for each input of the hybrid exchange, from its two halves.
pub fn joined(halves: &[Part]) -> Result<Vec<Part>> {
    let mut parts = Vec::new();
    for (name, _) in HYBRID_INPUTS {
        let half =
            |algorithm| halves.iter().find(|it| it.name == name && it.algorithm == algorithm);
        let Some(given) = HYBRID.into_iter().find_map(half) else { continue };
        let mut bytes = Vec::new();
        for algorithm in HYBRID {
            let kind = if given.is_private { "private" } else { "public" };
            let lacking = || {
                format!("`{name}` also takes an {algorithm} {kind} key; give that as another --key")
            };
            bytes.extend(&half(algorithm).with_context(lacking)?.bytes);
        }
        parts.push(Part { bytes, ..*given });
    }
    Ok(parts)
}
