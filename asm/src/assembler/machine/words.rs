//! One program word as text, and back.

use crate::assembler::syntax::diagnostic::Result;
use crate::assembler::syntax::{Expr, ExprKind, Line};
use crate::spec::isa::{self, Field, constant, instruction_field as field};
use crate::spec::row::Source;
use num_traits::ToPrimitive;
use std::collections::HashMap;

const OPERANDS: [Field; 3] = [field::D, field::A, field::B];

fn register_name(operand: u32) -> String {
    match operand {
        constant::INDEXED_REGISTER => "indexed".into(),
        _ if operand < constant::CONTEXT_REGISTERS => Source::of_context(operand).name().into(),
        _ => format!("r{operand}"),
    }
}

fn field_of(part: &str) -> Field {
    *field::ALL.iter().find(|field| field.name == part).expect("a field of an opcode's form")
}

/// A word that has bits outside its instruction's fields is a `.word`.
pub fn text(word: u32, routines: &[(u32, String)], label: impl Fn(u32) -> String) -> String {
    if field::ROWS.get(word) == 1 {
        let address = field::ROUTINE.get(word) * constant::ROUTINE_ALIGNMENT;
        let routine = routines.iter().find(|routine| routine.0 == address);
        let used =
            OPERANDS.iter().rposition(|field| field.get(word) != 0).map_or(0, |last| last + 1);
        let mut parts = vec![routine.map_or(address.to_string(), |routine| routine.1.clone())];
        parts.extend(OPERANDS[..used].iter().map(|field| register_name(field.get(word))));
        return format!("run {}", parts.join(", "));
    }
    let raw = format!(".word {word:#010x}");
    let Some(&isa::Opcode { name, form, .. }) = isa::opcode(field::OPCODE.get(word)) else {
        return raw;
    };
    let mut fields: Vec<Field> = form.split_terminator(", ").map(field_of).collect();
    let operand = |part: &Field| match (part.name, part.get(word)) {
        ("wide", wide) => isa::jump_target(word).map_or(wide.to_string(), &label),
        ("b", value) if field::IMMEDIATE.get(word) == 1 => value.to_string(),
        (_, register) => register_name(register),
    };
    let text = format!("{name} {}", fields.iter().map(operand).collect::<Vec<_>>().join(", "));
    fields
        .extend(form.ends_with('b').then_some(field::IMMEDIATE).into_iter().chain([field::OPCODE]));
    let shown: u64 = fields.iter().map(|field| field.put(field.get(word))).sum();
    if shown == u64::from(word) { text.trim_end().into() } else { raw }
}

pub fn number(expr: &Expr, bits: u32) -> Result<u64> {
    let most = u64::MAX >> (64 - bits);
    let number = if let ExprKind::Number(number) = &expr.kind { number.to_u64() } else { None };
    number
        .filter(|number| *number <= most)
        .ok_or_else(|| expr.span.error(format!("expected a number from 0 to {most}")))
}

/// A number, or a name that stands for one.
pub fn address(expr: &Expr, names: &HashMap<String, u32>) -> Result<u32> {
    let Ok(name) = expr.name() else { return Ok(number(expr, field::WIDE.bits)? as u32) };
    names.get(name).copied().ok_or_else(|| {
        expr.span
            .error(format!("`{name}` is not defined"))
            .suggest(name, names.keys().map(String::as_str))
    })
}

fn register(expr: &Expr) -> Result<u32> {
    let name = expr.name().unwrap_or_default().to_lowercase();
    let numbered = name.strip_prefix('r').and_then(|digits| digits.parse().ok());
    let named = || (0..=constant::INDEXED_REGISTER).find(|&operand| register_name(operand) == name);
    let register = numbered.or_else(named).filter(|&register| register < constant::REGISTERS);
    register.ok_or_else(|| expr.span.error("expected a register, such as r8"))
}

fn run(operands: &[&Expr], line: &Line, routines: &HashMap<String, u32>) -> Result<u64> {
    let [routine, registers @ ..] = operands else {
        return Err(line.span.error("`run` takes a routine, and up to three registers"));
    };
    let start = address(routine, routines)?;
    if start >= constant::CONTROL_WORDS || !start.is_multiple_of(constant::ROUTINE_ALIGNMENT) {
        return Err(routine.span.error(format!("no routine can start at {start}")));
    }
    let mut word = field::ROWS.put(1) | field::ROUTINE.put(start / constant::ROUTINE_ALIGNMENT);
    for (position, expr) in registers.iter().enumerate() {
        let part = OPERANDS
            .get(position)
            .ok_or_else(|| expr.span.error("a routine has only d, a and b"))?;
        word |= part.put(register(expr)?);
    }
    Ok(word)
}

pub fn parse(
    line: &Line,
    labels: &HashMap<String, u32>,
    routines: &HashMap<String, u32>,
) -> Result<u32> {
    if let Some(arg) = line.args.iter().find(|arg| arg.key.is_some() || !arg.words.is_empty()) {
        return Err(arg.expr.span.error("expected only an operand"));
    }
    let operands: Vec<&Expr> = line.args.iter().map(|arg| &arg.expr).collect();
    let name = line.name.as_str();
    match (name, &operands[..]) {
        (".word", [word]) => return Ok(number(word, 32)? as u32),
        ("run", _) => return Ok(run(&operands, line, routines)? as u32),
        _ => {}
    }
    let &isa::Opcode { code: opcode, form, .. } = isa::opcode_named(name).ok_or_else(|| {
        let known = isa::OPCODES.iter().map(|opcode| opcode.name).chain(["run"]);
        line.span
            .error(format!("there is no machine instruction `{name}` like this"))
            .suggest(name, known)
    })?;
    let fields: Vec<Field> = form.split_terminator(", ").map(field_of).collect();
    if fields.len() != operands.len() {
        return Err(line.span.error(format!("`{name}` takes ({form})")));
    }
    let mut word = field::OPCODE.put(opcode);
    for (part, expr) in fields.into_iter().zip(operands) {
        word |= match (part.name, &expr.kind) {
            ("wide", _) => part.put(address(expr, labels)?),
            ("b", ExprKind::Number(_)) => {
                part.put(number(expr, part.bits)? as u32) | field::IMMEDIATE.put(1)
            }
            _ => part.put(register(expr)?),
        };
    }
    Ok(word as u32)
}
