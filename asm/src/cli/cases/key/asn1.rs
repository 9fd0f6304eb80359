//! Keys and certificates in DER: PKCS#1, PKCS#8, SEC1, SubjectPublicKeyInfo and X.509.

use super::numbers::{DAMAGED, Key, ed25519, other_algorithm, other_curve};
use anyhow::{Context, Result, bail, ensure};
use num_bigint::BigUint;
use pkcs1::{RsaPrivateKeyRef, RsaPublicKeyRef, UintRef};
use pkcs8::der::asn1::{AnyRef, OctetStringRef};
use pkcs8::der::{Decode, Encode, Tag, Tagged};
use pkcs8::{AlgorithmIdentifierRef, ObjectIdentifier, PrivateKeyInfoRef, SubjectPublicKeyInfoRef};
use sec1::EcPrivateKey;
use x509_cert::certificate::{CertificateInner, Raw};

pub const ENCRYPTED: &str = "the key is encrypted; `openssl pkey -in FILE -out NEW` decrypts it";
const TWO_PRIME_FIELDS: usize = 9;

/// What a structure is, going by the types of its fields. DER has no label, and PEM's can be wrong.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    RsaPrivate,
    RsaPublic,
    DsaPrivate,
    Sec1,
    Pkcs8,
    EncryptedPkcs8,
    Pkcs12,
    PublicKeyInfo,
    Certificate,
}

pub struct Structure<'a> {
    pub form: Form,
    der: &'a [u8],
    fields: Vec<AnyRef<'a>>,
}

impl<'a> Structure<'a> {
    /// Takes a structure of a known form off the front of `bytes`.
    pub fn take(bytes: &mut &'a [u8]) -> Option<Structure<'a>> {
        use Tag::{BitString, Integer, OctetString, Sequence};
        let (fields, rest) = Vec::<AnyRef>::from_der_partial(bytes).ok()?;
        let form = match fields.iter().map(Tagged::tag).collect::<Vec<_>>()[..] {
            [Integer, Integer] => Form::RsaPublic,
            [Integer, Integer, _, _, _, _] => Form::DsaPrivate,
            [Integer, Integer, ..] => Form::RsaPrivate,
            [Integer, OctetString, ..] => Form::Sec1,
            [Integer, Sequence, OctetString, ..] => Form::Pkcs8,
            [Integer, Sequence] | [Integer, Sequence, Sequence] => Form::Pkcs12,
            [Sequence, OctetString] => Form::EncryptedPkcs8,
            [Sequence, BitString] => Form::PublicKeyInfo,
            [Sequence, Sequence, BitString] => Form::Certificate,
            _ => return None,
        };
        let der = bytes.split_off(..bytes.len() - rest.len())?;
        Some(Structure { form, der, fields })
    }

    pub fn key(&self) -> Result<Key> {
        match self.form {
            Form::RsaPrivate => rsa_private(self.der),
            Form::RsaPublic => rsa_public(self.der),
            Form::DsaPrivate => Err(other_algorithm("DSA")),
            Form::Sec1 => {
                let parameters = self.fields.get(2).map(|field| AnyRef::from_der(field.value()));
                require_p256(parameters.and_then(Result::ok))?;
                p256_private(self.der)
            }
            Form::Pkcs8 => private_key_info(self.der),
            Form::EncryptedPkcs8 => bail!(ENCRYPTED),
            Form::Pkcs12 => {
                bail!(
                    "it is a PKCS#12 bundle; `openssl pkcs12 -in FILE -nodes -out NEW` unpacks it"
                )
            }
            Form::PublicKeyInfo => public_key_info(self.der),
            Form::Certificate => certificate(self.der),
        }
    }
}

/// Reads the structure that `bytes` start with.
pub fn key(mut bytes: &[u8]) -> Result<Key> {
    Structure::take(&mut bytes).context(DAMAGED)?.key()
}

fn decode<'a, T: Decode<'a>>(der: &'a [u8]) -> Result<T> {
    T::from_der(der).ok().context(DAMAGED)
}

fn number(number: UintRef) -> BigUint {
    BigUint::from_bytes_be(number.as_bytes())
}

fn rsa_private(der: &[u8]) -> Result<Key> {
    let fields: Vec<AnyRef> = decode(der)?;
    ensure!(fields.len() <= TWO_PRIME_FIELDS, "the key has over two primes");
    let key: RsaPrivateKeyRef = decode(der)?;
    let (n, e, d) = (key.modulus, key.public_exponent, key.private_exponent);
    Key::rsa_private([n, e, d, key.prime1, key.prime2, key.coefficient].map(number))
}

fn rsa_public(der: &[u8]) -> Result<Key> {
    let key: RsaPublicKeyRef = decode(der)?;
    Ok(Key::rsa_public(number(key.modulus), number(key.public_exponent)))
}

fn p256_private(der: &[u8]) -> Result<Key> {
    let key: EcPrivateKey = decode(der)?;
    Key::p256_private(key.private_key, key.public_key)
}

fn require_p256(parameters: Option<AnyRef>) -> Result<()> {
    let parameters = parameters.context("the key does not name its curve")?;
    ensure!(
        parameters.tag() != Tag::Sequence,
        "its curve is spelt out, not named; `openssl ec -in FILE -param_enc named_curve` rewrites \
         it, with `-pubin` for a public key"
    );
    let curve: ObjectIdentifier = parameters.decode_as().ok().context(DAMAGED)?;
    Err(other_curve(match &*curve.to_string() {
        "1.2.840.10045.3.1.7" => return Ok(()),
        "1.3.132.0.10" => "secp256k1",
        "1.3.132.0.33" => "P-224",
        "1.3.132.0.34" => "P-384",
        "1.3.132.0.35" => "P-521",
        oid if oid.starts_with("1.3.36.3.3.2.8.") => "one of Brainpool's",
        _ => "another",
    }))
}

enum Algorithm {
    Rsa,
    P256,
    X25519,
}

fn algorithm(identifier: AlgorithmIdentifierRef) -> Result<Algorithm> {
    match &*identifier.oid.to_string() {
        // rsaEncryption and RSASSA-PSS.
        "1.2.840.113549.1.1.1" | "1.2.840.113549.1.1.10" => Ok(Algorithm::Rsa),
        "1.2.840.10045.2.1" => require_p256(identifier.parameters).map(|()| Algorithm::P256),
        "1.3.101.110" => Ok(Algorithm::X25519),
        "1.3.101.111" => Err(other_algorithm("X448")),
        "1.3.101.112" => Err(ed25519()),
        "1.3.101.113" => Err(other_algorithm("Ed448")),
        "1.2.840.10040.4.1" => Err(other_algorithm("DSA")),
        _ => Err(other_algorithm("unknown")),
    }
}

fn private_key_info(der: &[u8]) -> Result<Key> {
    let info: PrivateKeyInfoRef = decode(der)?;
    let inner = info.private_key.as_bytes();
    match algorithm(info.algorithm)? {
        Algorithm::Rsa => rsa_private(inner),
        Algorithm::P256 => p256_private(inner),
        Algorithm::X25519 => Key::x25519_private(decode::<&OctetStringRef>(inner)?.as_bytes()),
    }
}

fn public_key_info(der: &[u8]) -> Result<Key> {
    let info: SubjectPublicKeyInfoRef = decode(der)?;
    let inner = info.subject_public_key.raw_bytes();
    match algorithm(info.algorithm)? {
        Algorithm::Rsa => rsa_public(inner),
        Algorithm::P256 => Key::p256_public(inner),
        Algorithm::X25519 => Key::x25519_public(inner),
    }
}

/// Only the key is wanted, so nothing is verified, and RFC 5280's limits are not enforced.
fn certificate(der: &[u8]) -> Result<Key> {
    let certificate = CertificateInner::<Raw>::from_der(der)
        .ok()
        .context("it is a damaged certificate, or a request for one")?;
    let info = certificate.tbs_certificate().subject_public_key_info();
    public_key_info(&info.to_der().ok().context(DAMAGED)?)
}
