//! Follows secrets through a program, and refuses one whose time could depend on them.
//!
//! No branch may depend on a secret, so secrets move only through data: whatever a step writes depends
//! on all that it reads. `docs/constant-time.md` has the whole argument.

use super::access::{Access, Hidden, accesses};
use super::explain::explain;
use super::graph::{Graph, Node, Registers};
use crate::assembler::program::{Program, RegisterId};
use crate::assembler::syntax::diagnostic::{Diagnostic, MOST_ERRORS, Result, Span};
use std::collections::{HashMap, HashSet};

/// A line that makes a secret public on purpose.
pub struct Leak {
    pub span: Span,
    pub name: String,
    pub reason: String,
    /// The numbers of the entries that can reach it.
    pub entries: HashSet<usize>,
}

/// The items of the steps that can read a secret, and of those that can read none. A procedure's step
/// is among both if its calls differ.
#[derive(Default)]
pub struct Readers {
    pub secret: HashSet<usize>,
    pub public: HashSet<usize>,
}

pub struct Secrets {
    pub leaks: Vec<Leak>,
    pub readers: Readers,
    pub errors: Vec<Diagnostic>,
}

/// What may be secret before each node.
pub(super) struct Spread<'a> {
    pub graph: &'a Graph<'a>,
    accesses: HashMap<usize, Access>,
    pub secret: Vec<Registers>,
}

/// Why a secret cannot run on an engine whose time follows its operands.
pub fn variable_time_message(input: &str) -> String {
    format!(
        "`{input}` is secret, but this engine's time depends on its operands; \
         use another core, or give --allow-variable-time"
    )
}

pub fn refuse_all(program: &Program) -> Result<()> {
    let mut registers = program.registers.iter();
    match registers.find(|register| register.is_secret()) {
        Some(input) => Err(input.span.error(variable_time_message(&input.name))),
        None => Ok(()),
    }
}

impl<'a> Spread<'a> {
    fn of(graph: &'a Graph<'a>) -> Spread<'a> {
        let (program, accesses) = (graph.program, accesses(graph.program));
        let is_input = |&id: &RegisterId| program.registers[id].is_secret();
        let inputs = graph.set_of((0..program.registers.len()).filter(is_input));
        // Any entry may have run before, with any secret of the image.
        let mut at_start = inputs.clone();
        if !inputs.is_clear() {
            at_start.extend(Hidden::ALL.map(|hidden| hidden.id(program)));
        }
        let secret = graph.forwards(&at_start, |node, secret| {
            if node.step.unknown {
                secret.intersect_with(&inputs);
            }
            let access = &accesses[&node.item];
            let reads_secret = access.reads.iter().any(|&id| secret[id]);
            // A key is secret whatever it is made from.
            access.replaces.iter().for_each(|&id| secret.set(id, reads_secret || inputs[id]));
            secret.extend(access.adds_to.iter().copied().filter(|_| reads_secret));
            if node.step.reveals.is_some() {
                secret.remove(node.step.reads[0]);
            }
        });
        Spread { graph, accesses, secret }
    }

    pub fn access(&self, node: &Node) -> &Access {
        &self.accesses[&node.item]
    }

    fn error(&self, index: usize) -> Option<Diagnostic> {
        let (node, secret) = (&self.graph.nodes[index], &self.secret[index]);
        let access = self.access(node);
        if let Some(routine) = access.stray_routine
            && secret[Hidden::Leftovers.id(self.graph.program)]
        {
            let message = "this runs a routine that writes outside its result, so the assembler cannot track secrets through it";
            let error = self
                .graph
                .error(node, message.into())
                .note(routine, "it runs the rows that are defined here");
            return Some(
                error.help("write only to `d=d`, for as many digits as the built-in routine does"),
            );
        }
        access.timed.iter().find(|&&id| secret[id]).map(|&id| explain(self, (index, id)))
    }
}

pub fn check(graph: &Graph) -> Secrets {
    let spread = Spread::of(graph);
    let mut found = Secrets { leaks: Vec::new(), readers: Readers::default(), errors: Vec::new() };
    let mut blamed = HashSet::new();
    for (index, node) in graph.nodes.iter().enumerate() {
        let span = node.site.span;
        if found.errors.len() <= MOST_ERRORS
            && !blamed.contains(&span)
            && let Some(error) = spread.error(index)
        {
            blamed.insert(span);
            found.errors.push(error);
        }
        match spread.access(node).reads.iter().any(|&id| spread.secret[index][id]) {
            true => found.readers.secret.insert(node.item),
            false => found.readers.public.insert(node.item),
        };
        let Some(reason) = &node.step.reveals else { continue };
        if let Some(leak) = found.leaks.iter_mut().find(|leak| leak.span == span) {
            leak.entries.insert(node.entry);
        } else {
            let name = graph.program.registers[node.step.reads[0]].name.clone();
            let entries = HashSet::from([node.entry]);
            found.leaks.push(Leak { span, name, reason: reason.clone(), entries });
        }
    }
    found
}
