//! Finds the steps that may start while the newest product is still in the engine.
//!
//! The core compares no addresses, since a stall would then betray a secret swap or index. The assembler
//! decides for it, by name: after a `swap` both names count as unfinished, and a table counts as one.

use super::graph::Graph;
use crate::isa::control_field;
use crate::program::{Action, Item};
use std::collections::HashSet;

pub fn is_engine_row(word: u64) -> bool {
    control_field::UNIT.get(word) == control_field::UNIT_ENGINE
}

/// The items of the steps that run one product, which on no path reads the product before it.
pub fn independent_products(graph: &Graph) -> HashSet<usize> {
    let program = graph.program;
    let mut products = HashSet::new();
    for item in &program.items {
        if let Item::Instruction(instruction) = item
            && let (Action::Routine(routine), Some(step)) = (instruction.action, instruction.step)
            && program.routines[routine].name == "product"
            && program.routines[routine].words.iter().filter(|&&word| is_engine_row(word)).count()
                == 1
        {
            products.insert(step);
        }
    }
    let unfinished = graph.forwards(&graph.set_of([]), |node, unfinished| {
        if products.contains(&node.item) {
            unfinished.clear();
        }
        unfinished.extend(
            node.step
                .writes
                .iter()
                .copied()
                .filter(|&id| program.registers[id].modulus().is_some()),
        );
    });
    for (node, unfinished) in graph.nodes.iter().zip(unfinished) {
        if node.step.reads.iter().any(|&id| unfinished[id]) {
            products.remove(&node.item);
        }
    }
    products
}
