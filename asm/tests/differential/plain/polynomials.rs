//! Polynomials modulo X^256 + 1 and a prime, from their definitions.

use num_bigint::BigUint;

pub const COEFFICIENTS: usize = 256;

pub type Polynomial = Vec<u64>;

/// A transform is the polynomial modulo each of X^degree - γ, for the odd powers γ of a root of unity.
#[derive(Clone)]
pub struct Transforms {
    pub prime: u64,
    /// The γ, in the order of FIPS 203 and 204.
    points: Vec<u64>,
}

pub fn power(base: u64, exponent: u64, prime: u64) -> u64 {
    BigUint::from(base).modpow(&exponent.into(), &prime.into()).try_into().unwrap()
}

pub fn is_prime(number: u64) -> bool {
    (2..=number.isqrt()).all(|divisor| !number.is_multiple_of(divisor))
}

/// All whose order is `order`, a power of two that divides the prime less one.
pub fn roots(prime: u64, order: u64) -> Vec<u64> {
    let mut raised = (2..).map(|base| power(base, (prime - 1) / order, prime));
    let root = raised.find(|&root| power(root, order / 2, prime) != 1).unwrap();
    (1..order).step_by(2).map(|exponent| power(root, exponent, prime)).collect()
}

impl Transforms {
    pub fn new(prime: u64, root: u64, order: u64) -> Transforms {
        let reversed = |index: u64| index.reverse_bits() >> (u64::BITS - (order / 2).ilog2());
        let points = (0..order / 2).map(|index| power(root, 2 * reversed(index) + 1, prime));
        Transforms { prime, points: points.collect() }
    }

    fn degree(&self) -> usize {
        COEFFICIENTS / self.points.len()
    }

    pub fn forward(&self, f: &[u64]) -> Polynomial {
        let coefficient = |at: usize| {
            let (point, terms) = (self.points[at / self.degree()], &f[at % self.degree()..]);
            let terms = terms.iter().step_by(self.degree()).rev();
            terms.fold(0, |sum, term| (sum * point + term) % self.prime)
        };
        (0..COEFFICIENTS).map(coefficient).collect()
    }

    pub fn inverse(&self, transform: &[u64]) -> Polynomial {
        let (q, degree) = (self.prime, self.degree());
        let mut f = vec![0; COEFFICIENTS];
        for (&point, residue) in self.points.iter().zip(transform.chunks(degree)) {
            let (step, mut weight) =
                (power(point, q - 2, q), power(self.points.len() as u64, q - 2, q));
            for terms in f.chunks_mut(degree) {
                terms
                    .iter_mut()
                    .zip(residue)
                    .for_each(|(sum, term)| *sum = (*sum + term * weight) % q);
                weight = weight * step % q;
            }
        }
        f
    }

    pub fn product(&self, f: &[u64], g: &[u64]) -> Polynomial {
        let (q, degree) = (self.prime, self.degree());
        let mut product = vec![0; COEFFICIENTS];
        for (at, &point) in (0..).step_by(degree).zip(&self.points) {
            for (i, j) in (0..degree * degree).map(|pair| (pair / degree, pair % degree)) {
                let term = f[at + i] * g[at + j] % q * if i + j < degree { 1 } else { point };
                let sum = &mut product[at + (i + j) % degree];
                *sum = (*sum + term) % q;
            }
        }
        product
    }
}

/// `count` fields of `width` bits from a bit on, where the first byte is the lowest.
pub fn fields(bytes: &[u8], position: usize, width: usize, count: usize) -> Vec<u64> {
    let bit = |at: usize| u64::from(bytes[at / 8] >> (at % 8) & 1);
    let field = |first: usize| (0..width).map(|at| bit(first + at) << at).sum();
    (position..).step_by(width).take(count).map(field).collect()
}

pub fn put_fields(bytes: &mut [u8], position: usize, width: usize, fields: &[u64]) {
    let bits = fields.iter().flat_map(|field| (0..width).map(move |at| (field >> at & 1) as u8));
    for (at, bit) in (position..).zip(bits) {
        bytes[at / 8] = bytes[at / 8] & !(1 << (at % 8)) | bit << (at % 8);
    }
}

pub fn packed(values: &[u64], width: usize) -> Vec<u8> {
    let mut bytes = vec![0; values.len() * width / 8];
    put_fields(&mut bytes, 0, width, values);
    bytes
}
