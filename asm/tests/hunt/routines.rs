//! Users' instructions and replaced routines, with a careless field here and there.

use fastrand::Rng;
use limber_asm::internals::Core;

const ON_RESIDUES: &str = "e=shape, repeat=e, d=d, write";

pub fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// Defines `on_integers`, `to_small` and `on_residues`.
pub fn instructions(rng: &mut Rng, core: &Core) -> String {
    let mut extra =
        || pick(rng, &["", "", "", "carry, ", "b_sign=minus, ", "shift=one, ", "wait=none, "]);
    let [first, second, third] = [extra(), extra(), extra()];
    let is_direct = core.quotient().extra_digits == 0;
    let load =
        if is_direct && rng.bool() { "row unit=quotient, m=quotient, repeat=small\n" } else { "" };
    let residue_rows = match rng.u8(..4) {
        0 => format!("{load}row unit=engine, a=a, b=b, m=reducer, e=shape, skip, repeat=e, d=d"),
        1 => format!(
            "row a=a, m={}, m_when=flag, {ON_RESIDUES}",
            pick(rng, &["bound", "modulus", "quotient"])
        ),
        _ => format!(
            "row a=a, b=b, m=bound, m_sign=minus, {third}{ON_RESIDUES}\nrow a=d, m=bound, m_when=flag, {ON_RESIDUES}"
        ),
    };
    let take = pick(rng, &["low", "bit_length", "flag"]);
    [
format!(".instruction on_integers out integer d, integer a, integer b, constant_time\nrow a=a, b=b, {first}d=d, write"),
format!(".instruction to_small out small d, integer a, integer b, take={take}, constant_time\nrow a=a, b=b, {second}d=d"),
format!(".instruction on_residues out residue d, residue a, residue b, constant_time\n{residue_rows}"),
].map(|block| block + "\n.end\n").concat()
}

const BUILT_IN: [(&str, &str); 10] = [
    ("copy", "a=a, d=d, write"),
    ("literal", "a=literal, e=a, d=d, write"),
    ("sum", "a=a, b=b, d=d, write"),
    ("difference", "a=a, b=b, b_sign=minus, d=d, write"),
    ("compare", "a=a, b=b, b_sign=minus, d=d"),
    ("measure", "a=d, d=d"),
    ("field", "b=a, e=b, skip, shift=e, repeat=small, settle"),
    ("shifted", "b=a, e=b, skip, shift=e, d=d, write, settle"),
    ("residue_copy", "a=a, e=shape, repeat=e, d=d, write"),
    ("residue_half", "a=a, m=modulus, m_when=odd, shift=one, e=shape, repeat=e, d=d, write"),
];

const SLIPS: [&str; 14] = [
    "carry",
    "write",
    "a=d",
    "a=a",
    "b=d",
    "b=b",
    "b=r_squared",
    "m=bound",
    "d=a",
    "d=b",
    "repeat=small",
    "repeat=e",
    "shift=one",
    "shift=e",
];

/// A built-in routine's row with one field changed or left out, or with another row beside it.
pub fn replacement(rng: &mut Rng) -> String {
    let (name, row) = BUILT_IN[rng.usize(..BUILT_IN.len())];
    let mut fields: Vec<&str> = row.split(", ").collect();
    let (mut other_row, mut later_row) = (String::new(), "");
    match rng.u8(..6) {
        5 => later_row = "row a=d, d=d, write\n",
        0 => drop(fields.remove(rng.usize(..fields.len()))),
        1 => {
            other_row =
                format!("row e={}, repeat=e\n", pick(rng, &["a", "b", "d", "shape", "size"]))
        }
        _ => {
            let slip = pick(rng, &SLIPS);
            fields.retain(|field| field.split('=').next() != slip.split('=').next());
            fields.push(slip);
        }
    }
    format!(
        ".routine {name}{}\n{other_row}row {}\n{later_row}.end\n",
        pick(rng, &["", ", constant_time"]),
        fields.join(", ")
    )
}
