//! The points in keys on the four Weierstrass curves.

use super::refusals::DAMAGED;
use crate::spec::algorithm::Algorithm;
use crate::spec::bytes;
use anyhow::{Context, Result};
use p256::elliptic_curve::sec1::ToSec1Point;

const UNCOMPRESSED: u8 = 4;
/// Both coordinates, after a first byte that also tells whether y is odd.
const HYBRID: u8 = 6;

/// Evaluates an expression with `curve` as the crate of an algorithm.
macro_rules! on_curve {
    ($algorithm:expr, $curve:ident => $value:expr) => {
        match $algorithm {
            Algorithm::P256 => {
                use p256 as $curve;
                $value
            }
            Algorithm::P384 => {
                use p384 as $curve;
                $value
            }
            Algorithm::P521 => {
                use p521 as $curve;
                $value
            }
            Algorithm::Secp256k1 => {
                use k256 as $curve;
                $value
            }
            _ => None,
        }
    };
}

/// x and y, from any of SEC1's encodings of a point.
pub fn coordinates(algorithm: Algorithm, point: &[u8]) -> Result<Vec<Vec<u8>>> {
    let mut point = point.to_vec();
    if let [form, .., last] = &mut point[..]
        && *form == HYBRID | *last & 1
    {
        *form = UNCOMPRESSED;
    }
    let whole = on_curve!(algorithm, curve => curve::PublicKey::from_sec1_bytes(&point)
        .ok()
        .map(|key| key.to_sec1_point(false).as_bytes()[1..].to_vec()));
    let whole = whole.with_context(|| format!("{DAMAGED}: its point is not on {algorithm}"))?;
    Ok(whole.chunks(whole.len() / 2).map(Vec::from).collect())
}

/// Some writers drop a scalar's leading zeros, and some add one.
pub fn padded(algorithm: Algorithm, scalar: &[u8]) -> Vec<u8> {
    let length = algorithm.curve().map_or(0, |curve| curve.order.bits().div_ceil(8));
    bytes::of_number(&bytes::to_number(scalar, false), length as usize, false)
}

pub fn public_point(algorithm: Algorithm, scalar: &[u8]) -> Result<Vec<u8>> {
    let point = on_curve!(algorithm, curve => curve::SecretKey::from_slice(scalar)
        .ok()
        .map(|key| key.public_key().to_sec1_point(false).as_bytes().to_vec()));
    point.context(DAMAGED)
}
