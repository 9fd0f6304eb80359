//! Makes a checked program quicker. It looks only at the program and the core, never at an input, so it
//! cannot make time depend on a secret.

mod blocks;
mod bounds;
mod estimate;
mod order;
mod queue;
mod sizes;

use crate::assembler::analysis::graph::Graph;
use crate::assembler::economy::Optimisation;
use crate::assembler::footprint::Footprint;
use crate::assembler::moduli::KnownModulus;
use crate::assembler::program::{OWN_PREFIX, Program, RegisterId, Routine, Step};
use crate::assembler::syntax::diagnostic::{Result, Span};
use crate::spec::core::Core;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

type KnownModuli = HashMap<RegisterId, Rc<KnownModulus>>;

/// Where a user has written rows that rule the optimiser out. A replaced routine must run wherever the built-in
/// one would, and a row that reads what an earlier row has left must find the same row before it.
pub fn obstacle(program: &Program) -> Option<Span> {
    let is_harmless = |routine: &&Routine| {
        routine.name.starts_with(OWN_PREFIX) && routine.footprint == Footprint::default()
    };
    program.routines.iter().filter(|routine| !is_harmless(routine)).find_map(|it| it.heading)
}

/// With more arithmetic than the core has words, a program is about to be refused.
pub fn has_work(graph: &Graph, core: &Core) -> bool {
    let arithmetic = graph.nodes.iter().filter(|node| node.step.arithmetic.is_some());
    let items: HashSet<usize> = arithmetic.map(|node| node.item).collect();
    (1..=core.program_words as usize).contains(&items.len())
}

/// Those to which every `setmod` gives the same constant.
fn known_moduli(program: &Program) -> KnownModuli {
    let mut values = HashMap::new();
    for step in program.steps().filter(|step| step.binds.is_some()) {
        let value = values.entry(step.writes[0]).or_insert_with(|| step.known_modulus.clone());
        value.take_if(|known| Some(&*known) != step.known_modulus.as_ref());
    }
    values.into_iter().filter_map(|(modulus, value)| Some((modulus, value?))).collect()
}

pub fn optimise(program: &mut Program, core: &Core, optimisation: Optimisation) -> Result<()> {
    let queues = optimisation == Optimisation::Full && core.has_sum_unit();
    let moduli = known_moduli(program);
    bounds::Plan::of(&Graph::of(program)?, &moduli).apply(program);
    blocks::reorder(program, core, &moduli, queues);
    if queues {
        queue::Plan::of(&Graph::of(program)?).apply(program);
    }
    Ok(())
}

/// The residues and tables among a step's reads, in the order of its operands.
fn sources<'a>(step: &'a Step, program: &'a Program) -> impl Iterator<Item = RegisterId> + 'a {
    step.reads.iter().copied().filter(|&id| program.registers[id].modulus().is_some())
}

/// The residues and tables among a step's writes. It may write smalls and integers too.
fn results<'a>(step: &'a Step, program: &'a Program) -> impl Iterator<Item = RegisterId> + 'a {
    step.writes.iter().copied().filter(|&id| program.registers[id].modulus().is_some())
}

/// The modulus of a step that gives residues. No step mixes two.
fn modulus_of(step: &Step, program: &Program) -> Option<RegisterId> {
    program.registers[results(step, program).next()?].modulus()
}
