//! Sends the arithmetic on short residues through the queue, and says which earlier rows each may pass.
//!
//! The core compares no addresses, since a stall would then betray a secret swap or index. So this goes by
//! names: after a `swap` both names count as in use, and a table counts as one.

use super::{modulus_of, sources};
use crate::assembler::analysis::graph::{Graph, Node, Registers};
use crate::assembler::analysis::overlap::engine_users;
use crate::assembler::program::{Arithmetic, Passing, Program, Register, RegisterId, Step};
use crate::spec::isa::control_field;
use std::collections::{BTreeSet, HashMap, HashSet};

/// Beside longer products, sums take too little time to be worth the memory.
const LONGEST_MODULUS: u32 = 768;

/// A row waits at least for the product this many back to begin, and by then all before it have ended.
const MOST_PASSED: usize = control_field::PASSES_PRODUCTS.values.len() - 1;

pub fn is_short(modulus: &Register) -> bool {
    modulus.bits <= LONGEST_MODULUS
}

fn is_product(step: &Step) -> bool {
    step.arithmetic == Some(Arithmetic::Product)
}

fn is_queued(step: &Step, program: &Program) -> bool {
    step.arithmetic.is_some_and(|kind| kind != Arithmetic::Enter)
        && modulus_of(step, program).is_some_and(|modulus| is_short(&program.registers[modulus]))
}

fn follow_swap(step: &Step, registers: &mut Registers) {
    if step.renames.iter().any(|&id| registers[id]) {
        registers.extend(step.renames.iter().copied());
    }
}

/// For each node, some registers of a row that may not have ended before it.
type InUse = Vec<Registers>;

/// Of the sum unit's newest row, and of the newest products, counted back.
struct Unfinished {
    sum: InUse,
    products: Vec<InUse>,
}

impl Unfinished {
    /// `chosen` picks the registers of a step that count.
    fn of(
        graph: &Graph,
        engine_users: &HashSet<usize>,
        chosen: impl Fn(&Step) -> Registers,
    ) -> Unfinished {
        let spread = |update: &dyn Fn(&Node, &mut Registers)| {
            graph.forwards(&graph.set_of([]), |node, registers| {
                follow_swap(node.step, registers);
                update(node, registers);
            })
        };
        let sum = spread(&|node, registers| {
            if is_queued(node.step, graph.program) && !is_product(node.step) {
                *registers = chosen(node.step);
            }
        });
        // Other steps that use the engine count as part of the newest product, which errs towards waiting.
        let mut products = vec![spread(&|node, registers| match is_product(node.step) {
            true => *registers = chosen(node.step),
            false if engine_users.contains(&node.item) => registers.union_with(&chosen(node.step)),
            false => {}
        })];
        for newer in 0..MOST_PASSED {
            let older = spread(&|node, registers| {
                if is_product(node.step) {
                    registers.clone_from(&products[newer][node.index]);
                }
            });
            products.push(older);
        }
        Unfinished { sum, products }
    }
}

#[derive(Default)]
pub struct Plan {
    /// By item: what a step may pass at every call.
    passing: HashMap<usize, Passing>,
    kept_apart: BTreeSet<(RegisterId, RegisterId)>,
}

impl Plan {
    pub fn of(graph: &Graph) -> Plan {
        let (program, mut plan) = (graph.program, Plan::default());
        let queued: Vec<&Node> =
            graph.nodes.iter().filter(|node| is_queued(node.step, program)).collect();
        if queued.is_empty() {
            return plan;
        }
        let engine_users = engine_users(program);
        let written =
            Unfinished::of(graph, &engine_users, |step| graph.set_of(step.writes.iter().copied()));
        let used = Unfinished::of(graph, &engine_users, |step| {
            graph.set_of(sources(step, program).chain(step.writes.iter().copied()))
        });
        for &Node { index, item, step, .. } in queued {
            let (result, is_sum) = (step.writes[0], !is_product(step));
            let reads = |written: &InUse| sources(step, program).any(|id| written[index][id]);
            // A product writes late, so it cannot overtake a read, and sums keep their order by themselves.
            let needs = |&back: &usize| {
                reads(&written.products[back]) || (is_sum && used.products[back][index][result])
            };
            let here = Passing {
                products: (0..MOST_PASSED).find(needs).unwrap_or(MOST_PASSED) as u32,
                sum: is_sum || !reads(&written.sum),
            };
            let passing = plan.passing.entry(item).or_insert(here);
            *passing = Passing {
                products: passing.products.min(here.products),
                sum: passing.sum && here.sum,
            };

            let other_unit =
                if is_sum { &used.products[..] } else { std::slice::from_ref(&used.sum) };
            let in_use = other_unit.iter().flat_map(|row| row[index].ones());
            plan.kept_apart.extend(in_use.map(|other| (result, other)));
        }
        plan
    }

    pub fn apply(self, program: &mut Program) {
        program.kept_apart = self.kept_apart;
        for (item, passing) in self.passing {
            program.step_mut(item).passing = Some(passing);
        }
    }
}
