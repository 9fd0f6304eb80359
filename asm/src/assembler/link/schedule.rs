//! Orders the instructions so that the engine works while the sequencer waits for a row's answer.

use crate::assembler::program::{Action, Instruction, Item, Operand, Program};
use crate::spec::isa::op;
use crate::spec::row::Row;

const BARRIERS: [u32; 8] =
    [op::JMP, op::JZ, op::JNZ, op::CALL, op::RET, op::HALT, op::INSIST, op::TAKE];

/// Whether it does nothing but work `answer` over with a constant.
fn refines(instruction: &Instruction, answer: Operand) -> bool {
    matches!(instruction.action, Action::Scalar(op::AND | op::EQ))
        && matches!(instruction.b, Operand::Value(_))
        && [instruction.d, instruction.a] == [answer; 2]
}

/// Of the items after a `take`: how many belong to it, and how many end with a product that can go first.
fn product_ahead(
    program: &Program,
    numbers: &[u32],
    answer: Operand,
    after: &[usize],
) -> Option<(usize, usize)> {
    let items = after.iter().map(|&item| &program.items[item]);
    // An answer that nothing reads may share its register with the very next value.
    let is_answer = |operand| match (operand, answer) {
        (Operand::Register(a), Operand::Register(b)) => numbers[a] == numbers[b],
        _ => operand == answer,
    };
    let own = items
        .clone()
        .take_while(|item| matches!(item, Item::Instruction(next) if refines(next, answer)))
        .count();
    for (position, item) in items.enumerate().skip(own) {
        match item {
            Item::Step(..) => {}
            Item::Label(_) => return None,
            Item::Instruction(next) if next.operands().into_iter().any(is_answer) => return None,
            Item::Instruction(Instruction { action: Action::Scalar(opcode), .. }) => {
                if BARRIERS.contains(opcode) {
                    return None;
                }
            }
            Item::Instruction(Instruction { action: Action::Routine(routine), .. }) => {
                // A linear row would replace the answer.
                let rows = &program.routines[*routine].rows;
                let is_product = rows.iter().any(Row::is_product);
                return (is_product && !rows.iter().any(Row::is_linear))
                    .then_some((own, position + 1));
            }
        }
    }
    None
}

/// Moves each `take` past the next product, if nothing up to there needs its answer.
pub fn sink_takes(program: &Program, numbers: &[u32], order: &mut [usize]) {
    for at in (0..order.len()).rev() {
        if let Item::Instruction(take) = &program.items[order[at]]
            && take.action == Action::Scalar(op::TAKE)
            && let Some((own, through)) = product_ahead(program, numbers, take.d, &order[at + 1..])
        {
            let passed = &mut order[at..=at + through];
            passed.rotate_left(1 + own);
            // A `reveal` of the answer stays after it.
            passed.sort_by_key(|&item| matches!(&program.items[item], Item::Step(step, _) if step.reveals.is_some() && Operand::Register(step.reads[0]) == take.d));
        }
    }
}
