//! Describes an entry's inputs and outputs for the tools that call it.

use crate::assembler::analysis::graph::Graph;
use crate::assembler::program::{RegisterId, Role};
use crate::spec::image::{EntryDescription, InputDescription, OutputDescription, SizeRule};

/// Without `like=`, a secret that is no modulus goes by the first modulus that its entry sets.
/// If none is an input or a constant, it takes all its room, so that its length cannot show.
fn usual_size(graph: &Graph, entry: usize, input: RegisterId) -> SizeRule {
    let registers = &graph.program.registers;
    let nodes = graph.nodes.iter().filter(|node| node.entry == entry);
    let moduli: Vec<RegisterId> = nodes.filter_map(|node| node.step.binds).collect();
    if moduli.contains(&input) || !matches!(registers[input].role, Role::Input { secret: true, .. })
    {
        return SizeRule::Own;
    }
    let rule = |&id: &RegisterId| match registers[id].role {
        Role::Constant(_) => Some(SizeRule::Bits(registers[id].bits)),
        Role::Input { .. } => Some(SizeRule::Like(registers[id].name.clone())),
        _ => None,
    };
    moduli.iter().find_map(rule).unwrap_or(SizeRule::Bits(registers[input].bits))
}

pub fn entry(graph: &Graph, number: usize) -> EntryDescription {
    let (registers, entry) = (&graph.program.registers, &graph.program.entries[number]);
    let input = |(id, like): &(RegisterId, Option<SizeRule>)| {
        let register = &registers[*id];
        let Role::Input { slot, secret } = register.role else {
            unreachable!("listed as an input")
        };
        let size = like.clone().unwrap_or_else(|| usual_size(graph, number, *id));
        InputDescription { name: register.name.clone(), slot, secret, bits: register.bits, size }
    };
    let output = |&id: &RegisterId| {
        let Role::Output { slot } = registers[id].role else { unreachable!("listed as an output") };
        OutputDescription { name: registers[id].name.clone(), slot }
    };
    EntryDescription {
        name: entry.name.clone(),
        inputs: entry.inputs.iter().map(input).collect(),
        outputs: entry.outputs.iter().map(output).collect(),
    }
}
