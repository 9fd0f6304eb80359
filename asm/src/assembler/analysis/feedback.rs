//! Finds the steps in which the result of a row can set the length of a later row. `deposit` measures
//! a number and then shifts by its bit length, and a user's routine may take that shift as a length.

use crate::assembler::footprint::Pace;
use crate::assembler::program::{Action, Instruction, Item, Operand, Program};
use crate::spec::isa::op;
use std::collections::HashSet;

/// The opcodes after which `d` may still hold what it held.
const KEEP_D: [u32; 6] = [op::CMOV, op::JZ, op::JNZ, op::RET, op::REQUIRE, op::INSIST];

/// A point on a path through a step and the built-in procedures that it calls.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Point {
    item: usize,
    returns_to: Vec<usize>,
    /// One register that holds something worked out from a `take`, if the path has met one.
    taken: Option<Operand>,
}

impl Point {
    fn taken_after(&self, instruction: &Instruction) -> Vec<Option<Operand>> {
        let &Instruction { action, d, a, b, .. } = instruction;
        let Some(taken) = self.taken else {
            return vec![None, instruction.is(&[op::TAKE]).then_some(d)];
        };
        let writes = matches!(action, Action::Scalar(_)) && d != Operand::None;
        let lasts = !writes || d != taken || instruction.is(&KEEP_D);
        let spreads = writes && [a, b].contains(&taken);
        vec![lasts.then_some(taken), spreads.then_some(d)]
    }

    fn next(mut self, instruction: &Instruction, labels: &[Option<usize>]) -> Vec<Point> {
        let (target, below) = (instruction.target().and_then(|label| labels[label]), self.item + 1);
        let items = if instruction.is(&[op::CALL]) {
            self.returns_to.push(below);
            [target, None]
        } else if instruction.is(&[op::RET]) {
            [self.returns_to.pop(), None]
        } else {
            [target, instruction.falls_through().then_some(below)]
        };
        let mut points = Vec::new();
        for taken in self.taken_after(instruction) {
            let at = |item| Point { item, taken, returns_to: self.returns_to.clone() };
            points.extend(items.into_iter().flatten().map(at));
        }
        points
    }

    fn sets_length_of(&self, instruction: &Instruction, program: &Program) -> bool {
        let Action::Routine(routine) = instruction.action else { return false };
        program.routines[routine].footprint.pace == Pace::Steering
            && self.taken.is_some_and(|taken| instruction.operands().contains(&taken))
    }
}

pub fn results_set_lengths(step: usize, program: &Program) -> bool {
    let is_own = |&item: &usize| match &program.items[item] {
        Item::Instruction(instruction) => instruction.step == Some(step),
        _ => false,
    };
    let own = (0..program.items.len()).filter(is_own);
    let mut waiting: Vec<Point> = own.map(|item| Point { item, ..Point::default() }).collect();
    let (labels, mut seen) = (program.label_positions(), HashSet::new());
    while let Some(point) = waiting.pop() {
        match program.items.get(point.item).filter(|_| seen.insert(point.clone())) {
            Some(Item::Label(_)) => waiting.push(Point { item: point.item + 1, ..point }),
            Some(Item::Instruction(instruction)) if instruction.step.unwrap_or(step) == step => {
                if point.sets_length_of(instruction, program) {
                    return true;
                }
                waiting.extend(point.next(instruction, &labels));
            }
            _ => {}
        }
    }
    false
}
