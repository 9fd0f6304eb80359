//! Reads an RSA key as OpenSSL writes it: PKCS#1 or PKCS#8, private or public, in PEM.

use super::Assignments;
use crate::support::failure::wrong_call;
use crate::support::text;
use anyhow::{Context, Result, bail, ensure};
use num_bigint::BigUint;
use pkcs1::der::Decode;
use pkcs1::{RsaPrivateKeyRef, RsaPublicKeyRef, UintRef};
use pkcs8::{ObjectIdentifier, PrivateKeyInfoRef, SubjectPublicKeyInfoRef};
use std::path::PathBuf;

/// A key's numbers, by the names that the RSA programs give them.
pub type Parts = Vec<(&'static str, BigUint)>;

/// rsaEncryption and RSASSA-PSS.
const RSA: [ObjectIdentifier; 2] = [
    ObjectIdentifier::new_unwrap("1.2.840.113549.1.1.1"),
    ObjectIdentifier::new_unwrap("1.2.840.113549.1.1.10"),
];
const DAMAGED: &str = "the key is damaged";
const NOT_RSA: &str = "it is not an RSA key";

fn parts<const N: usize>(numbers: [(&'static str, UintRef); N]) -> Parts {
    numbers.map(|(name, number)| (name, BigUint::from_bytes_be(number.as_bytes()))).into()
}

fn private(der: &[u8]) -> Result<Parts> {
    let key = RsaPrivateKeyRef::from_der(der)
        .ok()
        .context("the key is damaged, or has over two primes")?;
    Ok(parts([
        ("n", key.modulus),
        ("e", key.public_exponent),
        ("p", key.prime1),
        ("q", key.prime2),
        ("dp", key.exponent1),
        ("dq", key.exponent2),
        ("qinv", key.coefficient),
    ]))
}

fn public(der: &[u8]) -> Result<Parts> {
    let key = RsaPublicKeyRef::from_der(der).ok().context(DAMAGED)?;
    Ok(parts([("n", key.modulus), ("e", key.public_exponent)]))
}

/// The libraries' own errors are dropped, as they can quote the key's bytes.
fn parse(text: &str) -> Result<Parts> {
    let blocks = pem::parse_many(text).ok().context(DAMAGED)?;
    let keys: Vec<&pem::Pem> =
        blocks.iter().filter(|block| block.tag().ends_with(" KEY")).collect();
    let block = match keys[..] {
        [block] => block,
        [] => bail!("it holds no key in PEM; `openssl pkey` converts one"),
        _ => bail!("it holds more than one key"),
    };
    ensure!(
        block.tag() != "ENCRYPTED PRIVATE KEY" && block.headers().get("DEK-Info").is_none(),
        "the key is encrypted; `openssl pkey` decrypts it"
    );
    match block.tag() {
        "RSA PRIVATE KEY" => private(block.contents()),
        "RSA PUBLIC KEY" => public(block.contents()),
        "PRIVATE KEY" => {
            let info = PrivateKeyInfoRef::from_der(block.contents()).ok().context(DAMAGED)?;
            ensure!(RSA.contains(&info.algorithm.oid), NOT_RSA);
            private(info.private_key.as_bytes())
        }
        "PUBLIC KEY" => {
            let info = SubjectPublicKeyInfoRef::from_der(block.contents()).ok().context(DAMAGED)?;
            ensure!(RSA.contains(&info.algorithm.oid), NOT_RSA);
            public(info.subject_public_key.raw_bytes())
        }
        _ => bail!(NOT_RSA),
    }
}

/// What the entry takes, and where else its values come from.
pub struct Wanted<'a> {
    pub inputs: &'a [&'a str],
    pub typed: &'a Assignments,
    pub has_cases: bool,
}

pub fn read(paths: &[PathBuf], wanted: &Wanted) -> Result<Parts> {
    let mut all = Parts::new();
    for path in paths {
        let mut parts = parse(&text::read(path, text::USUAL_LIMIT)?)
            .map_err(|error| wrong_call(format!("{}: {error}", path.display())))?;
        parts.retain(|(name, _)| wanted.inputs.contains(name));
        if parts.is_empty() {
            return Err(wrong_call("--key is for a program with inputs such as n and e"));
        }
        all.extend(parts);
    }
    let has_p = wanted.typed.iter().any(|(name, _)| name == "p")
        || all.iter().any(|(name, _)| *name == "p");
    if !all.is_empty() && wanted.inputs.contains(&"p") && !has_p && !wanted.has_cases {
        return Err(wrong_call("the key is public, and the program needs a private key"));
    }
    Ok(all)
}
