//! Every case up to a size, on cores with digits of four bits.

use super::{compare, shapes};
use limber_asm::internals::{Model, Options, assemble_text, rtl};
use num_bigint::BigUint;

const CORES: [&str; 5] = [
    "quotient=pipelined delay=1 stages=2",
    "quotient=pipelined delay=0 stages=3",
    "quotient=direct read_ports=1",
    "engine=systolic",
    "engine=csd",
];

const RESIDUES: &str = "
.input a, b, n
.output product, halved_sum, difference
.modulus m
.residue x, y, z, mod=m
    setmod m, n
    enter x, a
    enter y, b
    mul z, x, y
    leave product, z
    add z, x, y
    half z, z
    leave halved_sum, z
    sub z, x, y
    leave difference, z
";

const INTEGERS: &str = "
.input a, b
.output sum, difference, shifted, product, answers
.small less, count, length
    iadd sum, a, b
    isub difference, sum, a
    bits count, b, 0, 4
    shr shifted, a, count
    shr product, b, 4
    imul product, product, a
    lt less, a, b
    len length, a
    mov answers, length + length + less
";

type Case = (Vec<u32>, Vec<u32>);

fn try_all(keys: &str, source: &str, cases: impl Iterator<Item = Case>) {
    let core = shapes::core(&format!(
        "{keys} digit_bits=4 max_bits=8 memory_digits=128 modulus_digits=32"
    ))
    .unwrap();
    let image =
        assemble_text("all", source.into(), &core, &Options::default()).unwrap().linked.image;
    let (mut model, mut rtl) = (Model::new(&core, &image).unwrap(), rtl::start(&core).unwrap());
    rtl.load(&image).unwrap();
    let big = |numbers: &[u32]| numbers.iter().copied().map(BigUint::from).collect::<Vec<_>>();
    let tried = cases.map(|(inputs, outputs)| {
        compare((&mut model, &mut ()), &mut rtl, &image, &big(&inputs), &Ok(big(&outputs)))
            .unwrap_or_else(|fault| panic!("{inputs:?} on {keys}: {fault}"))
    });
    println!("{} cases agree on {keys}", tried.count());
}

fn pairs(below: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..below).flat_map(move |a| (0..below).map(move |b| (a, b)))
}

fn residues(moduli_below: u32) -> impl Iterator<Item = Case> {
    (1..moduli_below).step_by(2).flat_map(|n| {
        pairs(n).map(move |(a, b)| {
            (vec![a, b, n], vec![a * b % n, (a + b) * n.div_ceil(2) % n, (a + n - b) % n])
        })
    })
}

fn integers(below: u32) -> impl Iterator<Item = Case> {
    pairs(below).map(|(a, b)| {
        let answers = 2 * (u32::BITS - a.leading_zeros()) + u32::from(a < b);
        (vec![a, b], vec![a + b, b, a >> (b % 16), a * (b >> 4), answers])
    })
}

#[test]
#[ignore = "needs Verilator"]
fn some_agree_on_rtl() {
    try_all(CORES[0], RESIDUES, residues(20));
    try_all(CORES[0], INTEGERS, integers(34));
}

#[test]
#[ignore = "takes some minutes"]
fn many_agree() {
    CORES.iter().for_each(|keys| try_all(keys, RESIDUES, residues(64)));
    try_all(CORES[0], INTEGERS, integers(256));
}
