//! FIPS 204's signatures, under a key whose t1 is 0. Then w' is A·z, so any z and any hints will do.

use super::keccak::sponge;
use super::polynomials::{COEFFICIENTS, Polynomial, Transforms, fields, packed};
use fastrand::Rng;

const Q: u64 = 8_380_417;

#[derive(Clone, Copy)]
pub struct Parameters {
    pub module: &'static str,
    k: usize,
    l: usize,
    commitment_bytes: usize,
    z_bits: usize,
    beta: u64,
    /// How many values the high bits have.
    highs: u64,
    omega: usize,
}

#[rustfmt::skip]
pub const SIZES: [Parameters; 3] = [
    Parameters { module: "mldsa44", k: 4, l: 4, commitment_bytes: 32, z_bits: 18, beta: 78, highs: 44, omega: 80 },
    Parameters { module: "mldsa65", k: 6, l: 5, commitment_bytes: 48, z_bits: 20, beta: 196, highs: 16, omega: 55 },
    Parameters { module: "mldsa87", k: 8, l: 7, commitment_bytes: 64, z_bits: 20, beta: 120, highs: 16, omega: 75 },
];

fn shake256(parts: &[&[u8]], length: usize) -> Vec<u8> {
    sponge(136, 0x1f, &parts.concat(), length)
}

fn matrix_entry(rho: &[u8], i: usize, j: usize) -> Polynomial {
    let count = 2 * COEFFICIENTS;
    let bytes = sponge(168, 0x1f, &[rho, &[j as u8, i as u8]].concat(), 3 * count);
    let candidates = fields(&bytes, 0, 24, count).into_iter().map(|field| field % (1 << 23));
    candidates.filter(|&candidate| candidate < Q).take(COEFFICIENTS).collect()
}

impl Parameters {
    /// The high bits of r. A hint moves them one step towards it.
    fn use_hint(&self, r: u64, has_hint: bool) -> u64 {
        let step = (Q - 1) / self.highs;
        let high = (r + step / 2 - 1) / step;
        let hinted = if r > high * step { high + 1 } else { high + self.highs - 1 };
        (if has_hint { hinted } else { high }) % self.highs
    }

    pub fn key_and_signature(&self, message: &[u8], context: &[u8], rng: &mut Rng) -> [Vec<u8>; 2] {
        let (transforms, gamma1) = (Transforms::new(Q, 1753, 512), 1 << (self.z_bits - 1));
        let rho: Vec<u8> = (0..32).map(|_| rng.u8(..)).collect();
        let public = [&rho[..], &vec![0; 320 * self.k]].concat();
        let allowed = self.beta + 1..2 * gamma1 - self.beta;
        let z: Vec<u64> = (0..self.l * COEFFICIENTS).map(|_| rng.u64(allowed.clone())).collect();
        let centred: Vec<u64> = z.iter().map(|field| (Q + gamma1 - field) % Q).collect();
        let z_hat: Vec<_> = centred.chunks(COEFFICIENTS).map(|f| transforms.forward(f)).collect();

        let (mut w1, mut places, mut ends) = (Vec::new(), Vec::new(), Vec::new());
        for i in 0..self.k {
            let mut w_hat = vec![0; COEFFICIENTS];
            for (j, factor) in z_hat.iter().enumerate() {
                let product = transforms.product(&matrix_entry(&rho, i, j), factor);
                w_hat.iter_mut().zip(product).for_each(|(sum, term)| *sum = (*sum + term) % Q);
            }
            for (place, r) in (0..=u8::MAX).zip(transforms.inverse(&w_hat)) {
                let has_hint = places.len() < self.omega && rng.u8(..24) == 0;
                places.extend(has_hint.then_some(place));
                w1.push(self.use_hint(r, has_hint));
            }
            ends.push(places.len() as u8);
        }
        places.resize(self.omega, 0);

        let tr = shake256(&[&public], 64);
        let mu = shake256(&[&tr, &[0, context.len() as u8], context, message], 64);
        let encoded = packed(&w1, (self.highs - 1).ilog2() as usize + 1);
        let commitment = shake256(&[&mu, &encoded], self.commitment_bytes);
        [public, [commitment, packed(&z, self.z_bits), places, ends].concat()]
    }
}
