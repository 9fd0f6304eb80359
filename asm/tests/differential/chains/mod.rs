//! Random programs of the library's macros, in which one step's results feed the next.

mod chain;
mod curves;
mod groups;
mod hashes;
mod integers;
mod language;
mod mistakes;
mod mlkem;
mod polynomials;
mod residues;
mod rsa;
mod signatures;
mod strings;
mod sums;

use crate::sample::Sample;
use crate::shapes;
use chain::Chain;
use fastrand::Rng;
use limber_asm::internals::Core;

/// Adds some lines to a chain. With None it gives up, and the chain goes back to what it was.
type Step = fn(&mut Chain) -> Option<()>;

const MOST_WEIGHT: u32 = 120;

/// Each with its weight, which is low for a step that takes long to assemble or to run.
const STEPS: &[(u32, Step)] = &[
    (60, integers::divide),
    (40, integers::gcd),
    (60, integers::bitwise),
    (80, integers::invert),
    (80, residues::arithmetic),
    (80, residues::inv),
    (120, residues::power),
    (90, residues::power_by_odd_digits),
    (90, residues::invert),
    (60, residues::square_root),
    (50, curves::enter_point),
    (50, curves::decompress),
    (90, curves::multiply),
    (60, curves::multiply_generator),
    (60, curves::double_multiply),
    (30, curves::has_order),
    (40, curves::exchange),
    (50, curves::exchange_u),
    (40, sums::affine),
    (40, sums::jacobian),
    (50, strings::fields),
    (50, strings::compare),
    (50, strings::deposit),
    (40, strings::copy_bytes),
    (30, strings::leading_bits),
    (60, hashes::compress),
    (40, hashes::reverse),
    (120, hashes::digest),
    (120, hashes::hmac),
    (90, hashes::hkdf),
    (40, hashes::nonces),
    (30, hashes::stream),
    (120, signatures::ecdsa),
    (50, signatures::verify),
    (4, signatures::ed25519),
    (4, signatures::lms),
    (4, signatures::mldsa),
    (20, mlkem::exchange),
    (120, polynomials::arithmetic),
    (30, rsa::sign),
    (2, rsa::generate),
    (30, language::table),
    (30, language::structs),
    (30, language::written_key),
    (60, residues::kept_constants),
    (30, language::own_rows),
    (30, language::probes),
    (10, language::labels),
    (20, language::states),
    (40, language::own_macro),
    (10, mistakes::wrong_constant),
    (10, mistakes::misused_hash),
];

/// The library picks its methods by the program words and the memory, so those vary too.
pub fn core(rng: &mut Rng) -> Core {
    let max_bits = rng.choice([64, 127, 256, 521, 1024, 1024]).unwrap();
    let words = rng.choice([767, 1023, 8192, 8192, 8192, 8192]).unwrap();
    let memory = rng.choice([1024, 8192, 8192]).unwrap();
    let keys = format!(
        "max_bits={max_bits} program_words={words} memory_digits={memory} hash_unit=true mask_unit=true written_keys=true"
    );
    if rng.u8(..4) == 0 && memory > 1024 {
        return shapes::with_polynomial_unit(rng, &keys);
    }
    shapes::any(rng, &keys)
}

fn add_one_of(steps: &[(u32, Step)], chain: &mut Chain, is_lavish: bool) {
    loop {
        // Few cores can run the lattice schemes, so a lavish chain favours them on those.
        let (weight, step) = match is_lavish && chain.core.polynomial_unit && chain.one_in(3) {
            true => {
                (MOST_WEIGHT, chain.pick([signatures::mldsa, mlkem::exchange]).unwrap() as Step)
            }
            false => steps[chain.rng.usize(..steps.len())],
        };
        if !is_lavish && chain.rng.u32(..MOST_WEIGHT) >= weight {
            continue;
        }

        let mut longer = chain.clone();
        longer.rng = chain.rng.fork();
        if step(&mut longer).is_some() {
            language::enclose(&mut longer, chain.code.len());
            *chain = longer;
            return;
        }
    }
}

/// A lavish chain ignores the weights.
pub fn random(core: &Core, rng: &mut Rng, is_lavish: bool) -> Sample {
    let mut chain = Chain::new(rng.fork(), core);
    let has_room = core.program_words > 1024;
    // Few cores have the unit, and its one step has many forms to draw.
    if core.has_polynomial_unit() && rng.bool() {
        add_one_of(&[(MOST_WEIGHT, polynomials::arithmetic)], &mut chain, is_lavish);
    }
    for _ in 0..if has_room { rng.u8(2..=3) } else { 1 } {
        if chain.error.is_none() {
            add_one_of(STEPS, &mut chain, is_lavish);
        }
    }
    finish(chain, rng)
}

/// A chain of just one step, on polynomials.
pub fn on_polynomials(core: &Core, rng: &mut Rng) -> Sample {
    loop {
        let mut chain = Chain::new(rng.fork(), core);
        if polynomials::arithmetic(&mut chain).is_some() {
            return finish(chain, rng);
        }
    }
}

fn finish(mut chain: Chain, rng: &mut Rng) -> Sample {
    chain.close();
    let Chain {
        preamble, declarations, code, defines, inputs, outputs, error, may_overflow, ..
    } = chain;
    let source = match rng.u8(..6) {
        0 => format!(
            "{preamble}.entry first\n{declarations}{code}.end\n.entry second\n.output r0\nmov r0, 1\n.end\n"
        ),
        _ => preamble + &declarations + &code,
    };
    Sample {
        source,
        defines,
        inputs,
        may_overflow,
        expected: error.map_or(Ok(outputs), |code| Err(code.into())),
    }
}
