//! Chooses the instructions that go into the image.

use crate::assembler::analysis::keys::KeyUse;
use crate::assembler::analysis::secrets::Readers;
use crate::assembler::program::{
    Flow, Guard, Instruction, Item, Operand, Program, RegisterId, Role,
};
use crate::spec::isa::op;
use std::collections::BTreeSet;

pub struct Code {
    /// The items that are emitted, in order.
    pub order: Vec<usize>,
    /// For each register, a bit for each entry that uses it.
    pub users: Vec<u32>,
}

/// For each item, a bit for each entry that can reach it.
fn reach(program: &Program) -> Vec<u32> {
    let positions = program.label_positions();
    let mut reached = vec![0; program.items.len()];
    for (number, entry) in program.entries.iter().enumerate() {
        let mut waiting: Vec<usize> = positions[entry.start].into_iter().collect();
        while let Some(at) = waiting.pop() {
            if reached[at] >> number & 1 == 1 {
                continue;
            }
            reached[at] |= 1 << number;
            if let Item::Instruction(instruction) = &program.items[at] {
                waiting.extend(instruction.target().and_then(|label| positions[label]));
                if !instruction.falls_through() {
                    continue;
                }
            }
            waiting.push(at + 1);
        }
    }
    reached
}

fn has_longer_slot(program: &Program, input: RegisterId) -> bool {
    let own = &program.registers[input];
    let inputs = program.entries.iter().flat_map(|entry| &entry.inputs);
    let mut others = inputs.map(|&(id, _)| &program.registers[id]);
    others.any(|other| other.operand_slot() == own.operand_slot() && other.bits > own.bits)
}

pub fn select(program: &Program, readers: &Readers, key_use: &KeyUse) -> Code {
    let mut reached = reach(program);
    let is_mixed = |step| readers.secret.contains(&step) && readers.public.contains(&step);
    for (item, entries) in program.items.iter().zip(&mut reached) {
        let Item::Instruction(Instruction { guard, step, .. }) = item else { continue };
        match *guard {
            Guard::OnlyIfMixed if !step.is_some_and(is_mixed) => *entries = 0,
            Guard::OnlyIfSlotIsLonger(input) if !has_longer_slot(program, input) => *entries = 0,
            Guard::OnlyIfRead(key) => {
                let readers = key_use.reads.iter().enumerate();
                *entries &=
                    readers.map(|(entry, reads)| u32::from(reads[key]) << entry).sum::<u32>();
            }
            _ => {}
        }
    }
    let mut kept: Vec<bool> = reached.iter().map(|&entries| entries != 0).collect();
    let mut users = vec![0; program.registers.len()];
    for (item, &entries) in program.items.iter().zip(&reached) {
        let Item::Instruction(instruction) = item else { continue };
        for operand in instruction.operands() {
            if let Operand::Register(id) | Operand::NumberOf(id) = operand {
                users[id] |= entries;
            }
        }
    }
    // The host may address an operand even if the program can never get to it.
    for (id, register) in program.registers.iter().enumerate() {
        if matches!(register.role, Role::Input { .. } | Role::Output { .. } | Role::Size { .. })
            && users[id] == 0
        {
            users[id] = 1;
        }
    }
    drop_needless_jumps(program, &mut kept);
    drop_repeated_contexts(program, &mut kept);
    let order = (0..kept.len()).filter(|&item| kept[item]).collect();
    Code { order, users }
}

fn drop_needless_jumps(program: &Program, kept: &mut [bool]) {
    let mut labels_ahead = BTreeSet::new();
    for (item, kept) in program.items.iter().zip(kept).rev().filter(|(_, kept)| **kept) {
        match item {
            Item::Label(label) => {
                labels_ahead.insert(*label);
            }
            Item::Instruction(jump)
                if jump.is(&[op::JMP])
                    && jump.target().is_some_and(|l| labels_ahead.contains(&l)) =>
            {
                *kept = false;
            }
            Item::Instruction(_) => labels_ahead.clear(),
            Item::Step(step, _) if step.repoints.is_some() => labels_ahead.clear(),
            Item::Step(..) => {}
        }
    }
}

/// Within a straight run of code, the current context need be set only when it changes.
fn drop_repeated_contexts(program: &Program, kept: &mut [bool]) {
    let mut current = None;
    for (item, kept) in program.items.iter().zip(kept).filter(|(_, kept)| **kept) {
        match item {
            Item::Instruction(set) if set.is(&[op::CONTEXT]) => {
                *kept = current.replace(set.b) != Some(set.b)
            }
            // The built-in procedures leave the context alone; the user's are called by a step of their own.
            Item::Step(step, _) if matches!(step.flow, Flow::Call(_)) => current = None,
            Item::Label(_) => current = None,
            _ => {}
        }
    }
}
