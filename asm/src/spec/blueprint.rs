//! All that a core's hardware is made from: its keys, and for a ROM core its image.

use crate::spec::core::{Core, Primitives};
use crate::spec::image::Image;
use crate::spec::isa::features_field;

/// The least that a core's keys allow.
const LEAST_DIGITS: u32 = 64;
const LEAST_MODULUS_DIGITS: u32 = 16;
const LEAST_PROGRAM_WORDS: u32 = 64;

/// A ROM core's memories hold a multiple of this, so that none ends in a bank of a word or two.
const GRAIN: u32 = 16;

/// An image that is built into a core's memories.
#[derive(Clone)]
pub struct Rom {
    /// What the user called the program, for messages.
    pub name: String,
    pub image: Image,
}

#[derive(Clone)]
pub struct Blueprint {
    /// What programs are assembled for. A ROM core has smaller memories than this says.
    pub core: Core,
    pub rom: Option<Rom>,
}

impl Blueprint {
    pub fn loadable(core: &Core) -> Blueprint {
        Blueprint { core: core.clone(), rom: None }
    }

    pub fn image(&self) -> Option<&Image> {
        self.rom.as_ref().map(|rom| &rom.image)
    }

    /// The core as it is built. A ROM core's memories are cut down to what its image needs.
    pub fn built_core(&self) -> Core {
        let Some(image) = self.image() else { return self.core.clone() };
        let core = &self.core;
        let cut = |needs: u32, least: u32, has| needs.max(least).next_multiple_of(GRAIN).min(has);
        let mut built = Core {
            memory_digits: cut(image.memory_digits, LEAST_DIGITS, core.memory_digits),
            modulus_digits: cut(image.modulus_digits, LEAST_MODULUS_DIGITS, core.modulus_digits),
            program_words: cut(image.program_room(), LEAST_PROGRAM_WORDS, core.program_words),
            ..core.clone()
        };
        // Any other depth would take a multiplexer, on the core's longest path.
        if core.primitives == Primitives::Ecp5 {
            built.program_words = built.program_words.next_power_of_two().min(core.program_words);
        }
        // The sum unit does not reach a last block that has no partner, so that block may need one.
        if features_field::SUM_UNIT.get(image.needs.features) == 1 {
            let (digits, modulus_digits) = core.shared_digits();
            while built.shared_digits().0 < digits.min(image.memory_digits) {
                built.memory_digits = (built.memory_digits + GRAIN).min(core.memory_digits);
            }
            while built.shared_digits().1 < modulus_digits.min(image.modulus_digits) {
                built.modulus_digits = (built.modulus_digits + GRAIN).min(core.modulus_digits);
            }
        }
        built
    }
}
