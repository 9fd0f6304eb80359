//! Warns of an output from which the host could work a key out, so that locking would not keep it.
//!
//! A number is *exposed* if it comes from a key by arithmetic with what the host knows. A key that only
//! steers residues, as an exponent does, hides in the result, as it does in a hash, and so does what is
//! mixed with either.

use super::graph::{Graph, Node, Registers};
use crate::assembler::program::{Flow, Kind, RegisterId, Role};
use crate::assembler::syntax::diagnostic::Diagnostic;
use crate::spec::isa;

/// Gives what a node writes the fact, or takes it away. A table keeps it, and a key always has it.
fn pass_on(graph: &Graph, node: &Node, facts: &mut Registers, holds: bool) {
    for &id in &node.step.writes {
        let register = &graph.program.registers[id];
        facts.set(id, holds || register.is_written_key() || (register.is_table() && facts[id]));
    }
}

pub fn check(graph: &Graph) -> Vec<Diagnostic> {
    let registers = &graph.program.registers;
    let is_key = |&id: &RegisterId| match registers[id].role {
        Role::Input { secret, slot } => secret && isa::is_key_slot(slot),
        _ => registers[id].is_written_key(),
    };
    let keys = graph.set_of((0..registers.len()).filter(is_key));
    if keys.is_clear() {
        return Vec::new();
    }
    let keyed = graph.forwards(&keys, |node, keyed| {
        let holds = node.step.reads.iter().any(|&id| keyed[id]);
        pass_on(graph, node, keyed, holds);
    });
    let exposed = graph.forwards(&keys, |node, exposed| {
        let writes_residue = node.step.writes.iter().any(|&id| registers[id].modulus().is_some());
        let shows = |&id: &RegisterId| {
            exposed[id] && !(writes_residue && registers[id].kind == Kind::Small)
        };
        let mut from_key = node.step.reads.iter().filter(|&&id| keyed[node.index][id]).peekable();
        let holds = !node.step.hashes && from_key.peek().is_some() && from_key.all(shows);
        pass_on(graph, node, exposed, holds);
    });
    let ends = graph.nodes.iter().filter(|node| node.step.flow == Flow::Stop);
    let outputs =
        ends.flat_map(|node| node.step.reads.iter().filter(|&&id| exposed[node.index][id]));
    let warning = |&id: &RegisterId| {
        let message = format!(
            "the output `{}` can give a key away, so this image must not be locked",
            registers[id].name
        );
        registers[id]
            .span
            .error(message)
            .help("the host can undo arithmetic on a key with numbers that it knows or chooses")
    };
    outputs.map(warning).collect()
}
