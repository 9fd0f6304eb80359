//! Users' own instructions: a heading, and the rows of a routine. `instructions/own.uasm` runs them.
//!
//! The rules on rows keep a routine within its operands' memory, and its time to their public lengths.

use super::blocks::CONTROL;
use super::instructions::{Overload, Parameter};
use super::routines::declares_constant_time;
use super::scope::refuse_reserved;
use super::value::Value;
use super::{Expander, Place};
use crate::assembler::program::{OWN_PREFIX, Routine};
use crate::assembler::syntax::diagnostic::Result;
use crate::assembler::syntax::{Arg, Block};
use crate::spec::isa::{Field, control_field as field};
use std::rc::Rc;

/// What `take` reads, in the order of its codes.
const ANSWERS: [&str; 3] = ["low", "bit_length", "flag"];
const USAGE: &str = "a heading reads like `.instruction NAME out integer d, integer a, integer b`";

pub struct Own {
    routine: usize,
    /// For a small result.
    answer: Option<usize>,
}

fn parameter(arg: &Arg, position: usize) -> Result<Parameter> {
    let span = arg.expr.span;
    let words: Vec<String> = arg.words.iter().map(|word| word.to_lowercase()).collect();
    let (mode, kind, kinds): (&str, &String, &[&str]) = match (position, &words[..]) {
        (0, [_, out, kind]) if out == "out" => ("out", kind, &["integer", "residue", "small"]),
        (1.., [kind]) => ("", kind, &["integer", "residue", "small", "place"]),
        _ => return Err(span.error("expected a kind and a name").help(USAGE)),
    };
    if !kinds.contains(&kind.as_str()) {
        let error =
            span.error(format!("its kind is `{kind}`, and must be one of {}", kinds.join(", ")));
        return Err(error.suggest(kind, kinds.iter().copied()));
    }
    let name = arg.expr.name()?.to_lowercase();
    if ["d", "a", "b"].get(position) != Some(&name.as_str()) {
        return Err(span.error("the operands are d, a and b, in that order, as rows name them"));
    }
    Ok(Parameter { name, kind: kind.clone(), mode: mode.into() })
}

/// What is wrong with a row, given the heading and whether an earlier row has written d.
fn fault(word: u64, parameters: &[Parameter], written: bool) -> Option<String> {
    let source = |port: Field| port.values[port.get(word) as usize];
    let kind = |name: &str| parameters.iter().find(|p| p.name == name).map(|p| p.kind.as_str());
    let on_residues = parameters[0].kind == "residue";
    for port in [field::A, field::B, field::M, field::D, field::E] {
        let name = source(port);
        let allowed = match (port.name, name) {
            (_, "a" | "b") if kind(name).is_none() => {
                return Some(format!("the heading has no operand `{name}`"));
            }
            ("a" | "b", "d") if !written => {
                return Some("this row reads d before any writes it".into());
            }
            (_, "none") | ("a" | "b" | "d", "d") | ("a", "literal") => true,
            ("a" | "b", "a" | "b") => matches!(kind(name), Some("integer" | "residue")),
            ("e", "a" | "b") => matches!(kind(name), Some("small" | "place")),
            ("a" | "b", "r_squared") | ("e", "shape") => on_residues,
            ("m", "reducer" | "bound" | "modulus" | "quotient") => on_residues,
            _ => false,
        };
        if !allowed {
            let takes = match port.name {
                "d" => "an instruction writes only d",
                "e" => "e takes a small or place operand or, with residues, `shape`",
                "m" => "port M takes `bound`, `modulus`, `reducer` or `quotient`, with residues",
                _ => "ports A and B take integers or residues",
            };
            return Some(format!("`{}={name}` cannot work: {takes}", port.name));
        }
    }

    let (unit, repeat, e) = (source(field::UNIT), source(field::REPEAT), kind(source(field::E)));
    let shifts = field::SKIP.get(word) == 1 || source(field::SHIFT) == "e";
    let faults = [
        (
            on_residues && unit != "quotient" && (repeat, source(field::E)) != ("e", "shape"),
            "a row on residues needs `e=shape, repeat=e`, for their length",
        ),
        (on_residues && unit == "linear" && shifts, "a residue can only be shifted by `one`"),
        (on_residues && unit == "quotient" && repeat != "small", "this row needs `repeat=small`"),
        (!on_residues && unit != "linear", "only residues can use the engine"),
        (
            !on_residues && (repeat, source(field::D)) != ("d", "d"),
            "a row on integers needs `d=d`, for its length, and no `repeat`",
        ),
        (!on_residues && shifts && e != Some("place"), "`skip` and `shift=e` need a `place` in e"),
        (source(field::A) == "literal" && e != Some("small"), "a literal needs a `small` in e"),
    ];
    faults.into_iter().find(|(holds, _)| *holds).map(|(_, message)| message.into())
}

impl Expander<'_> {
    pub(super) fn define_own(&mut self, block: &Rc<Block>, place: &Place) -> Result<()> {
        let (mut parameters, mut answer, mut constant_time) = (Vec::new(), None, false);
        for arg in &block.head.args {
            if arg.key.as_ref().is_some_and(|key| key.eq_ignore_ascii_case("take")) {
                let name = arg.expr.name()?.to_lowercase();
                let error =
                    || arg.expr.span.error(format!("`take=` takes one of {}", ANSWERS.join(", ")));
                answer = Some(ANSWERS.iter().position(|known| *known == name).ok_or_else(error)?);
            } else if declares_constant_time(arg) {
                constant_time = true;
            } else {
                parameters.push(parameter(arg, parameters.len())?);
            }
        }
        let first = block.head.args.iter().find_map(|arg| arg.words.first());
        let name = first
            .filter(|_| !parameters.is_empty())
            .ok_or_else(|| place.error(USAGE))?
            .to_lowercase();
        self.check_heading(&name, &parameters, answer.is_some(), place)?;

        let rows = self.rows(block, place)?;
        let (mut written, errors) = (false, self.errors.len());
        for &(word, span) in &rows {
            if let Some(fault) = fault(word, &parameters, written) {
                self.report(span.error(fault), place)?;
            }
            written |= field::WRITE.get(word) == 1 || field::UNIT.get(word) == field::UNIT_ENGINE;
        }
        if !written && answer.is_none() && self.errors.len() == errors {
            return Err(place.error("no row writes d").help("add `write` to the last row"));
        }

        let own = Some(Own { routine: self.program.routines.len(), answer });
        self.program.routines.push(Routine {
            name: format!("{OWN_PREFIX}{name}"),
            words: rows.into_iter().map(|(word, _)| word).collect(),
            variable_time: (!constant_time).then_some(block.head.span),
        });
        self.instructions
            .insert(name, vec![Rc::new(Overload { parameters, block: block.clone(), own })]);
        Ok(())
    }

    fn check_heading(
        &self,
        name: &str,
        parameters: &[Parameter],
        takes: bool,
        place: &Place,
    ) -> Result<()> {
        self.require_control_ram(place)?;
        refuse_reserved(name, place.site.span)?;
        let count =
            |kind: &str| parameters[1..].iter().filter(|source| source.kind == kind).count();
        let result = parameters[0].kind.as_str();
        let faults = [
            (
                self.instructions.contains_key(name) || CONTROL.contains(&name),
                "there is already an instruction of this name",
            ),
            (
                count("residue") != if result == "residue" { parameters.len() - 1 } else { 0 },
                "either every operand is a residue, or none is",
            ),
            (
                result != "residue" && count("integer") == 0,
                "a source must be an integer, which gives the rows their length",
            ),
            (
                result == "small" && !takes,
                "a small result needs `take=low`, `take=bit_length` or `take=flag`",
            ),
            (result != "small" && takes, "`take=` is for a small result"),
        ];
        faults
            .into_iter()
            .find(|(holds, _)| *holds)
            .map_or(Ok(()), |(_, fault)| Err(place.error(fault)))
    }

    /// The operands are defined in `body`.
    pub(super) fn run_own(
        &mut self,
        own: &Own,
        parameters: &[Parameter],
        in_place: bool,
        body: &Place,
    ) -> Result<()> {
        let mut operands = vec![Value::Window(0); 3];
        let mut integers = Vec::new();
        for (operand, parameter) in operands.iter_mut().zip(parameters) {
            *operand = self.scopes.value(body.scope, &parameter.name).expect("an operand").clone();
            if parameter.kind == "place" {
                let place = Value::Register(self.temporary(body));
                self.use_built_in("own_place", vec![place.clone(), operand.clone()], body)?;
                *operand = place;
            } else if parameter.kind == "integer" && parameter.mode.is_empty() {
                integers.push(operand.clone());
            }
        }
        operands.insert(0, Value::Routine(own.routine));
        if parameters[0].kind == "residue" {
            let apart = in_place && self.program.routines[own.routine].words.len() > 1;
            operands.push(Value::number(u8::from(apart)));
            return self.use_built_in("own_residue", operands, body);
        }
        let answer = own.answer.map_or(Value::number(-1), Value::number);
        operands.extend([integers[0].clone(), integers[integers.len() - 1].clone(), answer]);
        self.use_built_in("own_integer", operands, body)
    }
}
