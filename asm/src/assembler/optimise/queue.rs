//! Sends the arithmetic on short residues through the queue, and says which earlier rows each may pass.
//!
//! The core compares no addresses, since a stall would then betray a secret swap or index. So this goes by
//! names: after a `swap` both names count as in use, and a table counts as one.

use super::{modulus_of, sources};
use crate::assembler::analysis::graph::{Graph, Node, Registers};
use crate::assembler::analysis::overlap::engine_users;
use crate::assembler::program::{Arithmetic, Passing, Program, Register, RegisterId, Step};
use crate::spec::row::MOST_PASSED;
use std::collections::{BTreeSet, HashMap};

/// Beside longer products, sums take too little time to be worth the memory.
const LONGEST_MODULUS: u32 = 768;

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
#[derive(Clone, Copy)]
enum Row {
    Sum,
    Product(usize),
}

/// Shows `visit` what each such row has in use. `chosen` picks the registers of a step that count.
fn each_unfinished(
    graph: &Graph,
    chosen: impl Fn(&Step) -> Vec<RegisterId>,
    mut visit: impl FnMut(Row, &InUse),
) {
    let engine_users = engine_users(graph.program);
    let spread = |update: &dyn Fn(&Node, &mut Registers)| {
        graph.forwards(&graph.set_of([]), |node, registers| {
            follow_swap(node.step, registers);
            update(node, registers);
        })
    };
    let sum = spread(&|node, registers| {
        if is_queued(node.step, graph.program) && !is_product(node.step) {
            registers.clear();
            registers.extend(chosen(node.step));
        }
    });
    visit(Row::Sum, &sum);
    drop(sum);
    // Other steps that use the engine count as part of the newest product, which errs towards waiting.
    let mut product = spread(&|node, registers| {
        if is_product(node.step) {
            registers.clear();
        }
        if engine_users.contains(&node.item) {
            registers.extend(chosen(node.step));
        }
    });
    visit(Row::Product(0), &product);
    // A row waits at least for the last of these to begin, and by then all before it have ended.
    for back in 1..=MOST_PASSED {
        product = spread(&|node, registers| {
            if is_product(node.step) {
                registers.clone_from(&product[node.index]);
            }
        });
        visit(Row::Product(back), &product);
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
        let passes_all = Passing { products: MOST_PASSED as u32, sum: true };
        plan.passing = queued.iter().map(|node| (node.item, passes_all)).collect();
        let written = |step: &Step| step.writes.clone();
        each_unfinished(graph, written, |row, written| {
            for node in &queued {
                if sources(node.step, program).any(|id| written[node.index][id]) {
                    plan.wait(node, row);
                }
            }
        });
        let used = |step: &Step| sources(step, program).chain(written(step)).collect();
        each_unfinished(graph, used, |row, used| {
            let on_other_unit = |node: &&&Node| is_product(node.step) == matches!(row, Row::Sum);
            for node in queued.iter().filter(on_other_unit) {
                let (result, in_use) = (node.step.writes[0], &used[node.index]);
                // A product writes late, so it cannot overtake a read.
                if !is_product(node.step) && in_use[result] {
                    plan.wait(node, row);
                }
                plan.kept_apart.extend(in_use.ones().map(|other| (result, other)));
            }
        });
        plan
    }

    /// Sums keep their order by themselves.
    fn wait(&mut self, node: &Node, row: Row) {
        let passing = self.passing.get_mut(&node.item).expect("a queued step");
        match row {
            Row::Sum => passing.sum &= !is_product(node.step),
            Row::Product(back) => passing.products = passing.products.min(back as u32),
        }
    }

    pub fn apply(self, program: &mut Program) {
        program.kept_apart = self.kept_apart;
        for (item, passing) in self.passing {
            program.step_mut(item).passing = Some(passing);
        }
    }
}
