//! `.reveal`, which records in machine code where a register becomes public.

use super::arguments::{Arguments, text};
use super::words;
use crate::assembler::syntax::Line;
use crate::assembler::syntax::diagnostic::Result;
use crate::spec::image::{Reveal, Revealed};
use crate::spec::isa::instruction_field;
use std::collections::HashMap;

pub fn directive(reveal: &Reveal) -> String {
    let Reveal { name, reason, at, register, .. } = reveal;
    let kind = match reveal.what {
        Revealed::Small => "small".into(),
        Revealed::Integer => "integer".into(),
        Revealed::Modulus => "modulus".into(),
        Revealed::Digits { count } => format!("digits, count={count}"),
        Revealed::Residue { context } => format!("residue, context={context}"),
        Revealed::Table { context, entries } => {
            format!("table, context={context}, entries={entries}")
        }
    };
    let jumps: Vec<String> = reveal.skipped_by.iter().map(u32::to_string).collect();
    let skipped = if jumps.is_empty() {
        String::new()
    } else {
        format!(", skipped_by=\"{}\"", jumps.join(" "))
    };
    format!(".reveal \"{name}\", \"{reason}\", at={at}, register={register}, kind={kind}{skipped}")
}

pub fn parse(line: &Line, labels: &HashMap<String, u32>) -> Result<Reveal> {
    let keys = ["at", "register", "kind", "context", "entries", "count", "skipped_by"];
    let (arguments, [name, reason]) = Arguments::of(line, &keys)?;
    let number = |key| arguments.number(key, instruction_field::D.bits);
    let kind = arguments.get("kind")?;
    let what = match kind.name()?.to_lowercase().as_str() {
        "small" => Revealed::Small,
        "integer" => Revealed::Integer,
        "modulus" => Revealed::Modulus,
        "digits" => {
            Revealed::Digits { count: arguments.number("count", instruction_field::WIDE.bits)? }
        }
        "residue" => Revealed::Residue { context: number("context")? },
        "table" => Revealed::Table { context: number("context")?, entries: number("entries")? },
        _ => {
            return Err(kind
                .span
                .error("expected small, integer, modulus, residue, table or digits"));
        }
    };
    let jumps = arguments.optional("skipped_by").map_or(Ok(String::new()), text)?;
    let skipped_by: std::result::Result<_, _> = jumps.split_whitespace().map(str::parse).collect();
    let reveal = Reveal {
        name: text(name)?,
        reason: text(reason)?,
        at: words::address(arguments.get("at")?, labels)?,
        skipped_by: skipped_by.map_err(|_| {
            line.span.error("`skipped_by=` takes addresses, with spaces between them")
        })?,
        register: number("register")?,
        what,
    };
    if reveal.is_sound() {
        Ok(reveal)
    } else {
        Err(line.span.error("this reaches past the last register"))
    }
}
