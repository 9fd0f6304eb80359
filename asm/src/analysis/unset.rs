//! Refuses a program that could read a register before writing it, or after its modulus has changed.

use super::graph::Graph;
use crate::program::{Flow, Kind, Role};
use crate::syntax::diagnostic::Result;

pub fn check(graph: &Graph) -> Result<()> {
    let program = graph.program;
    let registers = &program.registers;
    let starts_unset =
        |&id: &usize| matches!(registers[id].role, Role::Variable | Role::Output { .. });
    let unset =
        graph.forwards(&graph.set_of((0..registers.len()).filter(starts_unset)), |node, unset| {
            for &written in &node.step.writes {
                unset.remove(written);
                if registers[written].kind == Kind::Modulus {
                    unset.extend(program.residues_of(written));
                }
            }
        });
    // A table is usually filled by a loop, which the graph cannot tell from one that is skipped. So a
    // table counts as set where any path has written to it.
    let filled = graph.forwards(&graph.set_of([]), |node, filled| {
        for &written in &node.step.writes {
            filled.insert(written);
            program.residues_of(written).for_each(|residue| filled.remove(residue));
        }
    });
    for (index, node) in graph.nodes.iter().enumerate() {
        let is_unset = |&&id: &&usize| {
            if registers[id].is_table() { !filled[index][id] } else { unset[index][id] }
        };
        let Some(&id) = node.step.reads.iter().find(is_unset) else { continue };
        let (name, span) = (&registers[id].name, registers[id].span);
        if node.step.flow == Flow::Stop {
            let error = span.error(format!("the program can halt with the output `{name}` unset"));
            let halts = node
                .previous
                .iter()
                .filter(|&&halt| unset[halt][id])
                .map(|&halt| graph.nodes[halt].site.span);
            return Err(halts
                .filter(|halt| halt.end > 0)
                .fold(error, |error, halt| error.note(halt, "it halts here")));
        }
        let message = match registers[id].kind {
            Kind::Modulus => format!("the modulus `{name}` may be used here before its `setmod`"),
            Kind::Residue { .. } | Kind::Table { .. } => {
                format!(
                    "`{name}` may be read here before it is written, or after `setmod` has voided it"
                )
            }
            _ => format!("`{name}` may be read here before it is written"),
        };
        return Err(graph.error(node, message));
    }
    Ok(())
}
