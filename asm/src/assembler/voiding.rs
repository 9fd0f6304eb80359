//! Makes each `setmod` mark the entries of its modulus's tables as unwritten. This waits for the whole
//! program, since a table may be declared long after a `setmod` that runs before it is read.

use crate::assembler::link::LINKER_REGISTER;
use crate::assembler::program::{
    Action, Guard, Instruction, Item, Kind, Operand, Program, RegisterId,
};
use crate::spec::isa::{constant, op};
use std::collections::{BTreeSet, HashMap};

/// A loop that sets each entry's length to 0.
fn voiding(program: &mut Program, step: usize, table: RegisterId) -> Vec<Item> {
    let Kind::Table { entries, .. } = program.registers[table].kind else {
        unreachable!("only a table is voided")
    };
    let again = program.labels;
    program.labels += 1;
    let site = program.step_at(step).1;
    let scalar = |opcode, d, a, b| {
        Item::Instruction(Instruction {
            action: Action::Scalar(opcode),
            d,
            a,
            b,
            site: site.clone(),
            step: Some(step),
            guard: Guard::None,
        })
    };
    let (count, entry) =
        (Operand::Window(LINKER_REGISTER), Operand::Window(constant::INDEXED_REGISTER));
    vec![
        scalar(op::LI, count, Operand::None, Operand::Value(entries)),
        Item::Label(again),
        scalar(op::SUB, count, count, Operand::Value(1)),
        scalar(op::INDEX, Operand::None, count, Operand::NumberOf(table)),
        scalar(op::SETLEN, entry, entry, Operand::Value(0)),
        scalar(op::JNZ, count, Operand::None, Operand::Label(again)),
    ]
}

/// `pairs` has a `setmod`'s item and a table.
pub fn insert(program: &mut Program, pairs: &BTreeSet<(usize, RegisterId)>) {
    // A `setmod` ends with its call of the built-in procedure.
    let mut after: HashMap<usize, Vec<Item>> = HashMap::new();
    for &(step, table) in pairs {
        let is_call = |item: &Item| matches!(item, Item::Instruction(call) if call.action == Action::Scalar(op::CALL));
        let call =
            step + program.items[step..].iter().position(is_call).expect("a `setmod` has one");
        after.entry(call).or_default().extend(voiding(program, step, table));
    }

    let mut moved_to = Vec::new();
    for (at, item) in std::mem::take(&mut program.items).into_iter().enumerate() {
        moved_to.push(program.items.len());
        program.items.push(item);
        program.items.extend(after.remove(&at).unwrap_or_default());
    }
    moved_to.push(program.items.len());
    for item in &mut program.items {
        if let Item::Instruction(Instruction { step: Some(step), .. }) = item {
            *step = moved_to[*step];
        }
    }
    program.probes.iter_mut().for_each(|probe| probe.before = moved_to[probe.before]);
}
