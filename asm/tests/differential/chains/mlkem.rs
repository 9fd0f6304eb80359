//! ML-KEM's exchange. The core does some of its three parts, and is given what the others make.

use super::chain::{Chain, Kind, Number, emit};
use super::strings::ByteOrder;
use crate::plain::hashes::Sha;
use crate::plain::mlkem::{Parameters, Q, SIZES};
use crate::plain::polynomials::{COEFFICIENTS, put_fields};

/// A string, with its register if the core has made it.
struct Made {
    bytes: Vec<u8>,
    register: Option<Number>,
}

impl Made {
    fn outside(bytes: Vec<u8>) -> Made {
        Made { bytes, register: None }
    }

    fn random(chain: &mut Chain, length: usize) -> Made {
        Made::outside((0..length).map(|_| chain.rng.u8(..)).collect())
    }

    /// By the next line.
    fn inside(chain: &mut Chain, bytes: Vec<u8>, sources: &[&Number]) -> (Made, Number) {
        let register = chain.string_result_in_order(&bytes, ByteOrder::Little, sources);
        (Made { bytes, register: Some(register.clone()) }, register)
    }

    fn with_flipped_bit(mut self, chain: &mut Chain) -> Made {
        let at = chain.rng.usize(..self.bytes.len());
        self.bytes[at] ^= 1 << chain.rng.u8(..8);
        Made::outside(self.bytes)
    }

    /// Now and then it has the wrong length, or is in a register that a result may take.
    fn operand(&self, chain: &mut Chain) -> Option<Number> {
        if let Some(register) = &self.register {
            return Some(register.clone());
        }
        if chain.error.is_none() && chain.one_in(20) {
            chain.fail("wrong-length")?;
            let length = chain.pick([0, self.bytes.len() - 1, self.bytes.len() + 1])?;
            return chain.string_in_order(&vec![1; length], ByteOrder::Little);
        }
        let given = chain.string_in_order(&self.bytes, ByteOrder::Little)?;
        if chain.error.is_some() || self.bytes.len() > 64 || chain.rng.bool() {
            return Some(given);
        }
        let (_, copy) = Made::inside(chain, self.bytes.clone(), &[]);
        emit!(chain, "mov {copy}, {given}");
        Some(copy)
    }
}

fn keygen(chain: &mut Chain, size: Parameters, is_inside: bool) -> Option<[Made; 2]> {
    let seed = Made::random(chain, 64);
    let keys = size.keygen(&seed.bytes);
    if !is_inside {
        return Some(keys.map(Made::outside));
    }
    let seed = seed.operand(chain)?;
    let [(public, first), (private, second)] = keys.map(|key| Made::inside(chain, key, &[]));
    emit!(chain, "{}.keygen {first}, {second}, {seed}", size.module);
    Some([public, private])
}

/// Gives the ciphertext.
fn encaps(chain: &mut Chain, size: Parameters, mut public: Made, is_inside: bool) -> Option<Made> {
    let random = Made::random(chain, 32);
    let mut results = size.encaps(&public.bytes, &random.bytes).ok()?;
    if !is_inside {
        return Some(Made::outside(results[0].clone()));
    }
    if chain.one_in(4) {
        let (at, field) = (chain.rng.usize(..size.k * COEFFICIENTS), chain.pick([Q - 1, Q, 4095])?);
        put_fields(&mut public.bytes, 12 * at, 12, &[field]);
        public.register = None;
        match size.encaps(&public.bytes, &random.bytes) {
            Ok(changed) => results = changed,
            Err(code) => chain.fail(code)?,
        }
    }
    let (public, random) = (public.operand(chain)?, random.operand(chain)?);
    let [(ciphertext, first), (_, secret)] =
        results.map(|bytes| Made::inside(chain, bytes, &[&public, &random]));
    emit!(chain, "{}.encaps {first}, {secret}, {public}, {random}", size.module);
    Some(ciphertext)
}

fn decaps(chain: &mut Chain, size: Parameters, private: Made, ciphertext: Made) -> Option<()> {
    let [private, ciphertext] = [private, ciphertext]
        .map(|made| if chain.one_in(3) { made.with_flipped_bit(chain) } else { made });
    let secret = size.decaps(&private.bytes, &ciphertext.bytes);
    let secret = secret.map_or_else(|code| chain.fail(code).map(|()| vec![0; 32]), Some)?;
    let (private, ciphertext) = (private.operand(chain)?, ciphertext.operand(chain)?);
    let (_, secret) = Made::inside(chain, secret, &[]);
    emit!(chain, "{}.decaps {secret}, {private}, {ciphertext}", size.module);
    Some(())
}

pub fn exchange(chain: &mut Chain) -> Option<()> {
    let has_units = chain.core.polynomial_unit && chain.core.sponge_unit;
    (has_units && chain.max_bits() >= 256).then_some(())?;
    let size = chain.pick(SIZES)?;
    chain.include(&format!("lattices/{}", size.module));
    let parts = chain.rng.u8(1..8);
    let [has_keygen, has_encaps, has_decaps] = [1, 2, 4].map(|part| parts & part != 0);
    let [public, private] = keygen(chain, size, has_keygen)?;
    let ciphertext = encaps(chain, size, public, has_encaps && chain.error.is_none())?;
    if has_decaps && chain.error.is_none() {
        decaps(chain, size, private, ciphertext)?;
    }

    // Other steps take no long strings, and need the hash unit to turn a short one around.
    let most = if chain.can_hash(Sha(256)) { 64 } else { 0 };
    chain.retire(|held| match held.kind {
        Kind::String { bytes, order: ByteOrder::Little } => bytes > most,
        _ => false,
    });
    // Without outputs they would be compared with constants, for which a key is too long.
    chain.has_spare_output().then_some(())
}
