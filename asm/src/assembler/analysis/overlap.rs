//! Finds the steps that may start while the newest product is still in the engine.
//!
//! The core compares no addresses, since a stall would then betray a secret swap or index. The assembler
//! decides for it, by name: after a `swap` both names count as unfinished, and a table counts as one.

use super::graph::Graph;
use crate::assembler::program::{Action, Program, Routine};
use crate::spec::isa::op;
use crate::spec::row::Row;
use std::collections::HashSet;

pub fn can_overlap(routine: &Routine) -> bool {
    routine.overlaps && routine.rows.iter().filter(|row| row.is_product()).count() == 1
}

/// The items of the steps that have an instruction of which this holds.
fn steps_with(program: &Program, holds: impl Fn(Action) -> bool) -> HashSet<usize> {
    program.instructions().filter(|each| holds(each.action)).filter_map(|each| each.step).collect()
}

/// The steps that can leave a residue in the engine: the built-in procedures hold products too.
pub fn engine_users(program: &Program) -> HashSet<usize> {
    steps_with(program, |action| match action {
        Action::Routine(routine) => program.routines[routine].rows.iter().any(Row::is_product),
        Action::Scalar(opcode) => opcode == op::CALL,
    })
}

/// The items of the steps that run one product, which on no path reads the product before it.
pub fn independent_products(graph: &Graph) -> HashSet<usize> {
    let (program, engine_users) = (graph.program, engine_users(graph.program));
    let mut products = steps_with(
        program,
        |action| matches!(action, Action::Routine(routine) if can_overlap(&program.routines[routine])),
    );
    let unfinished = graph.forwards(&graph.set_of([]), |node, unfinished| {
        if products.contains(&node.item) {
            unfinished.clear();
        }
        if engine_users.contains(&node.item) || node.step.renames.iter().any(|&id| unfinished[id]) {
            let writes = node.step.writes.iter().copied();
            unfinished.extend(writes.filter(|&id| program.registers[id].modulus().is_some()));
        }
    });
    for (node, unfinished) in graph.nodes.iter().zip(unfinished) {
        if node.step.reads.iter().any(|&id| unfinished[id]) {
            products.remove(&node.item);
        }
    }
    products
}
