//! Follows secrets through a program, and refuses one whose time could depend on them.
//!
//! No branch may depend on a secret, so secrets move only through data: whatever a step writes depends
//! on all that it reads.

use super::graph::{Graph, Registers};
use crate::assembler::program::{Action, Flow, Item, Program, RegisterId, Role};
use crate::assembler::syntax::diagnostic::{Diagnostic, MOST_ERRORS, Result, Span};
use crate::spec::isa::op;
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
    pub errors: Vec<Diagnostic>,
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

/// The steps that run a user's routine of unknown time, each with where that routine is written.
fn variable_time_steps(program: &Program) -> HashMap<usize, Span> {
    let instructions = program.items.iter().filter_map(|item| match item {
        Item::Instruction(instruction) => Some(instruction),
        _ => None,
    });
    let undeclared = |action| match action {
        Action::Routine(routine) => program.routines[routine].variable_time,
        Action::Scalar(_) => None,
    };
    // The built-in procedures belong to no step, so a step that calls one may run any routine of theirs.
    let in_procedures =
        instructions.clone().filter(|i| i.step.is_none()).find_map(|i| undeclared(i.action));
    let steps = instructions.filter_map(|instruction| {
        let called = in_procedures.filter(|_| instruction.action == Action::Scalar(op::CALL));
        instruction.step.zip(undeclared(instruction.action).or(called))
    });
    steps.collect()
}

pub fn check(graph: &Graph) -> Secrets {
    let registers = &graph.program.registers;
    let inputs = (0..registers.len())
        .filter(|&id| matches!(registers[id].role, Role::Input { secret: true, .. }));
    let inputs = graph.set_of(inputs);
    let secret = graph.forwards(&inputs, |node, secret| {
        if node.step.unknown {
            secret.intersect_with(&inputs);
        }
        let tainted = node.step.reads.iter().any(|&id| secret[id]);
        for &id in &node.step.writes {
            secret.set(id, tainted || (registers[id].is_table() && secret[id]));
        }
        if node.step.reveals.is_some() {
            secret.remove(node.step.reads[0]);
        }
    });
    let mut leaks: Vec<Leak> = Vec::new();
    let (mut readers, mut errors, mut blamed) = (HashSet::new(), Vec::new(), HashSet::new());
    let variable_time = variable_time_steps(graph.program);
    for (index, node) in graph.nodes.iter().enumerate() {
        let routine = variable_time.get(&node.item);
        let timed = if routine.is_some() { &node.step.reads } else { &node.step.timed };
        if let Some(&id) = timed.iter().find(|&&id| secret[index][id])
            && errors.len() <= MOST_ERRORS
            && blamed.insert(node.site.span)
        {
            errors.push(explain(graph, &secret, (index, id), routine.copied()));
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
    Secrets { leaks, readers, errors }
}

/// A register that is secret before a node.
type Fact = (usize, RegisterId);

/// Searches back from the offending step for the shortest way to a secret input.
fn explain(
    graph: &Graph,
    secret: &[Registers],
    (offender, register): Fact,
    routine: Option<Span>,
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
    let (what, help) = match node.step.flow {
        _ if routine.is_some() => (
            "this instruction is not declared constant time, and",
            "if no row's length follows a value, add `, constant_time` to that heading",
        ),
        Flow::Branch(_) => (
            "this branch or loop",
            "choose with `sel` or `swap`, or refuse with `require`; or, if it may be known, `reveal` it",
        ),
        _ => ("this instruction's time", "use a public count; or, if it may be known, `reveal` it"),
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
    routine.into_iter().fold(error, |error, span| error.note(span, "it runs this")).help(help)
}
