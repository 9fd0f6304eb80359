//! Gives each register its number in the register file, and its addresses in the two digit memories.

use super::fit::Resource;
use crate::assembler::analysis::graph::{Graph, Registers};
use crate::assembler::analysis::lifetimes;
use crate::assembler::program::{Kind, Register, RegisterId, Role};
use crate::spec::core::Core;
use crate::spec::isa::{self, constant, control_field, operand_field};
use anyhow::Result;
use num_bigint::BigUint;
use std::cmp::Reverse;

const CONTEXT_SPACING: u32 = constant::CONTEXT_REGISTERS + 1;

/// The first register past the context window, for code that is added after expansion.
pub const LINKER_REGISTER: u32 = CONTEXT_SPACING;

#[derive(Default)]
pub struct Layout {
    /// The first register-file index of each register.
    pub numbers: Vec<u32>,
    /// Its first digit in the digit memory, and for a modulus in the modulus memory.
    pub addresses: Vec<u32>,
    modulus_addresses: Vec<u32>,
    pub memory_digits: u32,
    pub modulus_digits: u32,
    /// All constants, each from a digit of its own, starting at address 0.
    pub constants: BigUint,
    pub constant_bits: u32,
    modulus_parts: Vec<Vec<(u32, u32)>>,
}

fn entries(register: &Register) -> u32 {
    if let Kind::Table { entries, .. } = register.kind { entries } else { 1 }
}

/// What a modulus keeps in the modulus memory: each context register, and its digits.
fn modulus_parts(register: &Register, core: &Core) -> Vec<(u32, u32)> {
    let digits = core.digits(register.bits);
    let constant = match core.quotient().extra_digits {
        0 => (control_field::M_QUOTIENT, 1),
        _ => (control_field::M_REDUCER, digits),
    };
    let parts =
        [(control_field::M_BOUND, register.digits), (control_field::M_MODULUS, digits), constant];
    if register.kind == Kind::Modulus { parts.into() } else { Vec::new() }
}

/// Gives each register in turn the lowest address that no conflicting one covers.
/// Gives where each starts and ends.
fn allocate(
    sizes: &[(RegisterId, u32)],
    conflicts: &[Registers],
    floor: u32,
) -> Vec<(u32, u32, RegisterId)> {
    let mut allocated: Vec<(u32, u32, RegisterId)> = Vec::new();
    for &(id, size) in sizes {
        let mut address = floor;
        for &(start, end, _) in allocated.iter().filter(|(.., other)| conflicts[id][*other]) {
            if address + size > start {
                address = address.max(end);
            }
        }
        allocated.push((address, address + size, id));
        allocated.sort_unstable();
    }
    allocated
}

/// Tries the largest first, and those with the most conflicts first, and keeps the tighter.
fn pack(
    mut sizes: Vec<(RegisterId, u32)>,
    conflicts: &[Registers],
    floor: u32,
    addresses: &mut [u32],
) -> u32 {
    sizes.sort_by_key(|&(_, size)| Reverse(size));
    let by_size = allocate(&sizes, conflicts, floor);
    sizes.sort_by_cached_key(|&(id, _)| Reverse(conflicts[id].count_ones(..)));
    let by_conflicts = allocate(&sizes, conflicts, floor);
    let end = |allocated: &Vec<(u32, u32, RegisterId)>| {
        allocated.iter().map(|&(_, end, _)| end).fold(floor, u32::max)
    };
    let tighter = std::cmp::min_by_key(by_size, by_conflicts, end);
    tighter.iter().for_each(|&(start, _, id)| addresses[id] = start);
    end(&tighter)
}

/// Entries never run together, so they may share register numbers.
fn number(registers: &[Register], users: &[u32]) -> Result<Vec<u32>> {
    let mut taken = vec![u32::MAX; LINKER_REGISTER as usize + 1];
    let mut numbers = vec![0; registers.len()];
    let mut order: Vec<RegisterId> = (0..registers.len()).filter(|&id| users[id] != 0).collect();
    order.sort_by_key(|&id| {
        (
            !matches!(registers[id].role, Role::Size { .. }),
            registers[id].kind != Kind::Modulus,
            Reverse(entries(&registers[id])),
        )
    });
    for id in order {
        let (count, spacing) = match registers[id].kind {
            Kind::Modulus => (constant::CONTEXT_REGISTERS, CONTEXT_SPACING),
            _ => (entries(&registers[id]), 1),
        };
        let free = |&first: &u32| {
            (first..first + count).all(|n| taken.get(n as usize).is_none_or(|t| t & users[id] == 0))
        };
        let (first, entries) = match registers[id].role {
            Role::Size { slot } => (isa::size_register(slot), u32::MAX),
            _ => ((0..).step_by(spacing as usize).find(free).expect("an endless range"), users[id]),
        };
        taken.resize(taken.len().max((first + count) as usize), 0);
        taken[first as usize..][..count as usize].iter_mut().for_each(|taken| *taken |= entries);
        numbers[id] = first;
    }
    Resource::Registers.check(taken.len() as u32, constant::REGISTERS)?;
    Ok(numbers)
}

impl Layout {
    pub fn of(graph: &Graph, users: &[u32], core: &Core) -> Result<Layout> {
        let registers = &graph.program.registers;
        let mut layout = Layout {
            numbers: number(registers, users)?,
            addresses: vec![0; registers.len()],
            modulus_addresses: vec![0; registers.len()],
            modulus_parts: registers.iter().map(|register| modulus_parts(register, core)).collect(),
            ..Layout::default()
        };
        let mut used: Vec<RegisterId> = (0..registers.len())
            .filter(|&id| users[id] != 0 && registers[id].kind != Kind::Small)
            .collect();
        // After an error, a vault wipes all that lies above the constants and the key.
        used.sort_by_key(|&id| match registers[id].role {
            Role::Constant(_) => 0,
            Role::Input { slot, .. } if slot >= constant::KEPT_SLOTS_FROM => 1,
            _ => 2,
        });

        // What the host or the built-in instructions write keeps its memory for good.
        let (lasting, shared): (Vec<RegisterId>, Vec<RegisterId>) = used
            .iter()
            .partition(|&&id| !matches!(registers[id].role, Role::Variable | Role::Output { .. }));
        let mut floor = 0;
        for id in lasting {
            layout.addresses[id] = floor;
            floor += registers[id].digits;
            if let Role::Constant(number) = &registers[id].role {
                layout.constants |= number << (layout.addresses[id] * core.digit_bits);
                layout.constant_bits = floor * core.digit_bits;
            }
        }
        Resource::ConstantBits
            .check(layout.constant_bits, (1 << operand_field::CAPACITY.bits) - 1)?;

        let conflicts = lifetimes::conflicts(graph);
        let sizes = shared.iter().map(|&id| (id, registers[id].digits * entries(&registers[id])));
        layout.memory_digits = pack(sizes.collect(), &conflicts, floor, &mut layout.addresses);
        let sizes =
            shared.iter().map(|&id| (id, layout.modulus_parts[id].iter().map(|part| part.1).sum()));
        layout.modulus_digits = pack(sizes.collect(), &conflicts, 0, &mut layout.modulus_addresses);
        Resource::MemoryDigits.check(layout.memory_digits, core.memory_digits)?;
        Resource::ModulusDigits.check(layout.modulus_digits, core.modulus_digits)?;
        Ok(layout)
    }

    /// The register-file indices that must point into memory for a register, with their addresses.
    pub fn pointers(&self, id: RegisterId, register: &Register) -> Vec<(u32, u32)> {
        let (first, address) = (self.numbers[id], self.addresses[id]);
        match register.kind {
            Kind::Small => Vec::new(),
            Kind::Modulus => {
                let in_context = |source: u32| first + source - control_field::M_REDUCER;
                let mut pointers = vec![(in_context(control_field::M_R_SQUARED), address)];
                let mut address = constant::MODULUS_BANK + self.modulus_addresses[id];
                for &(source, digits) in &self.modulus_parts[id] {
                    pointers.push((in_context(source), address));
                    address += digits;
                }
                pointers
            }
            _ => (0..entries(register))
                .map(|entry| (first + entry, address + entry * register.digits))
                .collect(),
        }
    }
}
