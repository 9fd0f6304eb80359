//! Fills the control store: the directory of operands and entries, then the routines in use.

use super::fit::Resource;
use super::layout::Layout;
use crate::assembler::analysis::graph::Graph;
use crate::assembler::analysis::overlap;
use crate::assembler::program::{Program, Role, Routine};
use crate::spec::core::{Control, Core};
use crate::spec::isa::{
    DIRECTORY_WORDS, constant, control_field, entry_word, is_engine_row, operand_field,
    operand_word,
};
use anyhow::Result;
use std::collections::{HashMap, HashSet};

/// How many routines instruction set 1 has. They keep their addresses, and later ones follow.
const FIRST_ROUTINES: usize = 18;

/// Routines, after room for the directory.
pub struct Routines {
    addresses: HashMap<(usize, bool), u32>,
    pub words: Vec<u64>,
    pub names: Vec<(u32, String)>,
}

impl Routines {
    fn none() -> Routines {
        Routines { addresses: HashMap::new(), words: vec![0; DIRECTORY_WORDS], names: Vec::new() }
    }

    /// Every routine, at an address that no program changes.
    pub fn all(sources: &[Routine]) -> Result<Routines> {
        let mut routines = Routines::none();
        for (routine, source) in sources.iter().enumerate() {
            routines.add(sources, routine, false)?;
            if overlap::can_overlap(source) {
                routines.add(sources, routine, true)?;
            }
        }
        Ok(routines)
    }

    /// Adds a routine if it is new. An overlapped one is a copy that waits only for older products.
    fn add(&mut self, sources: &[Routine], routine: usize, overlapped: bool) -> Result<u32> {
        if let Some(&address) = self.addresses.get(&(routine, overlapped)) {
            return Ok(address);
        }
        let address = (self.words.len() as u32).next_multiple_of(constant::ROUTINE_ALIGNMENT);
        let source = &sources[routine];
        self.words.resize(address as usize, 0);
        self.words.extend(source.words.iter().map(|&word| {
            let waits_for_all = control_field::WAIT.get(word) == control_field::WAIT_BEGUN;
            let relaxed = overlapped && is_engine_row(word) && waits_for_all;
            if relaxed { word | control_field::WAIT.put(control_field::WAIT_OLDER) } else { word }
        }));
        Resource::ControlWords.check(self.words.len() as u32, constant::CONTROL_WORDS)?;
        self.names.push((
            address,
            format!("{}{}", source.name, if overlapped { ".overlapped" } else { "" }),
        ));
        self.addresses.insert((routine, overlapped), address);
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
            Control::Ram => Routines::none(),
            Control::Hardwired => Routines::all(&graph.program.routines)?,
        };
        let independent = overlap::independent_products(graph);
        // A driver that knows only the CRC of the first routines must find them all in the image.
        let first = &graph.program.routines[..FIRST_ROUTINES];
        let length = match core.control {
            Control::Ram => DIRECTORY_WORDS,
            Control::Hardwired => Routines::all(first)?.words.len(),
        };
        Ok(ControlStore { program: graph.program, independent, routines, length })
    }

    pub fn address_of(&mut self, routine: usize, step: Option<usize>) -> Result<u32> {
        let overlapped = overlap::can_overlap(&self.program.routines[routine])
            && step.is_some_and(|step| self.independent.contains(&step));
        let address = self.routines.add(&self.program.routines, routine, overlapped)?;
        self.length =
            self.length.max(address as usize + self.program.routines[routine].words.len());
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
        words[constant::CONSTANTS_SLOT as usize] =
            operand_word(0, layout.constant_bits, operand_field::KIND_INPUT);
        for (word, &address) in
            words[constant::OPERAND_SLOTS as usize..].iter_mut().zip(entry_addresses)
        {
            *word = entry_word(address);
        }
    }
}
