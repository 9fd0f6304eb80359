//! Refuses a program that uses a mask as a random number. A core's masks may be all zeros, or known.
//!
//! A value is *bare* if it follows from masks and from no other secret. It hides nothing, so it has no reason
//! to leave the run. Whether a mask cancels in other values is for the model to try.

use super::dependence::{outputs_with, pass_on, pass_on_from_key, reads_any};
use super::graph::{Graph, Node, Registers};
use crate::assembler::program::{Mask, Program, RegisterId};
use crate::assembler::syntax::diagnostic::{Diagnostic, MOST_ERRORS};
use crate::assembler::syntax::sources::Sources;
use std::collections::HashSet;

/// The masks that each entry draws, in the order of the source.
pub fn of_entries(program: &Program) -> Vec<Vec<Mask>> {
    let mut masks = vec![Vec::new(); program.entries.len()];
    let graph = Graph::of(program).ok().filter(|_| program.draws_masks());
    for node in graph.iter().flat_map(Graph::source_order) {
        let known: &mut Vec<Mask> = &mut masks[node.entry];
        known.extend(node.step.draws.as_deref().filter(|mask| !known.contains(mask)).cloned());
    }
    masks
}

/// For each node, the registers that are bare before it. The library's masks cancel, so they do not count: it
/// cannot tell whether the number that it is given to blind is a secret.
fn bare(graph: &Graph, sources: &Sources) -> Vec<Registers> {
    let registers = &graph.program.registers;
    let secrets = graph.set_of((0..registers.len()).filter(|&id| registers[id].is_secret()));
    let of_secrets = graph.forwards(&secrets, |node, facts| {
        let holds = reads_any(node, facts);
        pass_on_from_key(graph, node, facts, holds);
    });
    let mut of_masks = graph.forwards(&graph.set_of([]), |node, facts| {
        let is_own = || !sources.is_library(graph.program.step_at(node.item).1.span);
        let holds = node.step.draws.is_some() && is_own() || reads_any(node, facts);
        pass_on(graph, node, facts, holds);
    });
    for (of_masks, of_secrets) in of_masks.iter_mut().zip(&of_secrets) {
        of_masks.difference_with(of_secrets);
    }
    of_masks
}

/// What a node does with all that it reads, if no bare value may be among that.
fn misuse(graph: &Graph, node: &Node) -> Option<&'static str> {
    let keeps = node.step.writes.iter().any(|&id| graph.program.registers[id].is_written_key());
    let uses = [
        (keeps, "become a key"),
        (node.step.hashes, "be hashed"),
        (node.step.reveals.is_some(), "be revealed"),
        (node.step.tests, "decide an error"),
    ];
    uses.into_iter().find_map(|(holds, what)| holds.then_some(what))
}

pub fn check(graph: &Graph, sources: &Sources) -> Vec<Diagnostic> {
    let program = graph.program;
    if !program.draws_masks() || program.steps().any(|step| step.unknown) {
        return Vec::new();
    }
    let bare = bare(graph, sources);
    let message = |id: RegisterId, what: &str| {
        let name = &program.registers[id].name;
        format!("`{name}` follows from a mask and from no other secret, so it cannot {what}")
    };
    let at_lines = graph.source_order().filter_map(|node| {
        let what = misuse(graph, node)?;
        let &id = node.step.reads.iter().rev().find(|&&id| bare[node.index][id])?;
        Some(graph.error(node, message(id, what)))
    });
    let at_outputs = outputs_with(graph, &bare)
        .filter(|(node, _)| !node.step.fails)
        .map(|(_, id)| program.registers[id].span.error(message(id, "be an output")));
    let help = "masks are only for blinding, as they may be known or repeat; \
                take random numbers from the host, as a secret input. \
                If the mask hides an input, declare that input `secret`";
    let mut blamed = HashSet::new();
    let errors = at_lines.chain(at_outputs).filter(|error| blamed.insert(error.span));
    errors.take(MOST_ERRORS).map(|error| error.help(help)).collect()
}
