//! Counts block RAMs: the generator cuts each memory into banks, and each bank takes whole blocks.

use crate::spec::core::{Control, Core, Engine, Primitives};
use crate::spec::isa::{self, constant};
use crate::spec::row::Row;
use crate::toolchain::family::{Family, RamBlock};

/// What the program RAM keeps beside each instruction, where a block has bits to spare.
const DECODED_BITS: u32 = 3;

/// The last of a control word, which are for a wait and for the product meter.
const BITS_THAT_PLAIN_IGNORES: u32 = 2;

#[derive(Clone, Copy)]
struct Ram {
    words: u32,
    bits: u32,
    /// At the top of a word. A block that holds only these is dropped.
    unread_bits: u32,
    /// Whether the generator avoids a choice between banks where it can.
    is_unbanked: bool,
}

fn ram(words: u32, bits: u32) -> Ram {
    Ram { words, bits, unread_bits: 0, is_unbanked: false }
}

pub fn count(core: &Core, family: &Family) -> f64 {
    let banks = memories(core, family).into_iter().flat_map(|ram| banks(ram, core, family));
    match family.primitives {
        Primitives::Ecp5 => banks.map(instantiated).sum(),
        _ => banks.map(|bank| inferred(bank, family.rams)).sum(),
    }
}

fn memories(core: &Core, family: &Family) -> Vec<Ram> {
    let decoded_bits = if family.primitives == Primitives::None { 0 } else { DECODED_BITS };
    let length_bits = (core.longest_row() + core.stages + 1).next_power_of_two().ilog2().max(8);
    let control_store = ram(constant::CONTROL_WORDS, Row::bits_with(core.features()));
    let mut rams = vec![
        Ram { is_unbanked: true, ..ram(core.program_words, 32 + decoded_bits) },
        ram(constant::REGISTERS, constant::SMALL_BITS + length_bits),
        match core.control {
            Control::Hardwired => ram(isa::DIRECTORY_WORDS as u32, 32),
            Control::Ram => control_store,
            Control::Plain => Ram { unread_bits: BITS_THAT_PLAIN_IGNORES, ..control_store },
        },
    ];
    let (shared, shared_of_moduli) = core.shared_digits();
    for _ in 0..core.read_ports {
        rams.extend(of_digits(core, core.memory_digits, shared));
    }
    rams.extend(of_digits(core, core.modulus_digits, shared_of_moduli));
    let engine_words = match core.engine {
        Engine::Serial => (core.longest_row() + 1).next_power_of_two(),
        Engine::Systolic => core.residue_digits(core.max_bits) + 1,
        Engine::Csd => 0,
    };
    rams.push(ram(engine_words, core.digit_bits));
    rams
}

fn of_digits(core: &Core, digits: u32, shared: u32) -> Vec<Ram> {
    let sizes = match core.has_sum_unit() {
        true => vec![shared.div_ceil(2), shared.div_ceil(2), digits - shared],
        false => vec![digits],
    };
    sizes.into_iter().map(|words| ram(words, core.digit_bits)).collect()
}

/// As `bankWords` in `hw/src/limber/family` has them.
fn banks(whole: Ram, core: &Core, family: &Family) -> impl Iterator<Item = Ram> + use<> {
    let words = whole.words;
    let size = match family.primitives {
        Primitives::Ecp5 if whole.is_unbanked && words.is_power_of_two() => words.min(8192),
        Primitives::Ecp5 if words.is_multiple_of(1024) => 2048,
        Primitives::Ecp5 => 1024,
        _ if core.read_ports == 1 => words.max(1),
        _ if words.is_multiple_of(2048) => 2048,
        _ => 1024,
    };
    (0..words)
        .step_by(size as usize)
        .map(move |base| Ram { words: size.min(words - base), ..whole })
}

/// The generator sets the ECP5's blocks side by side, each as deep as the bank.
fn instantiated(bank: Ram) -> f64 {
    let block_bits = match bank.words {
        0..=512 => 36,
        513..=1024 => 18,
        1025..=2048 => 9,
        2049..=4096 => 4,
        _ => 2,
    };
    (bank.bits - bank.unread_bits).div_ceil(block_bits).into()
}

/// yosys takes the cheapest shape, and charges for the multiplexers between rows of blocks.
fn inferred(bank: Ram, blocks: &[RamBlock]) -> f64 {
    let ways = blocks.iter().flat_map(|block| {
        block.shapes.iter().map(move |&(words, bits)| {
            let rows = bank.words.div_ceil(words);
            let blocks_for = |word_bits: u32| {
                (rows * word_bits.next_multiple_of(block.lane_bits.min(bits))).div_ceil(bits)
            };
            let (count, kept) = (blocks_for(bank.bits), blocks_for(bank.bits - bank.unread_bits));
            let multiplexers = (rows - 1) * bank.bits + if rows > 1 { rows } else { 0 };
            (2 * count * block.cost + multiplexers, f64::from(kept) * block.counts_as)
        })
    });
    ways.min_by_key(|(cost, _)| *cost).map_or(0.0, |(_, count)| count)
}
