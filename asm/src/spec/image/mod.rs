//! The image: everything that a core needs to run a program, in one checked file.

mod constants;
mod description;
mod rom;
mod suits;
#[cfg(test)]
mod tests;

pub use constants::ConstantPiece;
pub use description::*;

use crate::spec::isa::{
    DIRECTORY_WORDS, HEADER_WORDS, Needs, constant, features_field, header, kept_slots,
    memory_field, needs_field, operand_field,
};
use num_bigint::BigUint;

/// Why some bytes cannot be read as an image.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ImageError {
    /// They do not begin as an image does.
    #[error("this is not a Limber image")]
    NotAnImage,
    /// They have been cut short or changed.
    #[error("the image is truncated or corrupt")]
    Damaged,
    /// A later release wrote them. The text says what is new.
    #[error("the image {0}; it needs a newer limber")]
    Newer(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    pub needs: Needs,
    pub memory_digits: u32,
    pub modulus_digits: u32,
    pub program: Vec<u32>,
    pub control: Vec<u64>,
    pub constant_bits: u32,
    pub constants: BigUint,
    pub description: Description,
}

fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn words_of(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
}

/// The words of an image that has its stated length and its CRC.
fn whole_words(bytes: &[u8]) -> Result<Vec<u32>, ImageError> {
    if !Image::has_magic(bytes) {
        return Err(ImageError::NotAnImage);
    }
    let words = words_of(bytes);
    let is_whole = words.len() > HEADER_WORDS
        && bytes.len() as u64 == u64::from(words[header::WORDS as usize]) * 4
        && words.last() == Some(&crc32fast::hash(&bytes[..bytes.len() - 4]));
    if is_whole { Ok(words) } else { Err(ImageError::Damaged) }
}

fn known_needs(format: u32, word: u32) -> Result<Needs, ImageError> {
    let (version, features) = (needs_field::VERSION.get(word), needs_field::FEATURES.get(word));
    let known: u64 = features_field::ALL.iter().map(|feature| feature.put(1)).sum();
    if format != constant::IMAGE_VERSION || version > constant::ISA_VERSION {
        Err(ImageError::Newer(format!("has format {format} and instruction set {version}")))
    } else if u64::from(features) & !known != 0 {
        Err(ImageError::Newer("uses an optional part that this release does not know".into()))
    } else {
        Ok(Needs { version, features })
    }
}

impl Image {
    pub fn has_magic(bytes: &[u8]) -> bool {
        bytes.starts_with(&constant::IMAGE_MAGIC.to_le_bytes())
    }

    /// A bit for each slot whose key this entry writes.
    pub fn kept_slots(&self, entry: u32) -> u32 {
        kept_slots(self.control[(constant::OPERAND_SLOTS + entry) as usize])
    }

    /// The C driver reads no description, so the verdict is also a bit of the directory.
    pub fn set_forbids_lock(&mut self, reason: Option<String>) {
        self.control[constant::CONSTANTS_SLOT as usize] |=
            operand_field::FORBIDS_LOCK.put(reason.is_some().into());
        self.description.forbids_lock = reason;
    }

    /// Why it may not be locked, if it may not.
    pub fn forbids_lock(&self) -> Option<&str> {
        let word = self.control[constant::CONSTANTS_SLOT as usize];
        let reason = self.description.forbids_lock.as_deref();
        (operand_field::FORBIDS_LOCK.get(word) == 1).then(|| reason.unwrap_or("it says so"))
    }

    pub fn to_words(&self) -> Vec<u32> {
        let mut json = serde_json::to_vec(&self.description).expect("plain data");
        json.resize(json.len().next_multiple_of(4), b' ');
        self.words_with(&json)
    }

    /// Without the description, which only tools read. A driver loads it as it does the whole.
    pub fn to_bare_bytes(&self) -> Vec<u8> {
        bytes_of(&self.words_with(&[]))
    }

    fn words_with(&self, json: &[u8]) -> Vec<u32> {
        let mut constants = self.constants.to_u32_digits();
        constants.resize(self.constant_bits.div_ceil(32) as usize, 0);
        let control =
            self.control.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]).collect();

        let mut words =
            [vec![0; HEADER_WORDS], self.program.clone(), control, constants, words_of(json)]
                .concat();
        let memory = memory_field::DIGITS.put(self.memory_digits)
            | memory_field::MODULUS_DIGITS.put(self.modulus_digits);
        let needs = needs_field::VERSION.put(self.needs.version)
            | needs_field::FEATURES.put(self.needs.features);
        for (at, value) in [
            (header::MAGIC, constant::IMAGE_MAGIC),
            (header::VERSION, constant::IMAGE_VERSION),
            (header::WORDS, words.len() as u32 + 1),
            (header::ISA_VERSION, needs as u32),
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

    pub fn from_bytes(bytes: &[u8]) -> Result<Image, ImageError> {
        let words = whole_words(bytes)?;
        let head = |at: u32| words[at as usize];
        let needs = known_needs(head(header::VERSION), head(header::ISA_VERSION))?;

        let mut rest = &words[HEADER_WORDS..];
        let mut section =
            |length: u32| rest.split_off(..length as usize).ok_or(ImageError::Damaged);
        let program = section(head(header::PROGRAM_WORDS))?.to_vec();
        let control = section(head(header::CONTROL_WORDS).saturating_mul(2))?.as_chunks().0;
        let image = Image {
            needs,
            memory_digits: memory_field::DIGITS.get(head(header::MEMORY)),
            modulus_digits: memory_field::MODULUS_DIGITS.get(head(header::MEMORY)),
            program,
            control: control
                .iter()
                .map(|&[low, high]| u64::from(high) << 32 | u64::from(low))
                .collect(),
            constant_bits: head(header::CONSTANT_BITS),
            constants: BigUint::from_slice(section(head(header::CONSTANT_BITS).div_ceil(32))?),
            description: Description::from_json(&bytes_of(section(head(
                header::DESCRIPTION_WORDS,
            ))?))?,
        };
        let core = &image.description.core;
        let is_described =
            (head(header::SHAPE), head(header::MAX_BITS)) == (core.shape(), core.max_bits);
        let adds_up =
            rest.len() == 1 && image.control.len() >= DIRECTORY_WORDS && image.constants_add_up();
        if image.control.len() > constant::CONTROL_WORDS as usize {
            Err(ImageError::Newer(format!("has over {} control words", constant::CONTROL_WORDS)))
        } else if is_described && adds_up {
            Ok(image)
        } else {
            Err(ImageError::Damaged)
        }
    }
}
