//! Names the lines that raise an error whenever they run.

use super::graph::Graph;
use crate::assembler::program::Flow;
use crate::assembler::syntax::diagnostic::Diagnostic;

/// Whether an entry has a way to its outputs that passes no such line.
fn can_succeed(graph: &Graph, start: usize) -> bool {
    let (mut seen, mut waiting) = (vec![false; graph.nodes.len()], vec![start]);
    while let Some(index) = waiting.pop() {
        let node = &graph.nodes[index];
        if std::mem::replace(&mut seen[index], true) || node.step.doomed.is_some() {
            continue;
        }
        if node.step.flow == Flow::Stop && !node.step.fails {
            return true;
        }
        waiting.extend(&node.next);
    }
    false
}

/// Errors for an entry that can only fail, and warnings for one that has another way.
pub fn check(graph: &Graph) -> (Vec<Diagnostic>, Vec<Diagnostic>) {
    let succeeds: Vec<bool> = graph.starts.iter().map(|&start| can_succeed(graph, start)).collect();
    let (mut errors, mut warnings) = (Vec::new(), Vec::new());
    for node in &graph.nodes {
        let list = if succeeds[node.entry] { &mut warnings } else { &mut errors };
        list.extend(node.step.doomed.clone().map(|why| graph.error(node, why)));
    }
    (errors, warnings)
}
