//! The runs that the firmware of `limber boot` shows at power-on, and checks.

mod exponentiations;
mod from_rom;

pub use exponentiations::exponentiations;
pub use from_rom::from_rom;

use crate::client::message::Message;
use crate::spec::call::Callee;
use crate::spec::job::Job;
use num_bigint::BigUint;
use sha2::{Digest, Sha256};

pub struct Demo {
    title: String,
    /// Empty for a ROM core.
    image: Vec<u8>,
    job: Job,
    /// In the job's order. An input with no name is not printed.
    input_names: Vec<Option<String>>,
    output_names: Vec<String>,
    /// The outputs, or an error's number.
    expected: Result<Vec<BigUint>, u32>,
}

impl Demo {
    fn new(title: String, callee: Callee, job: Job, expected: Result<Vec<BigUint>, u32>) -> Demo {
        let entry = callee.entry();
        let input_names = entry.inputs.iter().map(|input| Some(input.name.clone())).collect();
        let output_names = entry.outputs.iter().map(|output| output.name.clone()).collect();
        Demo { title, image: Vec::new(), job, input_names, output_names, expected }
    }

    fn append_to(&self, list: &mut Message) {
        list.string(&self.image).word(self.job.inputs.len() as u32);
        for (name, input) in self.input_names.iter().zip(&self.job.inputs) {
            let label = name.as_ref().map_or(String::new(), |name| format!("{name:8} "));
            list.string(label.as_bytes()).word(input.slot).word(input.bits);
            list.string(&input.value.to_bytes_be());
        }
        list.string(format!("{} ", self.title).as_bytes()).word(self.job.entry);
        let outputs = self.expected.as_deref().unwrap_or_default();
        list.word(self.expected.as_ref().err().copied().unwrap_or(0)).word(outputs.len() as u32);
        for ((name, slot), value) in
            self.output_names.iter().zip(&self.job.output_slots).zip(outputs)
        {
            list.string(format!("\n  {name:6} ").as_bytes())
                .word(*slot)
                .string(&value.to_bytes_be());
        }
    }
}

/// What `firmware/monitor/riscv/demo.c` reads.
pub fn list(demos: &[Demo]) -> Vec<u8> {
    let mut list = Message::default();
    list.word(demos.len() as u32);
    demos.iter().for_each(|demo| demo.append_to(&mut list));
    list.to_vec()
}

/// The same random bits for the same seed, so that boots and bitstreams repeat.
fn random(seed: &str, bits: u32) -> BigUint {
    let blocks =
        (0..bits.div_ceil(256)).flat_map(|block| Sha256::digest(format!("{seed} {block}")));
    BigUint::from_bytes_be(&blocks.collect::<Vec<u8>>()) % (BigUint::from(1u8) << bits)
}

/// The same with its first and last bits set, so that it can be a modulus of that length.
fn random_odd(seed: &str, bits: u32) -> BigUint {
    (random(seed, bits) | (BigUint::from(1u8) << bits) >> 1u8) | BigUint::from(bits.min(1))
}
