//! Encodes the program's words.

use super::code::Code;
use super::control::ControlStore;
use super::layout::Layout;
use super::numbering::LINKER_REGISTER;
use std::collections::{BTreeSet, HashSet};

use crate::assembler::analysis::repointing::{Repoint, Repointing};
use crate::assembler::analysis::secrets::Readers;
use crate::assembler::program::{
    Action, Guard, Instruction, Item, Kind, LabelId, Operand, Program, Register, RegisterId, Role,
};
use crate::assembler::syntax::diagnostic::Span;
use crate::spec::isa::{self, constant, error, instruction_field as field, op};
use anyhow::Result;

#[derive(Default)]
pub struct Encoded {
    pub words: Vec<u32>,
    pub spans: Vec<Option<Span>>,
    pub steps: Vec<Option<usize>>,
    /// For each word, the item that gave rise to it.
    pub items: Vec<usize>,
    pub entries: Vec<u32>,
    pub reveals: Vec<RevealPoint>,
}

/// A `reveal` takes no word, so it lies between two.
pub struct RevealPoint {
    pub step: usize,
    /// The word after it.
    pub address: u32,
    /// The labels between it and that word, and the jumps to them.
    labels: Vec<LabelId>,
    pub skipped_by: Vec<u32>,
}

fn scalar(opcode: u32, d: u32, rest: u64) -> u64 {
    field::OPCODE.put(opcode) | field::D.put(d) | rest
}

/// Points the `chosen` registers at their memory.
fn pointing(
    program: &Program,
    layout: &Layout,
    chosen: impl Iterator<Item = RegisterId>,
) -> Vec<u64> {
    let (mut words, mut pointed) = (Vec::new(), HashSet::new());
    for id in chosen {
        let register = &program.registers[id];
        for (offset, address) in layout.pointers(id, register) {
            let number = layout.numbers[id] + offset;
            if !pointed.insert(number) {
                continue;
            }
            words.push(scalar(op::LI, number, field::WIDE.put(address)));
            if register.is_constant() && register.kind == Kind::Integer && register.digits > 0 {
                words.extend(setting_length(number, register.digits));
            }
        }
    }
    words
}

fn setting_length(number: u32, digits: u32) -> Vec<u64> {
    let set = |length: u64| scalar(op::SETLEN, number, field::A.put(number) | length);
    if digits < 1 << field::B.bits {
        return vec![set(field::B.put(digits) | field::IMMEDIATE.put(1))];
    }
    let load = scalar(op::LI, LINKER_REGISTER, field::WIDE.put(digits));
    vec![load, set(field::B.put(LINKER_REGISTER))]
}

/// The same for integers that hold a value.
fn pointing_with_lengths(layout: &Layout, integers: impl Iterator<Item = RegisterId>) -> Vec<u64> {
    let point = |id: RegisterId| {
        let number = layout.numbers[id];
        [
            scalar(op::GETLEN, LINKER_REGISTER, field::A.put(number)),
            scalar(op::LI, number, field::WIDE.put(layout.addresses[id])),
            scalar(op::SETLEN, number, field::A.put(number) | field::B.put(LINKER_REGISTER)),
        ]
    };
    integers.flat_map(point).collect()
}

/// What an entry does before it points its registers.
fn opening(program: &Program, layout: &Layout, entry: usize) -> Vec<u64> {
    let mut words = Vec::new();
    for piece in layout.constant_pieces().iter().filter(|piece| piece.bits > 0) {
        words.push(scalar(op::GIVEN, LINKER_REGISTER, field::WIDE.put(piece.slot)));
        words.push(scalar(op::INSIST, LINKER_REGISTER, field::WIDE.put(error::MISSING_INPUT)));
    }
    // Another entry's output shares memory with this one's secrets, so the host must find it empty.
    let slot = |register: &Register| {
        if let Role::Output { slot } = register.role { Some(slot) } else { None }
    };
    let own: BTreeSet<u32> = program.entries[entry]
        .outputs
        .iter()
        .filter_map(|&id| slot(&program.registers[id]))
        .collect();
    let all: BTreeSet<u32> = program.registers.iter().filter_map(slot).collect();
    for &slot in all.difference(&own) {
        words.push(scalar(op::LI, isa::size_register(slot), 0));
    }
    words
}

/// Without the address that it jumps to.
fn word(
    instruction: &Instruction,
    program: &Program,
    layout: &Layout,
    readers: &Readers,
    store: &mut ControlStore,
) -> Result<u64> {
    let reads_secret = instruction.step.is_some_and(|step| readers.secret.contains(&step));
    let [d, a, b] = instruction.operands().map(|operand| match operand {
        Operand::Register(id) | Operand::NumberOf(id) => layout.numbers[id],
        Operand::Value(number) | Operand::Window(number) => number,
        Operand::LastEntry(id) => {
            layout.addresses[id]
                + (program.registers[id].entries() - 1) * program.registers[id].digits
        }
        Operand::Secrecy => reads_secret.into(),
        Operand::None | Operand::Label(_) => 0,
    });
    let sources = || field::A.put(a) | field::B.put(b);
    let is_wide = |opcode| isa::opcode(opcode).is_some_and(|opcode| opcode.form.ends_with("wide"));
    Ok(match instruction.action {
        Action::Routine(routine) => {
            let number = store.address_of(routine, instruction.step)? / constant::ROUTINE_ALIGNMENT;
            field::ROWS.put(1) | field::ROUTINE.put(number) | field::D.put(d) | sources()
        }
        Action::Scalar(op::REQUIRE)
            if instruction.guard == Guard::AtOnceIfPublic && !reads_secret =>
        {
            scalar(op::INSIST, d, field::WIDE.put(b))
        }
        Action::Scalar(opcode) if is_wide(opcode) => scalar(opcode, d, field::WIDE.put(b)),
        Action::Scalar(opcode) => {
            let immediate = matches!(instruction.b, Operand::Value(_) | Operand::NumberOf(_));
            scalar(opcode, d, sources() | field::IMMEDIATE.put(immediate.into()))
        }
    })
}

impl Encoded {
    fn push(&mut self, word: u64, span: Option<Span>, step: Option<usize>) {
        self.words.push(word as u32);
        self.spans.push(span);
        self.steps.push(step);
    }

    /// Adds the code of `isa::FAILING_ENTRY`, and gives its address.
    pub fn add_failing_entry(&mut self) -> u32 {
        let address = self.words.len() as u32;
        for word in [
            scalar(op::LI, LINKER_REGISTER, 0),
            scalar(op::INSIST, LINKER_REGISTER, field::WIDE.put(error::NO_SUCH_ENTRY)),
            scalar(op::HALT, 0, 0),
        ] {
            self.push(word, None, None);
            self.items.extend(self.items.last().copied());
        }
        address
    }
}

pub fn encode(
    program: &Program,
    code: &Code,
    (layout, repointing): (&Layout, &Repointing),
    readers: &Readers,
    store: &mut ControlStore,
) -> Result<Encoded> {
    let mut encoded = Encoded { entries: vec![0; program.entries.len()], ..Encoded::default() };
    let mut label_addresses = vec![0; program.labels];
    let mut jumps = Vec::new();
    for &item in &code.order {
        let before = encoded.words.len();
        match &program.items[item] {
            Item::Step(step, _) if step.reveals.is_some() => {
                let (address, labels, skipped_by) =
                    (encoded.words.len() as u32, Vec::new(), Vec::new());
                encoded.reveals.push(RevealPoint { step: item, address, labels, skipped_by });
            }
            Item::Step(_, site) => {
                let Some(Repoint { entry, plain, holding }) = repointing.at.get(&item) else {
                    continue;
                };
                let is_used = |id: RegisterId| code.users[id] >> entry & 1 == 1;
                let words = [
                    pointing(program, layout, plain.ones().filter(|&id| is_used(id))),
                    pointing_with_lengths(layout, holding.ones().filter(|&id| is_used(id))),
                ];
                for word in words.concat() {
                    encoded.push(word, Some(site.span), Some(item));
                }
            }
            Item::Label(label) => {
                label_addresses[*label] = encoded.words.len() as u32;
                let just_before = encoded
                    .reveals
                    .iter_mut()
                    .rev()
                    .take_while(|reveal| reveal.address == label_addresses[*label]);
                just_before.for_each(|reveal| reveal.labels.push(*label));
                if let Some(entry) = program.entries.iter().position(|entry| entry.start == *label)
                {
                    encoded.entries[entry] = label_addresses[*label];
                    // Swaps permute pointers, so every run starts afresh.
                    let is_due = |&id: &RegisterId| {
                        code.users[id] >> entry & 1 == 1 && !repointing.left_out[entry][id]
                    };
                    let due = (0..program.registers.len()).filter(is_due);
                    [opening(program, layout, entry), pointing(program, layout, due)]
                        .concat()
                        .into_iter()
                        .for_each(|word| encoded.push(word, None, None));
                }
            }
            Item::Instruction(instruction) => {
                if let Some(label) = instruction.target() {
                    jumps.push((encoded.words.len(), label));
                }
                let word = word(instruction, program, layout, readers, store)?;
                encoded.push(
                    word,
                    Some(instruction.site.span).filter(|span| span.end > 0),
                    instruction.step,
                );
            }
        }
        encoded.items.extend(std::iter::repeat_n(item, encoded.words.len() - before));
    }
    let mut jumps_to = vec![Vec::new(); program.labels];
    jumps.iter().for_each(|&(at, label)| jumps_to[label].push(at as u32));
    for reveal in &mut encoded.reveals {
        reveal.skipped_by =
            reveal.labels.iter().flat_map(|&label| &jumps_to[label]).copied().collect();
        reveal.skipped_by.sort_unstable();
    }
    // An address that does not fit belongs to a program which is about to be refused as too long.
    for (at, label) in jumps {
        encoded.words[at] |= field::WIDE.get(label_addresses[label]);
    }
    Ok(encoded)
}
