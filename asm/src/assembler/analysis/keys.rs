//! Finds the written keys that each entry reads and keeps.
//!
//! The core makes all of an entry's keys valid when it ends well, so no path may halt without keeping each.

use super::graph::{Graph, Node, Registers};
use crate::assembler::program::{Flow, Key, RegisterId};
use crate::assembler::syntax::diagnostic::Diagnostic;
use crate::spec::isa::FAILING_ENTRY;

/// By entry.
pub struct KeyUse {
    /// The keys that it may read as an earlier run has left them.
    pub reads: Vec<Registers>,
    pub keeps: Vec<Registers>,
}

/// For each node, the keys that some path has not kept before it.
fn unkept(graph: &Graph) -> Vec<Registers> {
    let keys = graph.set_of(graph.program.keys.iter().map(|key| key.register));
    graph.forwards(&keys, |node, unkept| {
        if node.step.unknown {
            unkept.clear();
        }
        node.step.writes.iter().for_each(|&id| unkept.remove(id));
    })
}

impl KeyUse {
    pub fn of(graph: &Graph) -> KeyUse {
        let (keys, none) = (&graph.program.keys, vec![graph.set_of([]); graph.starts.len()]);
        let mut found = KeyUse { reads: none.clone(), keeps: none };
        if keys.is_empty() {
            return found;
        }
        for (node, unkept) in graph.nodes.iter().zip(unkept(graph)) {
            for &Key { register, size, .. } in keys {
                if unkept[register]
                    && [register, size].iter().any(|id| node.step.reads.contains(id))
                {
                    found.reads[node.entry].insert(register);
                }
                if node.step.writes.contains(&register) {
                    found.keeps[node.entry].insert(register);
                }
            }
        }
        found
    }

    pub fn is_kept(&self, key: RegisterId) -> bool {
        self.keeps.iter().any(|keeps| keeps[key])
    }
}

fn halts_unkept(graph: &Graph, key_use: &KeyUse) -> Vec<Diagnostic> {
    let (program, unkept, mut errors) = (graph.program, unkept(graph), Vec::new());
    for end in graph.nodes.iter().filter(|node| node.step.flow == Flow::Stop && !node.step.fails) {
        for key in
            unkept[end.index].intersection(&key_use.keeps[end.entry]).filter(|_| !end.step.unknown)
        {
            let keeps_it =
                |node: &&Node| node.entry == end.entry && node.step.writes.contains(&key);
            let message = format!(
                "`{}` keeps `{}` here, but can also halt without keeping it",
                program.entries[end.entry].name, program.registers[key].name
            );
            let error =
                graph.error(graph.nodes.iter().find(keeps_it).expect("it is kept"), message);
            let halts = end.previous.iter().filter(|&&halt| unkept[halt][key]);
            let halts = halts.map(|&halt| graph.nodes[halt].site.span).filter(|halt| halt.end > 0);
            let error = halts.fold(error, |error, halt| error.note(halt, "it halts here"));
            errors.push(error.help("keep it on every path, or end the others with `fail`"));
        }
    }
    errors
}

/// Such a loop reads ahead, so it would not see the new bits.
fn keeps_in_bit_loops(graph: &Graph, key: &Key) -> Option<Diagnostic> {
    let positions = graph.program.label_positions();
    let is_inside = |&item: &usize| {
        let mut loops =
            key.bit_loops.iter().filter_map(|&(start, end)| positions[start].zip(positions[end]));
        loops.any(|(start, end)| (start..end).contains(&item))
    };
    let mut keeping = graph.nodes.iter().filter(|node| node.step.writes.contains(&key.register));
    let node = keeping.find(|node| node.calls.iter().chain([&node.item]).any(is_inside))?;
    Some(graph.error(node, "a key cannot be kept inside a loop over its bits".into()))
}

pub fn check(graph: &Graph) -> Vec<Diagnostic> {
    let program = graph.program;
    if program.keys.is_empty() {
        return Vec::new();
    }
    let key_use = KeyUse::of(graph);
    let mut errors = halts_unkept(graph, &key_use);
    let is_whole = graph.nodes.iter().all(|node| !node.step.unknown);
    for key in &program.keys {
        let (id, register) = (key.register, &program.registers[key.register]);
        if is_whole && !key_use.is_kept(id) && key_use.reads.iter().any(|reads| reads[id]) {
            let error =
                register.span.error(format!("`{}` is read, but no entry keeps it", register.name));
            errors.push(error.help("a key that the host gives is declared with `.input key`"));
        }
        errors.extend(keeps_in_bit_loops(graph, key));
    }
    let message = format!("an image with a `.key` has at most {FAILING_ENTRY} entries");
    errors
        .extend(program.entries.get(FAILING_ENTRY as usize).map(|entry| entry.span.error(message)));
    errors
}
