//! A control word as a `row` of named fields, and back.

use crate::assembler::syntax::Line;
use crate::assembler::syntax::diagnostic::Result;
use crate::spec::isa::{Field, control_field as field, is_hash_row, suits_queue};

/// Whether it sets a field that only the queue reads.
pub fn is_for_queue(word: u64) -> bool {
    [field::QUEUED, field::PASSES_PRODUCTS, field::PASSES_SUM]
        .iter()
        .any(|field| field.get(word) != 0)
}

pub fn conflict(word: u64) -> Option<&'static str> {
    let linear_only = [field::B_SIGN, field::M_SIGN, field::M_WHEN, field::CARRY, field::SHIFT];
    let unit = field::UNIT.get(word);
    let has_e = field::E.get(word) != field::E_NONE;
    let uses_e = field::SKIP.get(word) == 1
        || field::A.get(word) == field::A_LITERAL
        || field::REPEAT.get(word) == field::REPEAT_E
        || field::SHIFT.get(word) == field::SHIFT_E;
    let writes = field::WRITE.get(word) == 1 || unit == field::UNIT_ENGINE;
    let of_hash_rows = [field::HASH, field::A, field::B, field::D, field::E, field::END];
    if is_hash_row(word) && word != of_hash_rows.iter().map(|f| f.put(f.get(word))).sum::<u64>() {
        Some("a row for the hash unit has only a, b, d and e")
    } else if [field::B, field::M, field::D, field::E]
        .iter()
        .any(|port| port.get(word) == field::A_LITERAL)
    {
        Some("only port A can stream a literal")
    } else if unit != field::UNIT_LINEAR && linear_only.iter().any(|field| field.get(word) != 0) {
        Some("signs, `m_when`, `carry` and `shift` are for the linear unit")
    } else if unit != field::UNIT_LINEAR && field::A.get(word) == field::A_LITERAL {
        Some("a literal is for the linear unit")
    } else if field::REPEAT.get(word) == field::REPEAT_E && field::SHIFT.get(word) == field::SHIFT_E
    {
        Some(
            "`repeat=e` and `shift=e` both use the length of e, so a row can have only one of them",
        )
    } else if field::SKIP.get(word) == 1 && field::B.get(word) == field::B_NONE {
        Some("`skip` is for port B, which streams nothing")
    } else if field::M.get(word) == field::M_NONE
        && (field::M_SIGN.get(word) | field::M_WHEN.get(word)) != 0
    {
        Some("`m_sign` and `m_when` are for port M, which streams nothing")
    } else if unit == field::UNIT_QUOTIENT && field::WRITE.get(word) == 1 {
        Some("a row with `unit=quotient` has no result to write")
    } else if uses_e && !has_e {
        Some("this row uses e, but does not name it with `e=`")
    } else if writes && field::D.get(word) == field::D_NONE {
        Some("this row writes, but does not name d with `d=`")
    } else if unit != field::UNIT_ENGINE && field::COUNTED.get(word) == 1 {
        Some("only a product can be `counted`")
    } else if unit == field::UNIT_ENGINE && field::SKIP.get(word) == 0 {
        Some("an engine row needs `skip`, so that the product starts with its padding")
    } else if is_for_queue(word) && !(field::QUEUED.get(word) == 1 && suits_queue(word)) {
        Some(
            "only a product or a written sum of whole residues can be `queued`, and pass other rows",
        )
    } else {
        None
    }
}

pub fn parse(line: &Line) -> Result<u64> {
    let mut word = 0;
    let mut given = Vec::new();
    for arg in &line.args {
        let (span, value) = (arg.expr.span, arg.expr.name()?.to_lowercase());
        let name = arg.key.as_deref().map_or(value.clone(), str::to_lowercase);
        let known = field::ALL.iter().find(|known| known.name == name && name != field::END.name);
        let known = known.ok_or_else(|| {
            let names =
                field::ALL.iter().map(|known| known.name).filter(|known| *known != field::END.name);
            span.error(format!("a row has no field `{name}`")).suggest(&name, names)
        })?;
        if given.contains(&name) {
            return Err(span.error(format!("`{name}` is given twice")));
        }
        let choices: Vec<&str> =
            known.values.iter().copied().filter(|value| !value.is_empty()).collect();
        word |= known.put(match (&arg.key, known.code_of(&value)) {
            (None, _) if choices.is_empty() => 1,
            (Some(_), Some(code)) => code,
            _ if choices.is_empty() => return Err(span.error(format!("`{name}` takes no value"))),
            _ => return Err(span.error(format!("`{name}=` takes one of {}", choices.join(", ")))),
        });
        given.push(name);
    }
    conflict(word).map_or(Ok(word), |conflict| Err(line.span.error(conflict)))
}

/// The fields that are not at their first value.
pub fn text(word: u64) -> String {
    let set = field::ALL.iter().filter(|field| field.get(word) != 0);
    let text = |field: &Field| match field.values.get(field.get(word) as usize) {
        Some(value) => format!("{}={value}", field.name),
        None => field.name.into(),
    };
    set.map(text).collect::<Vec<_>>().join(", ")
}

/// Whether `parse` could have given it.
pub fn has_source(word: u64) -> bool {
    let is_named = |field: &&Field| {
        let name = field.values.get(field.get(word) as usize);
        field.values.is_empty() || name.is_some_and(|name| !name.is_empty())
    };
    let named: u64 =
        field::ALL.iter().filter(is_named).map(|field| field.put(field.get(word))).sum();
    named == word && conflict(word).is_none()
}
