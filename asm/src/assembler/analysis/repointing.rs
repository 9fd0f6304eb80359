//! Finds the registers that get their addresses at a `repoint`, and not at the start of the run.

use super::graph::{Graph, Node, Registers};
use crate::assembler::program::{RegisterId, Role};
use std::collections::HashMap;

pub struct Repointing {
    /// What each `repoint` points, by its item.
    pub at: HashMap<usize, Registers>,
    /// For each entry, the registers that every path points before it uses them.
    pub left_out: Vec<Registers>,
}

fn used<'a>(node: &'a Node) -> impl Iterator<Item = RegisterId> + 'a {
    node.needs().chain(node.step.measures.iter().copied())
}

impl Repointing {
    pub fn of(graph: &Graph) -> Repointing {
        let (registers, none) = (&graph.program.registers, graph.set_of([]));
        let mut repointing =
            Repointing { at: HashMap::new(), left_out: vec![none.clone(); graph.starts.len()] };
        let repoints = || graph.nodes.iter().enumerate().filter(|(_, node)| node.step.repoints);
        if repoints().next().is_none() {
            return repointing;
        }
        let with_role = |wanted: fn(&Role) -> bool| {
            graph.set_of((0..registers.len()).filter(|&id| wanted(&registers[id].role)))
        };
        let variables = with_role(|role| *role == Role::Variable);
        let writable = with_role(|role| matches!(role, Role::Variable | Role::Output { .. }));
        let scratch = with_role(|role| *role == Role::Scratch);

        let earlier = graph.forwards(&none, |node, earlier| earlier.extend(used(node)));
        let later = graph.backwards(|node, later| later.extend(used(node)));
        for (index, node) in repoints() {
            let mut fresh = &later[index] & &writable;
            fresh.difference_with(&earlier[index]);
            repointing.left_out[node.entry].extend(fresh.intersection(&variables));
            repointing.at.insert(node.item, &fresh | &scratch);
        }

        let unpointed = graph.forwards(&variables, |node, unpointed| {
            if let Some(fresh) = repointing.at.get(&node.item) {
                unpointed.difference_with(fresh);
            }
        });
        for (node, unpointed) in graph.nodes.iter().zip(unpointed) {
            let left_out = &mut repointing.left_out[node.entry];
            used(node).filter(|&id| unpointed[id]).for_each(|id| left_out.remove(id));
        }
        repointing
    }
}
