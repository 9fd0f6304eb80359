//! Finds the steps that may start while the newest product is still in the engine.
//!
//! The core compares no addresses, since a stall would then betray a secret swap or index. The assembler
//! decides for it, by name: after a `swap` both names count as unfinished, and a table counts as one.

use super::graph::Graph;
use crate::assembler::program::{Action, Instruction, Item, Routine};
use crate::spec::isa::{is_engine_row, op};
use std::collections::HashSet;

pub fn can_overlap(routine: &Routine) -> bool {
    routine.overlaps && routine.words.iter().filter(|&&word| is_engine_row(word)).count() == 1
}

/// The items of the steps that run one product, which on no path reads the product before it.
pub fn independent_products(graph: &Graph) -> HashSet<usize> {
    let program = graph.program;
    // Steps that can leave a residue in the engine: the built-in procedures hold products too.
    let (mut products, mut engine_users) = (HashSet::new(), HashSet::new());
    for item in &program.items {
        let Item::Instruction(Instruction { action, step: Some(step), .. }) = item else {
            continue;
        };
        let routine = match *action {
            Action::Routine(routine) => Some(&program.routines[routine]),
            Action::Scalar(_) => None,
        };
        if routine.is_some_and(can_overlap) {
            products.insert(*step);
        }
        if *action == Action::Scalar(op::CALL)
            || routine.is_some_and(|routine| routine.words.iter().copied().any(is_engine_row))
        {
            engine_users.insert(*step);
        }
    }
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
