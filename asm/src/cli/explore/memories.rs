//! Sizes a core's memories: as small as they can be at no cost in cycles, or else as large as fits.

use super::held::Held;
use super::room::Room;
use super::task::{Task, Trial};
use crate::spec::core::Core;
use crate::spec::image::Image;

/// The shortest block RAM of any family.
const GRAIN: u32 = 256;

#[derive(Clone, Copy)]
enum Memory {
    Digits,
    ModulusDigits,
    ProgramWords,
}

impl Memory {
    fn key(self) -> &'static str {
        match self {
            Memory::Digits => "memory_digits",
            Memory::ModulusDigits => "modulus_digits",
            Memory::ProgramWords => "program_words",
        }
    }

    fn size(self, core: &mut Core) -> &mut u32 {
        match self {
            Memory::Digits => &mut core.memory_digits,
            Memory::ModulusDigits => &mut core.modulus_digits,
            Memory::ProgramWords => &mut core.program_words,
        }
    }

    fn used_by(self, image: &Image) -> u32 {
        match self {
            Memory::Digits => image.memory_digits,
            Memory::ModulusDigits => image.modulus_digits,
            Memory::ProgramWords => image.program.len() as u32,
        }
    }
}

pub struct Sizer<'a> {
    pub task: &'a Task<'a>,
    pub held: &'a Held,
    pub room: &'a Room,
}

impl Sizer<'_> {
    /// The core with each smaller size of a memory that fills its block RAMs, from the smallest up.
    fn smaller(&self, core: &Core, memory: Memory) -> Vec<Core> {
        let mut resized = core.clone();
        let largest = if self.held.has(memory.key()) { 0 } else { *memory.size(&mut resized) };
        let (mut cores, mut fewest) = (Vec::new(), self.room.area_of(core).block_rams);
        for size in (1..=largest / GRAIN).rev().map(|grains| grains * GRAIN) {
            *memory.size(&mut resized) = size;
            let block_rams = self.room.area_of(&resized).block_rams;
            if block_rams < fewest {
                fewest = block_rams;
                cores.insert(0, resized.clone());
            }
        }
        cores
    }

    /// A program may choose its form by the room that it has, so each size gets a trial.
    fn shrink(&self, core: Core, trial: &Trial, memory: Memory) -> Core {
        let suffices = |smaller: &Core| {
            *memory.size(&mut smaller.clone()) >= memory.used_by(&trial.image)
                && self.task.trial(smaller).is_some_and(|it| it.cycles <= trial.cycles)
        };
        self.smaller(&core, memory).into_iter().find(suffices).unwrap_or(core)
    }

    /// The core with the smallest memories that cost no cycles. None if it cannot run the case.
    pub fn tight(&self, roomy: &Core) -> Option<Core> {
        self.shrink_others(self.shrink(roomy.clone(), &self.task.trial(roomy)?, Memory::Digits))
    }

    /// What a program needs of these follows from the digit memory, by which it chooses its form.
    fn shrink_others(&self, core: Core) -> Option<Core> {
        let trial = self.task.trial(&core)?;
        let others = [Memory::ModulusDigits, Memory::ProgramWords].into_iter();
        Some(others.fold(core, |core, memory| self.shrink(core, &trial, memory)))
    }

    /// None if the program runs in no memories that fit.
    pub fn fit(&self, roomy: &Core) -> Option<Core> {
        let mut core = self.shrink(roomy.clone(), &self.task.trial(roomy)?, Memory::Digits);
        loop {
            let tight = self.shrink_others(core.clone())?;
            if self.room.holds_memories(&tight) {
                return Some(tight);
            }
            core = self.smaller(&core, Memory::Digits).pop()?;
        }
    }
}
