//! What an expression stands for at assembly time.

use super::environment::ScopeId;
use crate::assembler::program::{LabelId, RegisterId, Term};
use num_bigint::BigInt;
use num_traits::ToPrimitive;
use std::rc::Rc;

#[derive(Clone, Debug)]
pub enum Value {
    Number(BigInt),
    Text(String),
    /// A constant string that a function has made.
    Bytes(Rc<[u8]>),
    Register(RegisterId),
    Window(u32),
    Element(RegisterId, Rc<Value>),
    /// A table's entry once it has been looked up.
    Pointer {
        register: RegisterId,
        modulus: RegisterId,
    },
    /// An index into `Expander::constant_tables`.
    Constants(usize),
    /// An entry of such a table, whose index is not known until the run.
    ConstantEntry(usize, Rc<Value>),
    /// Several values under one name, as `.struct` lays them out.
    Record(Rc<[(String, Value)]>),
    Struct(Rc<Layout>),
    /// Its names stand beside it, as `module.name`.
    Module(ScopeId),
    Label(LabelId),
    Procedure(usize),
    /// What `.state` declares, by its number.
    State(usize),
    /// An index into `Program::routines`.
    Routine(usize),
    /// Arithmetic on small registers, which is left for the core.
    Formula(Rc<str>, Rc<[Value]>),
}

impl Value {
    pub fn number(number: impl Into<BigInt>) -> Value {
        Value::Number(number.into())
    }

    pub fn formula<const N: usize>(operator: &str, operands: [Value; N]) -> Value {
        Value::Formula(operator.into(), operands.into())
    }

    pub fn as_u32(&self) -> Option<u32> {
        match self {
            Value::Number(number) => number.to_u32(),
            _ => None,
        }
    }

    /// Of a constant string. Text is in UTF-8.
    pub fn as_bytes(&self) -> Option<&[u8]> {
        match self {
            Value::Text(text) => Some(text.as_bytes()),
            Value::Bytes(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// Entries of one table count, as an index may not be known.
    pub fn shares_register(&self, other: &Value) -> bool {
        use Value::{Element, Register};
        if let (Value::Record(fields), other) | (other, Value::Record(fields)) = (self, other) {
            return fields.iter().any(|(_, field)| field.shares_register(other));
        }
        matches!((self, other), (Register(a) | Element(a, _), Register(b) | Element(b, _)) if a == b)
    }

    /// The integers whose `size` it takes. They need their pointers, even before they have a value.
    pub fn measured(&self) -> Vec<RegisterId> {
        match self {
            Value::Formula(operator, operands) => match (&**operator, &operands[..]) {
                ("$length", [Value::Register(id)]) => vec![*id],
                _ => operands.iter().flat_map(Value::measured).collect(),
            },
            Value::Element(_, index) | Value::ConstantEntry(_, index) => index.measured(),
            _ => Vec::new(),
        }
    }

    /// A small value, for a trace to work out.
    pub fn as_term(&self) -> Option<Term> {
        Some(match self {
            Value::Number(number) => Term::Number(number.clone()),
            Value::Register(id) => Term::Register(*id),
            Value::Formula(operator, operands) => Term::Apply(
                operator.to_string(),
                operands.iter().map(Value::as_term).collect::<Option<_>>()?,
            ),
            _ => return None,
        })
    }

    pub fn weight(&self) -> u64 {
        1 + match self {
            Value::Number(number) => number.bits() / 64,
            Value::Text(text) => text.len() as u64 / 8,
            Value::Bytes(bytes) => bytes.len() as u64 / 8,
            Value::Element(_, index) | Value::ConstantEntry(_, index) => index.weight(),
            Value::Record(fields) => fields.iter().map(|(_, value)| value.weight()).sum(),
            Value::Formula(_, operands) => operands.iter().map(Value::weight).sum(),
            _ => 0,
        }
    }

    /// Each field of an entry has the index, so an index that was a struct could grow without limit.
    pub fn computes_with_struct(&self) -> bool {
        let is_struct = |value: &Value| matches!(value, Value::Record(_));
        match self {
            Value::Record(fields) => fields[0].1.computes_with_struct(),
            Value::Element(_, index) | Value::ConstantEntry(_, index) => is_struct(index),
            Value::Formula(_, operands) => operands.iter().any(is_struct),
            _ => false,
        }
    }

    pub fn operators(&self) -> usize {
        match self {
            Value::Formula(_, operands) => 1 + operands.iter().map(Value::operators).sum::<usize>(),
            Value::Element(_, index) | Value::ConstantEntry(_, index) => 1 + index.operators(),
            _ => 0,
        }
    }
}

/// What `.struct` declares.
#[derive(Debug)]
pub struct Layout {
    /// A field with no layout is a residue.
    pub fields: Vec<(String, Option<Rc<Layout>>)>,
    pub residues: usize,
    /// How many structs lie inside one another in it, counting itself.
    pub depth: usize,
}

impl Layout {
    /// Whether the value has just these fields.
    pub fn fits(&self, value: &Value, is_residue: &impl Fn(&Value) -> bool) -> bool {
        let Value::Record(fields) = value else { return false };
        fields.len() == self.fields.len()
            && self.fields.iter().zip(&**fields).all(|((name, inner), (found, field))| {
                let fits = |inner: &Rc<Layout>| inner.fits(field, is_residue);
                name == found && inner.as_ref().map_or_else(|| is_residue(field), fits)
            })
    }
}
