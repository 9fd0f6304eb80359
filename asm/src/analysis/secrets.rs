//! Follows secrets through a program, and refuses one whose time could depend on them.
//!
//! No branch may depend on a secret, so secrets move only through data: whatever a step writes depends
//! on all that it reads.

use super::graph::{Graph, Registers};
use crate::program::{Flow, Program, RegisterId, Role};
use crate::syntax::diagnostic::{Diagnostic, Result, Span};
use std::collections::{HashMap, HashSet, VecDeque};

/// A place where the source makes a secret public on purpose.
pub struct Leak {
    pub span: Span,
    pub name: String,
    pub reason: String,
}

pub struct Secrets {
    pub leaks: Vec<Leak>,
    /// The items of the steps that can read a secret.
    pub readers: HashSet<usize>,
}

/// Why a secret cannot run on an engine whose time follows its operands.
pub fn variable_time_message(input: &str) -> String {
    format!(
        "`{input}` is secret, but this engine's time follows its operands; \
         use another core, or give --allow-variable-time"
    )
}

pub fn refuse_all(program: &Program) -> Result<()> {
    let mut registers = program.registers.iter();
    match registers.find(|register| matches!(register.role, Role::Input { secret: true, .. })) {
        Some(input) => Err(input.span.error(variable_time_message(&input.name))),
        None => Ok(()),
    }
}

pub fn check(graph: &Graph) -> Result<Secrets> {
    let registers = &graph.program.registers;
    let inputs = (0..registers.len())
        .filter(|&id| matches!(registers[id].role, Role::Input { secret: true, .. }));
    let secret = graph.forwards(&graph.set_of(inputs), |node, secret| {
        let tainted = node.step.reads.iter().any(|&id| secret[id]);
        for &id in &node.step.writes {
            secret.set(id, tainted || (registers[id].is_table() && secret[id]));
        }
        if node.step.reveals.is_some() {
            secret.remove(node.step.reads[0]);
        }
    });
    let mut leaks: Vec<Leak> = Vec::new();
    let mut readers = HashSet::new();
    for (index, node) in graph.nodes.iter().enumerate() {
        if let Some(&id) = node.step.timed.iter().find(|&&id| secret[index][id]) {
            return Err(explain(graph, &secret, index, id));
        }
        if node.step.reads.iter().any(|&id| secret[index][id]) {
            readers.insert(node.item);
        }
        if let Some(reason) =
            node.step.reveals.clone().filter(|_| leaks.iter().all(|l| l.span != node.site.span))
        {
            leaks.push(Leak {
                span: node.site.span,
                name: registers[node.step.reads[0]].name.clone(),
                reason,
            });
        }
    }
    Ok(Secrets { leaks, readers })
}

/// A register that is secret before a node.
type Fact = (usize, RegisterId);

/// Searches back from the offending step for the shortest way to a secret input.
fn explain(
    graph: &Graph,
    secret: &[Registers],
    offender: usize,
    register: RegisterId,
) -> Diagnostic {
    let registers = &graph.program.registers;
    let mut leads_to: HashMap<Fact, Option<Fact>> = HashMap::from([((offender, register), None)]);
    let mut queue = VecDeque::from([(offender, register)]);
    let origin = loop {
        let fact @ (node, id) = queue.pop_front().expect("every secret comes from an input");
        if matches!(registers[id].role, Role::Input { .. }) {
            break fact;
        }
        for &before in &graph.nodes[node].previous {
            let step = graph.nodes[before].step;
            let written = step.writes.contains(&id);
            let revealed = step.reveals.is_some() && step.reads[0] == id;
            let kept = (!revealed && (!written || registers[id].is_table())).then_some(&id);
            for &cause in step
                .reads
                .iter()
                .filter(|_| written)
                .chain(kept)
                .filter(|&&cause| secret[before][cause])
            {
                leads_to.entry((before, cause)).or_insert_with(|| {
                    queue.push_back((before, cause));
                    Some(fact)
                });
            }
        }
    };

    let node = &graph.nodes[offender];
    let what = if matches!(node.step.flow, Flow::Branch(_)) {
        "this branch or loop"
    } else {
        "this instruction's time"
    };
    let input = &registers[origin.1];
    let mut error = graph.error(node, format!("{what} depends on the secret `{}`", input.name));
    error = error.note(input.span, format!("`{}` is secret", input.name));
    let mut fact = origin;
    while let Some(next) = leads_to[&fact] {
        if next.1 != fact.1 {
            error = error.note(
                graph.nodes[fact.0].site.span,
                format!("it reaches `{}`", registers[next.1].name),
            );
        }
        fact = next;
    }
    error
}
