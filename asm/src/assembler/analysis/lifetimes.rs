//! Finds which registers hold values at the same time; the others can share memory.

use super::graph::{Graph, Registers};
use crate::assembler::program::{Kind, RegisterId};
use std::collections::BTreeSet;

/// For each node, the registers whose values may still be read after it.
fn live_after(graph: &Graph) -> Vec<Registers> {
    let program = graph.program;
    let registers = &program.registers;
    graph.backwards(|node, live| {
        for &id in node.step.writes.iter().filter(|&&id| !registers[id].is_table()) {
            live.remove(id);
            if registers[id].kind == Kind::Modulus {
                program.residues_of(id).for_each(|residue| live.remove(residue));
            }
        }
        live.extend(node.step.reads.iter().copied());
    })
}

/// Each `setmod`'s item, with the tables of its modulus that may be read before the next one.
pub fn tables_to_void(graph: &Graph) -> BTreeSet<(usize, RegisterId)> {
    let program = graph.program;
    let mut pairs = BTreeSet::new();
    for (node, live) in
        graph.nodes.iter().zip(live_after(graph)).filter(|(node, _)| node.step.binds.is_some())
    {
        let is_voided = |&id: &RegisterId| {
            let register = &program.registers[id];
            register.is_table() && register.modulus() == Some(node.step.writes[0])
        };
        pairs.extend(live.ones().filter(is_voided).map(|table| (node.item, table)));
    }
    pairs
}

/// For each register, those that need memory of their own beside it.
pub fn conflicts(graph: &Graph) -> Vec<Registers> {
    let registers = &graph.program.registers;
    let partners = swap_partners(graph);
    let mut conflicts = vec![graph.set_of([]); registers.len()];
    let mut seen = std::collections::HashSet::new();
    for (node, mut busy) in graph.nodes.iter().zip(live_after(graph)) {
        let step = node.step;
        busy.extend(step.reads.iter().chain(&step.writes).chain(&step.scratch).copied());
        // A renamed value may lie in the memory of any register that it was ever swapped with.
        for group in
            partners.iter().filter(|group| group.iter().any(|&id| busy[id])).collect::<Vec<_>>()
        {
            busy.extend(group.iter().copied());
        }
        if seen.insert(busy.clone()) {
            busy.ones().for_each(|id| conflicts[id].union_with(&busy));
        }
    }
    conflicts
}

fn swap_partners(graph: &Graph) -> Vec<Vec<RegisterId>> {
    let mut groups: Vec<Vec<RegisterId>> = Vec::new();
    for renamed in
        graph.nodes.iter().map(|node| &node.step.renames).filter(|renamed| !renamed.is_empty())
    {
        let (joined, mut apart): (Vec<_>, Vec<_>) =
            groups.into_iter().partition(|group| renamed.iter().any(|id| group.contains(id)));
        let mut group = [joined.concat(), renamed.clone()].concat();
        group.sort_unstable();
        group.dedup();
        apart.push(group);
        groups = apart;
    }
    groups
}
