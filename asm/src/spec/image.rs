//! The image: everything that a core needs to run a program, in one checked file.

use crate::spec::core::{Control, Core};
use crate::spec::isa::{
    self, DIRECTORY_WORDS, HEADER_WORDS, constant, header, instruction_field, memory_field, op,
};
use anyhow::{Context, Result, ensure};
use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

/// Where an input's public size comes from, when the caller declares none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SizeRule {
    /// Its own bit length.
    Own,
    /// That of another input.
    Like(String),
    Bits(u32),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputDescription {
    pub name: String,
    pub slot: u32,
    pub secret: bool,
    /// Its largest size.
    pub bits: u32,
    pub size: SizeRule,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutputDescription {
    pub name: String,
    pub slot: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EntryDescription {
    pub name: String,
    pub inputs: Vec<InputDescription>,
    pub outputs: Vec<OutputDescription>,
}

/// One of a program's own errors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ErrorName {
    pub number: u32,
    pub code: String,
    pub message: String,
}

/// The part of an image that is for tools, not for the core.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Description {
    /// The core that it was assembled for.
    pub core: Core,
    pub entries: Vec<EntryDescription>,
    pub errors: Vec<ErrorName>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    pub memory_digits: u32,
    pub modulus_digits: u32,
    pub program: Vec<u32>,
    pub control: Vec<u64>,
    pub constant_bits: u32,
    pub constants: BigUint,
    pub description: Description,
}

const DAMAGED: &str = "the image is truncated or corrupt";

fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn words_of(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
}

impl Image {
    pub fn has_magic(bytes: &[u8]) -> bool {
        bytes.starts_with(&constant::IMAGE_MAGIC.to_le_bytes())
    }

    pub fn to_words(&self) -> Vec<u32> {
        let mut json = serde_json::to_vec(&self.description).expect("plain data");
        json.resize(json.len().next_multiple_of(4), b' ');
        let mut constants = self.constants.to_u32_digits();
        constants.resize(self.constant_bits.div_ceil(32) as usize, 0);
        let control =
            self.control.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]).collect();

        let mut words =
            [vec![0; HEADER_WORDS], self.program.clone(), control, constants, words_of(&json)]
                .concat();
        let memory = memory_field::DIGITS.put(self.memory_digits)
            | memory_field::MODULUS_DIGITS.put(self.modulus_digits);
        for (at, value) in [
            (header::MAGIC, constant::IMAGE_MAGIC),
            (header::VERSION, constant::IMAGE_VERSION),
            (header::WORDS, words.len() as u32 + 1),
            (header::ISA_VERSION, constant::ISA_VERSION),
            (header::SHAPE, self.description.core.shape()),
            (header::MAX_BITS, self.description.core.max_bits),
            (header::MEMORY, memory as u32),
            (header::PROGRAM_WORDS, self.program.len() as u32),
            (header::CONTROL_WORDS, self.control.len() as u32),
            (header::CONSTANT_BITS, self.constant_bits),
            (header::DESCRIPTION_WORDS, json.len() as u32 / 4),
        ] {
            words[at as usize] = value;
        }
        words.push(crc32fast::hash(&bytes_of(&words)));
        words
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        bytes_of(&self.to_words())
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Image> {
        ensure!(Image::has_magic(bytes), "this is not a Limber image");
        let words = words_of(bytes);
        ensure!(words.len() > HEADER_WORDS, DAMAGED);
        let head = |at: u32| words[at as usize];
        ensure!(bytes.len() as u64 == u64::from(head(header::WORDS)) * 4, DAMAGED);
        ensure!(words.last() == Some(&crc32fast::hash(&bytes[..bytes.len() - 4])), DAMAGED);
        ensure!(
            head(header::VERSION) == constant::IMAGE_VERSION
                && head(header::ISA_VERSION) <= constant::ISA_VERSION,
            "the image has format {} and instruction set {}; it needs a newer limber",
            head(header::VERSION),
            head(header::ISA_VERSION)
        );

        let mut rest = &words[HEADER_WORDS..];
        let mut section = |length: u32| rest.split_off(..length as usize).context(DAMAGED);
        let program = section(head(header::PROGRAM_WORDS))?.to_vec();
        let control = section(head(header::CONTROL_WORDS).saturating_mul(2))?.as_chunks().0;
        let image = Image {
            memory_digits: memory_field::DIGITS.get(head(header::MEMORY)),
            modulus_digits: memory_field::MODULUS_DIGITS.get(head(header::MEMORY)),
            program,
            control: control
                .iter()
                .map(|&[low, high]| u64::from(high) << 32 | u64::from(low))
                .collect(),
            constant_bits: head(header::CONSTANT_BITS),
            constants: BigUint::from_slice(section(head(header::CONSTANT_BITS).div_ceil(32))?),
            description: serde_json::from_slice(&bytes_of(section(head(
                header::DESCRIPTION_WORDS,
            ))?))
            .context(DAMAGED)?,
        };
        let store = DIRECTORY_WORDS..=constant::CONTROL_WORDS as usize;
        ensure!(store.contains(&image.control.len()) && image.description.is_sound(), DAMAGED);
        Ok(image)
    }

    /// The driver makes the same checks against the core's registers.
    pub fn check_suits(&self, core: &Core, hardwired: &[u64]) -> Result<()> {
        let own = &self.description.core;
        ensure!(
            own.shape() == core.shape(),
            "the image is for a core with {}, but this one has {}; give the --core that it was assembled for",
            own.engine_summary(),
            core.engine_summary()
        );
        ensure!(
            core.control == Control::Ram || self.control[DIRECTORY_WORDS..] == *hardwired,
            "this core's routines are hardwired, and the image has others; assemble it for this core"
        );
        for (key, needs, has) in [
            ("max_bits", own.max_bits, core.max_bits),
            ("memory_digits", self.memory_digits, core.memory_digits),
            ("modulus_digits", self.modulus_digits, core.modulus_digits),
            ("program_words", self.program.len() as u32, core.program_words),
        ] {
            ensure!(needs <= has, "the image needs {key} = {needs}, but the core has {has}");
        }
        // The driver puts illegal words after a program, which it cannot do after one that fills the core.
        let ends = |&word: &u32| {
            instruction_field::ROWS.get(word) == 0
                && [op::JMP, op::RET, op::HALT].contains(&instruction_field::OPCODE.get(word))
        };
        ensure!(
            self.program.len() < core.program_words as usize
                || self.program.last().is_some_and(ends),
            "the program fills the core, and could run off its end"
        );
        let mut targets = self.program.iter().filter_map(|&word| isa::jump_target(word));
        ensure!(
            targets.all(|target| target < core.program_words),
            "the program jumps past the end of the core's program words"
        );
        Ok(())
    }
}

impl Description {
    fn is_sound(&self) -> bool {
        let inputs = self.entries.iter().flat_map(|entry| &entry.inputs).map(|input| input.slot);
        let outputs =
            self.entries.iter().flat_map(|entry| &entry.outputs).map(|output| output.slot);
        (1..=constant::ENTRY_SLOTS as usize).contains(&self.entries.len())
            && inputs.chain(outputs).all(|slot| slot < constant::OPERAND_SLOTS)
            && self.core.check().is_ok()
    }

    /// The stable code and the message of an error number.
    pub fn error(&self, number: u32) -> (String, String) {
        let own = self.errors.iter().map(|error| (&*error.code, error.number, &*error.message));
        match own.chain(isa::ERRORS.iter().copied()).find(|row| row.1 == number) {
            Some((code, _, message)) => (code.into(), message.into()),
            None => (format!("error-{number}"), format!("the run ended with error {number}")),
        }
    }
}
