//! Which curve the parameters of an EC key in DER stand for.

use super::der::decode;
use super::refusals::{DAMAGED, other_curve};
use super::weierstrass;
use crate::spec::algorithm::{Algorithm, Curve};
use anyhow::{Context, Result, bail};
use const_oid::db::{rfc5639, rfc5912};
use num_bigint::{BigInt, Sign};
use pkcs8::ObjectIdentifier;
use pkcs8::der::asn1::AnyRef;
use pkcs8::der::{Encode, Tag, Tagged};

/// `const-oid` has no name for it.
const SECP256K1: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.3.132.0.10");

fn named(curve: ObjectIdentifier) -> Result<Algorithm> {
    match curve {
        rfc5912::SECP_256_R_1 => Ok(Algorithm::P256),
        rfc5912::SECP_384_R_1 => Ok(Algorithm::P384),
        rfc5912::SECP_521_R_1 => Ok(Algorithm::P521),
        SECP256K1 => Ok(Algorithm::Secp256k1),
        rfc5912::SECP_224_R_1 => Err(other_curve("P-224")),
        _ if curve.parent() == rfc5639::BRAINPOOL_P_256_R_1.parent() => {
            Err(other_curve("one of Brainpool's"))
        }
        _ => Err(other_curve("another")),
    }
}

fn number(bytes: &[u8]) -> BigInt {
    BigInt::from_bytes_be(Sign::Plus, bytes)
}

/// The number at this place of a sequence.
fn number_in(sequence: AnyRef, place: usize) -> Result<BigInt> {
    let der = sequence.to_der().ok().context(DAMAGED)?;
    Ok(number(decode::<Vec<AnyRef>>(&der)?.get(place).context(DAMAGED)?.value()))
}

/// From SEC1's `SpecifiedECDomain`, which has the curve's constants in place of its name.
fn spelt_out(der: &[u8]) -> Result<Algorithm> {
    let [_version, field, equation, generator, order, ..] = decode::<Vec<AnyRef>>(der)?[..] else {
        bail!(DAMAGED)
    };
    let (prime, a, order) = (number_in(field, 1)?, number_in(equation, 0)?, number(order.value()));
    let is_it = |&algorithm: &Algorithm| {
        weierstrass::coordinates(algorithm, generator.value()).is_ok_and(|point| {
            let (prime, a, order) = (prime.clone(), a.clone(), order.clone());
            algorithm.curve() == Some(Curve { prime, a, generator: number(&point[0]), order })
        })
    };
    Algorithm::all().find(is_it).ok_or_else(|| other_curve("another"))
}

pub fn of(parameters: Option<AnyRef>) -> Result<Algorithm> {
    match parameters {
        Some(name) if name.tag() == Tag::ObjectIdentifier => {
            named(name.decode_as().ok().context(DAMAGED)?)
        }
        Some(constants) if constants.tag() == Tag::Sequence => {
            spelt_out(&constants.to_der().ok().context(DAMAGED)?)
        }
        _ => bail!("the key does not name its curve"),
    }
}
