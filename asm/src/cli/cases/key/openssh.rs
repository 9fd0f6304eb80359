//! OpenSSH's private keys, and its public keys and certificates of one line.

use super::numbers::Key;
use super::refusals::{DAMAGED, other_algorithm};
use crate::spec::algorithm::Algorithm;
use anyhow::{Context, Result, bail};
use num_bigint::BigUint;
use ssh_key::private::KeypairData;
use ssh_key::public::{EcdsaPublicKey, KeyData};
use ssh_key::{Certificate, Mpint, PrivateKey, PublicKey};

fn number(number: &Mpint) -> BigUint {
    BigUint::from_bytes_be(number.as_bytes())
}

fn public(key: &KeyData) -> Result<Key> {
    match key {
        KeyData::Rsa(key) => Ok(Key::rsa_public(number(key.n()), number(key.e()))),
        KeyData::Ecdsa(point) => {
            let curve = match point {
                EcdsaPublicKey::NistP256(_) => Algorithm::P256,
                EcdsaPublicKey::NistP384(_) => Algorithm::P384,
                EcdsaPublicKey::NistP521(_) => Algorithm::P521,
            };
            Key::curve_public(curve, point.as_sec1_bytes())
        }
        KeyData::Ed25519(point) => Key::curve_public(Algorithm::Ed25519, point.as_ref()),
        KeyData::Dsa(_) => Err(other_algorithm("DSA")),
        KeyData::SkEcdsaSha2NistP256(_) | KeyData::SkEd25519(_) => {
            Err(other_algorithm("a FIDO token's"))
        }
        _ => Err(other_algorithm("unknown")),
    }
}

/// From the contents of the PEM block.
pub fn private(bytes: &[u8]) -> Result<Key> {
    let key = PrivateKey::from_bytes(bytes).ok().context(DAMAGED)?;
    // To decrypt a key of another algorithm would not help, so that is said first.
    let algorithm = public(key.public_key().key_data())?.algorithm;
    match key.key_data() {
        KeypairData::Rsa(pair) => {
            let (n, e, key) = (pair.public().n(), pair.public().e(), pair.private());
            Key::rsa_private([n, e, key.d(), key.p(), key.q(), key.iqmp()].map(number))
        }
        KeypairData::Ecdsa(pair) => {
            Key::curve_private(algorithm, pair.private_key_bytes(), Some(pair.public_key_bytes()))
        }
        KeypairData::Ed25519(pair) => {
            Key::curve_private(algorithm, pair.private.as_ref(), Some(pair.public.as_ref()))
        }
        _ => bail!("the key is encrypted; `ssh-keygen -p -N '' -f COPY` decrypts a copy of it"),
    }
}

/// The key on a line of a `.pub`, `authorized_keys` or `known_hosts` file, if there is one.
pub fn line(line: &str) -> Option<Result<Key>> {
    let words: Vec<&str> =
        line.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
    let pair = words.windows(2).find(|pair| {
        ["ssh-", "ecdsa-", "sk-"].iter().any(|prefix| pair[0].starts_with(prefix))
            && pair[1].starts_with("AAAA")
    })?;
    let data = if pair[0].contains("-cert-") {
        Certificate::from_openssh(&pair.join(" ")).map(|signed| signed.public_key().clone())
    } else {
        PublicKey::from_openssh(&pair.join(" ")).map(KeyData::from)
    };
    Some(
        data.ok().context("the key is damaged, or is not on one line").and_then(|key| public(&key)),
    )
}
