//! FIPS 203's three algorithms, with its checks of keys.

use super::keccak::sponge;
use super::polynomials::{COEFFICIENTS, Polynomial, Transforms, fields, packed};

pub const Q: u64 = 3329;
const POLYNOMIAL_BYTES: usize = 384;
const ETA2: usize = 2;

#[derive(Clone, Copy)]
pub struct Parameters {
    pub module: &'static str,
    pub k: usize,
    eta1: usize,
    du: usize,
    dv: usize,
}

pub const SIZES: [Parameters; 3] = [
    Parameters { module: "mlkem512", k: 2, eta1: 3, du: 10, dv: 4 },
    Parameters { module: "mlkem768", k: 3, eta1: 2, du: 10, dv: 4 },
    Parameters { module: "mlkem1024", k: 4, eta1: 2, du: 11, dv: 5 },
];

fn h(message: &[u8]) -> Vec<u8> {
    sponge(136, 0x06, message, 32)
}

fn g(first: &[u8], second: &[u8]) -> [Vec<u8>; 2] {
    let digest = sponge(72, 0x06, &[first, second].concat(), 64);
    [digest[..32].into(), digest[32..].into()]
}

fn shake256(first: &[u8], second: &[u8], length: usize) -> Vec<u8> {
    sponge(136, 0x1f, &[first, second].concat(), length)
}

fn matrix_entry(rho: &[u8], i: usize, j: usize) -> Polynomial {
    let count = 2 * COEFFICIENTS;
    let bytes = sponge(168, 0x1f, &[rho, &[j as u8, i as u8]].concat(), 12 * count / 8);
    let candidates = fields(&bytes, 0, 12, count).into_iter();
    candidates.filter(|&candidate| candidate < Q).take(COEFFICIENTS).collect()
}

fn noise(seed: &[u8], number: usize, eta: usize) -> Polynomial {
    let halves = fields(&shake256(seed, &[number as u8], 64 * eta), 0, eta, 2 * COEFFICIENTS);
    let ones = |half: u64| u64::from(half.count_ones());
    halves.chunks(2).map(|pair| (Q + ones(pair[0]) - ones(pair[1])) % Q).collect()
}

fn sum(f: &[u64], g: &[u64]) -> Polynomial {
    f.iter().zip(g).map(|(a, b)| (a + b) % Q).collect()
}

fn dot(ring: &Transforms, left: &[Polynomial], right: &[Polynomial]) -> Polynomial {
    let products = left.iter().zip(right).map(|(f, g)| ring.product(f, g));
    products.fold(vec![0; COEFFICIENTS], |total, product| sum(&total, &product))
}

/// The fields as they stand, which may be Q or more.
fn decoded(bytes: &[u8]) -> Vec<Polynomial> {
    bytes.chunks(POLYNOMIAL_BYTES).map(|part| fields(part, 0, 12, COEFFICIENTS)).collect()
}

fn compressed(f: &[u64], width: usize) -> Vec<u8> {
    let rounded: Vec<u64> = f.iter().map(|x| ((x << width) + Q / 2) / Q % (1 << width)).collect();
    packed(&rounded, width)
}

fn decompressed(bytes: &[u8], width: usize) -> Polynomial {
    let half = 1 << (width - 1);
    fields(bytes, 0, width, COEFFICIENTS).iter().map(|y| (Q * y + half) >> width).collect()
}

fn ring() -> Transforms {
    Transforms::new(Q, 17, 256)
}

impl Parameters {
    fn vector<T>(&self, entry: impl FnMut(usize) -> T) -> Vec<T> {
        (0..self.k).map(entry).collect()
    }

    fn encrypt(&self, public: &[u8], message: &[u8], seed: &[u8]) -> Vec<u8> {
        let (ring, (t, rho)) = (ring(), public.split_at(POLYNOMIAL_BYTES * self.k));
        let y = self.vector(|i| ring.forward(&noise(seed, i, self.eta1)));
        let noisy = |factors: &[Polynomial], i: usize| {
            sum(&ring.inverse(&dot(&ring, factors, &y)), &noise(seed, self.k + i, ETA2))
        };
        let u = self.vector(|i| noisy(&self.vector(|j| matrix_entry(rho, j, i)), i));
        let v = sum(&noisy(&decoded(t), self.k), &decompressed(message, 1));
        [compressed(&u.concat(), self.du), compressed(&v, self.dv)].concat()
    }

    fn decrypt(&self, s: &[u8], ciphertext: &[u8]) -> Vec<u8> {
        let (ring, parts) = (ring(), ciphertext.chunks(32 * self.du).collect::<Vec<_>>());
        let u = self.vector(|i| ring.forward(&decompressed(parts[i], self.du)));
        let product = ring.inverse(&dot(&ring, &decoded(s), &u));
        let negated: Polynomial = product.iter().map(|x| Q - x).collect();
        compressed(&sum(&decompressed(parts[self.k], self.dv), &negated), 1)
    }

    /// The public key and the private one.
    pub fn keygen(&self, seed: &[u8]) -> [Vec<u8>; 2] {
        let (ring, (d, z)) = (ring(), seed.split_at(32));
        let [rho, sigma] = g(d, &[self.k as u8]);
        let drawn = |number: usize| ring.forward(&noise(&sigma, number, self.eta1));
        let s = self.vector(drawn);
        let t = self.vector(|i| {
            sum(&dot(&ring, &self.vector(|j| matrix_entry(&rho, i, j)), &s), &drawn(self.k + i))
        });
        let public = [packed(&t.concat(), 12), rho].concat();
        let private = [&packed(&s.concat(), 12), &public, &h(&public), z].concat();
        [public, private]
    }

    /// The ciphertext and the secret.
    pub fn encaps(&self, public: &[u8], random: &[u8]) -> Result<[Vec<u8>; 2], &'static str> {
        if decoded(&public[..POLYNOMIAL_BYTES * self.k]).concat().iter().any(|&x| x >= Q) {
            return Err("bad-public-key");
        }
        let [secret, seed] = g(random, &h(public));
        Ok([self.encrypt(public, random, &seed), secret])
    }

    pub fn decaps(&self, private: &[u8], ciphertext: &[u8]) -> Result<Vec<u8>, &'static str> {
        let (s, rest) = private.split_at(POLYNOMIAL_BYTES * self.k);
        let (public, rest) = rest.split_at(rest.len() - 64);
        let (hash, z) = rest.split_at(32);
        if hash != h(public) {
            return Err("bad-private-key");
        }
        let message = self.decrypt(s, ciphertext);
        let [secret, seed] = g(&message, hash);
        let is_same = self.encrypt(public, &message, &seed) == ciphertext;
        Ok(if is_same { secret } else { shake256(z, ciphertext, 32) })
    }
}
