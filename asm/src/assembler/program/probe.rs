//! `.assert` and `.print`, for the model to work out.

use super::register::RegisterId;
use crate::assembler::syntax::diagnostic::Site;
use num_bigint::BigInt;

/// An expression of `.assert` or `.print`, on whole numbers.
#[derive(Clone)]
pub enum Term {
    Number(BigInt),
    Register(RegisterId),
    /// What a register held before its last write, which the optimiser has moved ahead of the probe.
    Overwritten(RegisterId),
    Element(RegisterId, Box<Term>),
    Apply(String, Vec<Term>),
}

pub enum Shown {
    Text(String),
    /// With its source.
    Value(Term, String),
}

/// An `.assert` or a `.print`. It is no item, so that it cannot change the image.
pub struct Probe {
    /// The item that comes after it.
    pub before: usize,
    pub site: Site,
    /// A `.print` has none.
    pub test: Option<Term>,
    pub shown: Vec<Shown>,
}
