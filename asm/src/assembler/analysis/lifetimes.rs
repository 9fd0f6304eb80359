//! Finds which registers hold values at the same time; the others can share memory.

use super::graph::{Graph, Registers};
use crate::assembler::program::{Kind, RegisterId};
use std::collections::BTreeMap;

/// For each node, the registers whose values may still be read after it.
pub fn live_after(graph: &Graph) -> Vec<Registers> {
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
        // A table needs its pointers for a write too.
        live.extend(node.step.writes.iter().copied().filter(|&id| registers[id].is_table()));
    })
}

/// The tables that a step must make ready, each with that step's item: a `setmod` those of its modulus,
/// and an entry's first step those of smalls and integers. A table that is not used afterwards is left out.
/// Each has a bit for each entry that needs it.
pub fn tables_to_prepare(graph: &Graph) -> BTreeMap<(usize, RegisterId), u32> {
    let mut pairs = BTreeMap::new();
    for (node, live) in graph.nodes.iter().zip(live_after(graph)) {
        let modulus = node.step.binds.map(|_| node.step.writes[0]);
        if modulus.is_none() && !graph.starts.contains(&node.index) {
            continue;
        }
        let is_due = |&id: &RegisterId| {
            let register = &graph.program.registers[id];
            register.is_table() && register.modulus() == modulus && !register.is_constant()
        };
        for table in live.ones().filter(is_due) {
            *pairs.entry((node.item, table)).or_default() |= 1 << node.entry;
        }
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
        busy.extend(node.needs());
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
    let with_partners = |id: RegisterId| {
        partners.iter().find(|group| group.contains(&id)).cloned().unwrap_or(vec![id])
    };
    for &(first, second) in &graph.program.kept_apart {
        let (first, second) = (with_partners(first), with_partners(second));
        first.iter().for_each(|&id| conflicts[id].extend(second.iter().copied()));
        second.iter().for_each(|&id| conflicts[id].extend(first.iter().copied()));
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
