//! Fills the control store: the directory of operands and entries, then the routines in use.

use super::fit::Resource;
use super::layout::Layout;
use crate::assembler::analysis::graph::Graph;
use crate::assembler::analysis::keys::KeyUse;
use crate::assembler::analysis::overlap;
use crate::assembler::program::{Passing, Program, Role, Routine};
use crate::spec::core::{Control, Core};
use crate::spec::isa::{
    DIRECTORY_WORDS, FAILING_ENTRY, constant, entry_word, keeps_bit, operand_field, operand_word,
};
use crate::spec::row::{MOST_PASSED, Row, Wait};
use anyhow::Result;
use std::collections::{HashMap, HashSet};

/// How many routines instruction set 1 has. They keep their addresses, and later ones follow.
const FIRST_ROUTINES: usize = 18;

/// A routine as it is written, or a copy of it that waits for less.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Waiting {
    AsWritten,
    /// Only for older products.
    Overlapped,
    Queued(Passing),
}

impl Waiting {
    fn applied_to(self, mut row: Row) -> Row {
        match self {
            Waiting::Overlapped if row.is_product() && row.waits.products == Wait::Begun => {
                row.waits.products = Wait::Older
            }
            Waiting::Queued(Passing { products, sum }) => {
                row.waits.queued = true;
                (row.waits.passes_products, row.waits.passes_sum) = (products as u8, sum);
            }
            _ => {}
        }
        row
    }

    fn suffix(self) -> String {
        match self {
            Waiting::AsWritten => String::new(),
            Waiting::Overlapped => ".overlapped".into(),
            Waiting::Queued(Passing { products, sum }) => {
                format!(".passes_{products}_{}", u8::from(sum))
            }
        }
    }

    /// Every way in which the optimiser may queue a routine. A sum always passes the sum before it.
    fn in_queue(routine: &Routine) -> impl Iterator<Item = Waiting> {
        let is_product = routine.rows.iter().any(Row::is_product);
        let counts = (0..=MOST_PASSED as u32).filter(|_| routine.queues);
        let all = counts.flat_map(|products| [false, true].map(|sum| Passing { products, sum }));
        all.filter(move |passing| passing.sum || is_product).map(Waiting::Queued)
    }
}

/// Routines, after room for the directory.
pub struct Routines {
    addresses: HashMap<(usize, Waiting), u32>,
    pub words: Vec<u64>,
    pub names: Vec<(u32, String)>,
    /// Of a hardwired core: where the routines of instruction set 1 end.
    pub first_words: usize,
}

impl Routines {
    fn none() -> Routines {
        let words = vec![0; DIRECTORY_WORDS];
        Routines {
            addresses: HashMap::new(),
            words,
            names: Vec::new(),
            first_words: DIRECTORY_WORDS,
        }
    }

    /// Every routine, at an address that no program changes.
    pub fn all(sources: &[Routine], core: &Core) -> Result<Routines> {
        let mut routines = Routines::none();
        let numbered: Vec<_> = sources.iter().enumerate().collect();
        for group in numbered.chunk_by(|_, (_, next)| !next.opens_group) {
            for &(routine, source) in group {
                routines.add(sources, routine, Waiting::AsWritten)?;
                if overlap::can_overlap(source) {
                    routines.add(sources, routine, Waiting::Overlapped)?;
                }
                if routine < FIRST_ROUTINES {
                    routines.first_words = routines.words.len();
                }
            }
            for &(routine, source) in group.iter().filter(|_| core.has_sum_unit()) {
                for waiting in Waiting::in_queue(source) {
                    routines.add(sources, routine, waiting)?;
                }
            }
        }
        Ok(routines)
    }

    /// Adds a routine if it is new.
    fn add(&mut self, sources: &[Routine], routine: usize, waiting: Waiting) -> Result<u32> {
        if let Some(&address) = self.addresses.get(&(routine, waiting)) {
            return Ok(address);
        }
        let address = (self.words.len() as u32).next_multiple_of(constant::ROUTINE_ALIGNMENT);
        let source = &sources[routine];
        self.words.resize(address as usize, 0);
        self.words.extend(source.rows.iter().map(|&row| waiting.applied_to(row).encode()));
        Resource::ControlWords.check(self.words.len() as u32, constant::CONTROL_WORDS)?;
        self.names.push((address, source.name.clone() + &waiting.suffix()));
        self.addresses.insert((routine, waiting), address);
        Ok(address)
    }
}

pub struct ControlStore<'a> {
    program: &'a Program,
    independent: HashSet<usize>,
    routines: Routines,
    /// The words that the image holds: up to the last routine that it runs.
    length: usize,
}

impl<'a> ControlStore<'a> {
    pub fn new(graph: &Graph<'a>, core: &Core) -> Result<Self> {
        let routines = match core.control {
            Control::Ram | Control::Plain => Routines::none(),
            Control::Hardwired => Routines::all(&graph.program.routines, core)?,
        };
        let independent = overlap::independent_products(graph);
        // A driver that knows only the CRC of the first routines must find them all in the image.
        let length = routines.first_words;
        Ok(ControlStore { program: graph.program, independent, routines, length })
    }

    pub fn address_of(&mut self, routine: usize, step: Option<usize>) -> Result<u32> {
        let source = &self.program.routines[routine];
        let passing = step.and_then(|step| self.program.step_at(step).0.passing);
        let is_independent = step.is_some_and(|step| self.independent.contains(&step));
        let waiting = match passing.filter(|_| source.queues) {
            Some(passing) => Waiting::Queued(passing),
            None if is_independent && overlap::can_overlap(source) => Waiting::Overlapped,
            None => Waiting::AsWritten,
        };
        let address = self.routines.add(&self.program.routines, routine, waiting)?;
        self.length = self.length.max(address as usize + self.program.routines[routine].rows.len());
        Ok(address)
    }

    pub fn finish(mut self) -> Routines {
        self.routines.words.truncate(self.length);
        self.routines.names.retain(|&(address, _)| (address as usize) < self.length);
        self.routines
    }

    pub fn describe_operands(&mut self, layout: &Layout, entry_addresses: &[u32]) {
        let words = &mut self.routines.words;
        for (register, &address) in self.program.registers.iter().zip(&layout.addresses) {
            let (slot, kind) = match register.role {
                Role::Input { slot, .. } => (slot, operand_field::KIND_INPUT),
                Role::Output { slot } => (slot, operand_field::KIND_OUTPUT),
                _ => continue,
            };
            // Entries may share a slot.
            let bits = register.bits.max(operand_field::CAPACITY.get(words[slot as usize]));
            words[slot as usize] = operand_word(address, bits, kind);
        }
        for piece in layout.constant_pieces() {
            words[piece.slot as usize] = piece.word();
        }
        for (word, &address) in
            words[constant::OPERAND_SLOTS as usize..].iter_mut().zip(entry_addresses)
        {
            *word = entry_word(address);
        }
    }

    /// A written key's slot is `unused`, so the host can neither read nor write it.
    pub fn describe_keys(&mut self, layout: &Layout, key_use: &KeyUse, failing_address: u32) {
        let (operands, entries) =
            self.routines.words.split_at_mut(constant::OPERAND_SLOTS as usize);
        for key in self.program.keys.iter().filter(|key| key_use.is_kept(key.register)) {
            let (address, bits) =
                (layout.addresses[key.register], self.program.registers[key.register].bits);
            operands[key.slot as usize] = operand_word(address, bits, operand_field::KIND_UNUSED);
            for (word, _) in
                entries.iter_mut().zip(&key_use.keeps).filter(|(_, keeps)| keeps[key.register])
            {
                *word |= keeps_bit(key.slot);
            }
        }
        entries[FAILING_ENTRY as usize] = entry_word(failing_address);
    }
}
