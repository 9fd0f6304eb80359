//! Gives each register its number. Registers that never hold values at the same time can have one.

use crate::assembler::analysis::graph::{Graph, Node, Registers};
use crate::assembler::analysis::repointing::Repointing;
use crate::assembler::program::{Kind, Register, RegisterId, Role};
use crate::spec::isa::{self, constant};
use std::cmp::Reverse;

const CONTEXT_SPACING: u32 = constant::CONTEXT_REGISTERS + 1;

/// The first register past the context window, for code that is added after expansion.
pub const LINKER_REGISTER: u32 = CONTEXT_SPACING;

/// How many machine registers it takes.
pub fn width(register: &Register) -> u32 {
    match register.kind {
        Kind::Modulus => constant::CONTEXT_REGISTERS,
        Kind::Table { entries, .. } => entries,
        _ => 1,
    }
}

struct Sharing<'a> {
    registers: &'a [Register],
    users: &'a [u32],
    conflicts: &'a [Registers],
    pointers: &'a [Vec<(u32, u32)>],
    repointing: &'a Repointing,
    /// The variables whose machine registers matter only while their values do.
    transient: Registers,
}

impl Sharing<'_> {
    /// A pointer is set once in a run, so two can share a register only if they are equal.
    fn allows(&self, a: RegisterId, b: RegisterId) -> bool {
        let are_in_turn = || self.transient[a] && self.transient[b] && !self.conflicts[a][b];
        let point_alike = || {
            self.pointers[a] == self.pointers[b]
                && self
                    .repointing
                    .at
                    .values()
                    .all(|it| self.pointers[a].is_empty() || it.plain[a] == it.plain[b])
        };
        let is_size = |id: RegisterId| matches!(self.registers[id].role, Role::Size { .. });
        !is_size(a)
            && !is_size(b)
            && (self.users[a] & self.users[b] == 0 || (are_in_turn() && point_alike()))
    }
}

fn transient(graph: &Graph) -> Registers {
    let steps = || graph.nodes.iter().map(|node| node.step);
    let named = graph.nodes.iter().flat_map(Node::needs);
    let mut transient =
        graph.set_of(named.filter(|&id| graph.program.registers[id].role == Role::Variable));
    // A swap changes a pointer for good, and `size` reads a length whether or not the value is dead.
    steps()
        .flat_map(|step| step.renames.iter().chain(&step.measures))
        .for_each(|&id| transient.remove(id));
    transient
}

/// The first number of each register, and how many numbers there are in all.
pub fn number(
    graph: &Graph,
    users: &[u32],
    conflicts: &[Registers],
    pointers: &[Vec<(u32, u32)>],
    repointing: &Repointing,
) -> (Vec<u32>, u32) {
    let registers = &graph.program.registers;
    let sharing =
        Sharing { registers, users, conflicts, pointers, repointing, transient: transient(graph) };
    let mut order: Vec<RegisterId> = (0..registers.len()).filter(|&id| users[id] != 0).collect();
    order.sort_by_key(|&id| {
        let register = &registers[id];
        (
            !matches!(register.role, Role::Size { .. }),
            register.kind != Kind::Modulus,
            Reverse(width(register)),
        )
    });
    let (mut numbers, mut holders) = (vec![0; registers.len()], Vec::<Vec<RegisterId>>::new());
    for id in order {
        let (count, spacing) = (
            width(&registers[id]),
            if registers[id].kind == Kind::Modulus { CONTEXT_SPACING } else { 1 },
        );
        let is_free = |number: u32| {
            holders
                .get(number as usize)
                .is_none_or(|others| others.iter().all(|&other| sharing.allows(id, other)))
        };
        let fits = |&first: &u32| first > LINKER_REGISTER && (first..first + count).all(is_free);
        numbers[id] = match registers[id].role {
            Role::Size { slot } => isa::size_register(slot),
            _ => (0..).step_by(spacing as usize).find(fits).expect("an endless range"),
        };
        let taken = numbers[id] as usize..(numbers[id] + count) as usize;
        holders.resize(holders.len().max(taken.end), Vec::new());
        holders[taken].iter_mut().for_each(|holders| holders.push(id));
    }
    (numbers, holders.len() as u32)
}
