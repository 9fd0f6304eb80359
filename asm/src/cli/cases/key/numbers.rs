//! A key as numbers, whichever format it came in.

use anyhow::{Context, Error, Result, anyhow, ensure};
use curve25519_dalek::MontgomeryPoint;
use num_bigint::BigUint;
use p256::elliptic_curve::sec1::ToSec1Point;

/// Numbers by the names that the programs give them.
pub type Parts = Vec<(&'static str, BigUint)>;

pub const DAMAGED: &str = "the key is damaged";

#[derive(Clone, Copy, PartialEq, strum::Display)]
pub enum Kind {
    #[strum(to_string = "an RSA key")]
    Rsa,
    #[strum(to_string = "a P-256 key")]
    P256,
    #[strum(to_string = "an X25519 key")]
    X25519,
}

impl Kind {
    pub const ALL: [Kind; 3] = [Kind::Rsa, Kind::P256, Kind::X25519];

    pub fn public_names(self) -> &'static [&'static str] {
        match self {
            Kind::Rsa => &["n", "e"],
            Kind::P256 => &["x", "y"],
            Kind::X25519 => &["u"],
        }
    }

    pub fn private_names(self) -> &'static [&'static str] {
        match self {
            Kind::Rsa => &["p", "q", "dp", "dq", "qinv"],
            Kind::P256 | Kind::X25519 => &["scalar"],
        }
    }
}

pub struct Key {
    pub kind: Kind,
    pub public: Parts,
    /// Empty in a public key.
    pub private: Parts,
}

impl Key {
    fn public(kind: Kind, numbers: impl IntoIterator<Item = BigUint>) -> Key {
        let public = kind.public_names().iter().copied().zip(numbers).collect();
        Key { kind, public, private: Parts::new() }
    }

    fn with_private(self, numbers: impl IntoIterator<Item = BigUint>) -> Key {
        Key { private: self.kind.private_names().iter().copied().zip(numbers).collect(), ..self }
    }

    pub fn rsa_public(n: BigUint, e: BigUint) -> Key {
        Key::public(Kind::Rsa, [n, e])
    }

    pub fn rsa_private([n, e, d, p, q, qinv]: [BigUint; 6]) -> Result<Key> {
        ensure!(p.bits() > 1 && q.bits() > 1 && &p * &q == n, DAMAGED);
        let (dp, dq) = (&d % (&p - 1u8), &d % (&q - 1u8));
        Ok(Key::rsa_public(n, e).with_private([p, q, dp, dq, qinv]))
    }

    fn p256_point(point: p256::PublicKey) -> Key {
        let encoded = point.to_sec1_point(false);
        Key::public(Kind::P256, encoded.as_bytes()[1..].chunks(32).map(BigUint::from_bytes_be))
    }

    /// From a point in SEC1's encoding, compressed or not.
    pub fn p256_public(point: &[u8]) -> Result<Key> {
        ensure!(
            !matches!(point, [6 | 7, ..]),
            "its point is in hybrid form; `openssl ec -in FILE -conv_form uncompressed` rewrites \
             it, with `-pubin` for a public key"
        );
        let point = p256::PublicKey::from_sec1_bytes(point);
        Ok(Key::p256_point(point.ok().context("the key is damaged: its point is not on P-256")?))
    }

    /// A point that is stored beside the scalar must be the scalar's own.
    pub fn p256_private(scalar: &[u8], point: Option<&[u8]>) -> Result<Key> {
        // Some writers drop leading zeros, and some add one.
        let scalar = BigUint::from_bytes_be(scalar);
        let mut bytes = scalar.to_bytes_le();
        bytes.resize(bytes.len().max(32), 0);
        bytes.reverse();
        let secret = p256::SecretKey::from_slice(&bytes).ok().context(DAMAGED)?;
        let key = Key::p256_point(secret.public_key());
        if let Some(point) = point {
            ensure!(Key::p256_public(point)?.public == key.public, DAMAGED);
        }
        Ok(key.with_private([scalar]))
    }

    pub fn x25519_public(u: &[u8]) -> Result<Key> {
        ensure!(u.len() == 32, DAMAGED);
        Ok(Key::public(Kind::X25519, [BigUint::from_bytes_le(u)]))
    }

    pub fn x25519_private(scalar: &[u8]) -> Result<Key> {
        let point = MontgomeryPoint::mul_base_clamped(scalar.try_into().ok().context(DAMAGED)?);
        Ok(Key::x25519_public(point.as_bytes())?.with_private([BigUint::from_bytes_le(scalar)]))
    }
}

pub fn other_curve(name: &str) -> Error {
    anyhow!(
        "its curve is {name}, not P-256; `openssl ecparam -name prime256v1 -genkey` makes a new \
         key on P-256"
    )
}

pub fn ed25519() -> Error {
    anyhow!(
        "it is an Ed25519 key, which is for signatures; `openssl genpkey -algorithm X25519` makes \
         a new key for X25519"
    )
}

pub fn other_algorithm(name: &str) -> Error {
    anyhow!("its algorithm is {name}; only RSA, P-256 and X25519 keys are read")
}
