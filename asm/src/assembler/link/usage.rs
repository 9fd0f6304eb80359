//! Says where the words, the registers or the digits of a program that does not fit have gone.

use super::encode::Encoded;
use super::fit::{DoesNotFit, Resource};
use super::layout::Layout;
use super::numbering;
use crate::assembler::program::{Item, Program, Register, RegisterId};
use crate::assembler::syntax::diagnostic::Span;
use crate::assembler::syntax::sources::Sources;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

const MOST_ROWS: usize = 8;

/// Each part's entry or procedure, its line, and its amount.
type Parts<'a> = Vec<(&'a str, Option<Span>, u32)>;

pub struct Usage<'a> {
    pub program: &'a Program,
    pub sources: &'a Sources,
}

fn largest<K: Ord + Copy>(
    heading: &str,
    amounts: impl Iterator<Item = (K, u32)>,
    name: impl Fn(K) -> String,
) -> String {
    let mut totals: BTreeMap<K, u32> = BTreeMap::new();
    amounts.for_each(|(key, amount)| *totals.entry(key).or_default() += amount);
    let mut rows: Vec<(K, u32)> = totals.into_iter().filter(|(_, total)| *total > 0).collect();
    rows.sort_by_key(|&(_, total)| Reverse(total));
    let rest: u32 = rows.iter().skip(MOST_ROWS).map(|(_, total)| total).sum();
    let named = rows.into_iter().take(MOST_ROWS).map(|(key, total)| (total, name(key)));
    let lines = named.chain((rest > 0).then(|| (rest, "all others".into())));
    lines.fold(format!("\n  {heading}:"), |text, (total, name)| {
        format!("{text}\n  {total:>7}  {name}")
    })
}

impl Usage<'_> {
    fn explained(&self, fit: DoesNotFit, parts: &Parts) -> DoesNotFit {
        let line = |span: Option<Span>| {
            span.filter(|span| span.end > 0).map_or("(what the assembler adds)".into(), |span| {
                format!("{}: {}", self.sources.line(span), self.sources.statement_text(span))
            })
        };
        let by_body = largest(
            "by entry and procedure",
            parts.iter().map(|part| (part.0, part.2)),
            String::from,
        );
        DoesNotFit {
            usage: by_body + &largest("by line", parts.iter().map(|part| (part.1, part.2)), line),
            ..fit
        }
    }

    /// A macro's words count for the line that uses it.
    pub fn of_words(&self, fit: DoesNotFit, encoded: &Encoded) -> DoesNotFit {
        let bodies = self.program.body_names();
        let line = |step: usize| self.program.step_at(step).1.chain().last();
        let words = encoded.items.iter().zip(&encoded.steps);
        self.explained(
            fit,
            &words.map(|(&item, step)| (bodies[item], step.and_then(line), 1)).collect(),
        )
    }

    /// A register counts for the body that names it first. Of those that share, only the first counts.
    pub fn of_registers(&self, fit: DoesNotFit, layout: &Layout, users: &[u32]) -> DoesNotFit {
        let mut bodies: HashMap<RegisterId, &str> = HashMap::new();
        for (item, body) in self.program.items.iter().zip(self.program.body_names()).rev() {
            if let Item::Step(step, _) = item {
                bodies.extend(
                    step.reads
                        .iter()
                        .chain(&step.writes)
                        .chain(&step.scratch)
                        .map(|&id| (id, body)),
                );
            }
        }
        let digits = |register: &Register| register.digits * register.entries();
        let mut counted = HashSet::new();
        let mut parts = Parts::new();
        for (id, register) in
            self.program.registers.iter().enumerate().filter(|(id, _)| users[*id] != 0)
        {
            let (first, amount) = match fit.resource {
                Resource::Registers => (layout.numbers[id], numbering::width(register)),
                Resource::ModulusDigits => {
                    (id as u32, layout.modulus_parts[id].iter().map(|part| part.1).sum())
                }
                Resource::ConstantBits => (
                    id as u32,
                    u32::from(register.is_constant()) * digits(register) * layout.digit_bits,
                ),
                _ => (layout.addresses[id], digits(register)),
            };
            if counted.insert((first, amount)) {
                parts.push((
                    bodies.get(&id).copied().unwrap_or("(built in)"),
                    Some(register.span),
                    amount,
                ));
            }
        }
        self.explained(fit, &parts)
    }
}
