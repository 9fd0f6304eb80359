//! An entry as its caller sees it: numbers by name go in, and numbers by name come out.

use crate::spec::image::{Description, EntryDescription, OutputDescription, SizeRule};
use crate::spec::job::{
    ASSERTION_FAILED, FOLLOWS_MASKS, Job, Outcome, Refusal, SECRET_LEAK, Timing, refusal,
};
use crate::spec::{bytes, isa, sizes};
use num_bigint::BigUint;

#[derive(Clone, Debug)]
pub struct Finished {
    pub outputs: Vec<(String, BigUint)>,
    /// The outputs that are strings of bytes, again.
    pub strings: Vec<(String, Vec<u8>)>,
    pub timing: Timing,
}

#[derive(Clone, Copy)]
pub struct Callee<'a> {
    pub description: &'a Description,
    pub number: usize,
}

impl<'a> Callee<'a> {
    /// With no name, the only entry. An error lists the entries' names.
    pub fn find(description: &'a Description, name: Option<&str>) -> Result<Callee<'a>, String> {
        let names: Vec<&str> = description.entries.iter().map(|entry| &*entry.name).collect();
        let number = match name {
            Some(wanted) => names.iter().position(|name| *name == wanted),
            None => (names.len() == 1).then_some(0),
        };
        number.map(|number| Callee { description, number }).ok_or_else(|| names.join(", "))
    }

    pub fn entry(self) -> &'a EntryDescription {
        &self.description.entries[self.number]
    }

    /// `values` are in the order of the entry's inputs.
    pub fn job(
        self,
        values: Vec<BigUint>,
        declared_sizes: &[(String, u32)],
        max_cycles: u64,
    ) -> Result<Job, Refusal> {
        Ok(Job {
            entry: self.number as u32,
            inputs: sizes::operands(&self.entry().inputs, values, declared_sizes)?,
            output_slots: self.entry().outputs.iter().map(|output| output.slot).collect(),
            max_cycles,
        })
    }

    fn string(
        self,
        output: &OutputDescription,
        value: &BigUint,
        job: &Job,
    ) -> Option<(String, Vec<u8>)> {
        let input = |name: &String| {
            job.inputs.get(self.entry().inputs.iter().position(|input| input.name == *name)?)
        };
        let bits = match output.string_size.as_ref()? {
            SizeRule::Own => 0,
            SizeRule::Bits(bits) => *bits,
            SizeRule::Like(name) => input(name).map_or(0, |input| input.bits),
            SizeRule::Counted(name) => {
                8 * input(name)
                    .and_then(|input| u16::try_from(&input.value).ok())
                    .map_or(0, u32::from)
            }
        };
        Some((
            output.name.clone(),
            bytes::of_number(
                value,
                bits.div_ceil(8) as usize,
                output.little_endian_bytes.is_some(),
            ),
        ))
    }

    /// A job has every input, so what it lacks is a written key.
    fn explain_missing_key(self) -> Option<String> {
        let keys = self.entry().keys.iter().filter(|key| key.reads);
        let names: Vec<String> = keys.map(|key| format!("`{}`", key.name)).collect();
        (!names.is_empty()).then(|| {
            format!(
                "the key {} is missing: an earlier run of the sequence must keep it",
                names.join(" or ")
            )
        })
    }

    pub fn result(self, job: &Job, outcome: Outcome) -> Result<Finished, Refusal> {
        match outcome {
            Outcome::Done { outputs, timing } => {
                let names = self.entry().outputs.iter().map(|output| output.name.clone());
                let strings = self
                    .entry()
                    .outputs
                    .iter()
                    .zip(&outputs)
                    .filter_map(|(output, value)| self.string(output, value, job))
                    .collect();
                Ok(Finished { outputs: names.zip(outputs).collect(), strings, timing })
            }
            Outcome::Refuted { message } => Err(refusal(ASSERTION_FAILED, message)),
            Outcome::Leaked { decision, address, line } => {
                let line = line.unwrap_or_else(|| format!("program word {address}"));
                Err(refusal(SECRET_LEAK, format!("{line}: a secret decides {decision}")))
            }
            Outcome::FollowsMasks { what, masks, code } => {
                let cause = match code {
                    Some(code) => format!("some masks give `{}`", self.description.error(code).0),
                    None => "a mask does not cancel".into(),
                };
                let change = format!("it changes with --masks {masks}");
                Err(refusal(
                    FOLLOWS_MASKS,
                    format!("{what} depends on a mask: {change}, as {cause}"),
                ))
            }
            Outcome::Failed { code: number } => {
                let (code, message) = self.description.error(number);
                let named = match number {
                    isa::error::TOO_LONG => {
                        sizes::explain_too_long(&self.entry().inputs, &job.inputs)
                    }
                    isa::error::MISSING_INPUT => self.explain_missing_key(),
                    _ => None,
                };
                Err(refusal(&code, named.unwrap_or(message)))
            }
        }
    }
}
