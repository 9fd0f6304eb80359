//! Cases: from what the user typed or stored to a job for a runner, and from its outcome to a report.

pub mod assignments;
mod form;
mod key;
mod object;
pub mod rehearsal;
pub mod report;
pub mod sequence;

pub use key::ml_kem;

use crate::cli::arguments::Values;
use crate::spec::bytes;
use crate::spec::call::Callee;
use crate::spec::image::InputDescription;
use crate::spec::job::{Job, Operand, Refusal, refusal};

use crate::support::suggest;
use assignments::{Assigned, Assignments};
use form::Form;
use num_bigint::BigUint;
use object::Object;
use serde_json::value::RawValue;

#[derive(Clone, PartialEq)]
pub enum Given {
    Number(BigUint),
    Bytes(Vec<u8>),
}

pub struct Case {
    /// As it stands in the file.
    pub id: Option<Box<RawValue>>,
    /// For each output that the case names, its value; `None` expects an error.
    pub expected: Vec<(String, Option<Given>)>,
    /// With every input of the entry.
    pub job: Result<Job, Refusal>,
    /// The slots of those that the core holds already.
    pub held_slots: Vec<u32>,
}

impl Case {
    fn refused(id: Option<Box<RawValue>>, refusal: Refusal) -> Case {
        let (expected, held_slots) = (Vec::new(), Vec::new());
        Case { id, expected, job: Err(refusal), held_slots }
    }

    /// The job, less the inputs that the core holds already.
    pub fn sent(&self, job: &Job) -> Job {
        let mut job = job.clone();
        job.inputs.retain(|input| !self.held_slots.contains(&input.slot));
        job
    }
}

/// What the cases of one entry share.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub callee: Callee<'a>,
    pub assignments: &'a Assignments,
    pub declared_sizes: &'a [(String, u32)],
    pub max_cycles: u64,
    /// The keys that the core holds, which only a case's own values replace.
    pub held: &'a [Operand],
}

impl<'a> Setting<'a> {
    /// For a core that holds no keys.
    pub fn new(callee: Callee<'a>, values: &'a Values, assignments: &'a Assignments) -> Self {
        let Values { sizes, max_cycles, .. } = values;
        Setting { callee, assignments, declared_sizes: sizes, max_cycles: *max_cycles, held: &[] }
    }
}

fn object_on(line: &str, line_number: usize) -> Result<Object, Refusal> {
    Object::on(line).map_err(|fault| refusal("bad-case", format!("line {line_number} {fault}")))
}

fn id_of(object: &Object) -> Option<Box<RawValue>> {
    object.named("id").next().map(ToOwned::to_owned)
}

/// A JSON number is read from its text, so that no digit is lost to a double.
fn json_text(value: &RawValue) -> String {
    match value.get() {
        "true" => "1".into(),
        "false" => "0".into(),
        json => serde_json::from_str(json).unwrap_or_else(|_| json.into()),
    }
}

fn at_most_one<T>(name: &str, mut values: impl Iterator<Item = T>) -> Result<Option<T>, Refusal> {
    let first = values.next();
    values
        .next()
        .map_or(Ok(first), |_| Err(refusal("repeated-input", format!("`{name}` is given twice"))))
}

impl Setting<'_> {
    fn form(&self, name: &str) -> Form {
        let entry = self.callee.entry();
        let of_input = entry
            .inputs
            .iter()
            .find(|input| input.name == name)
            .map(|input| (input.is_bytes, input.little_endian.then(|| input.bits.div_ceil(8))));
        let of_output = entry.outputs.iter().find(|output| output.name == name);
        let of_output = of_output.map(|it| (it.string_size.is_some(), it.little_endian_bytes));
        match of_input.or(of_output) {
            Some((true, _)) => Form::Bytes,
            Some((_, Some(bytes))) => Form::LittleEndian { bytes: bytes as usize },
            _ => Form::Number,
        }
    }

    fn value(&self, name: &str, object: &Object) -> Result<Option<Option<Given>>, Refusal> {
        let assigned = at_most_one(name, self.assignments.iter().filter(|(key, _)| key == name))?;
        let form = self.form(name);
        let given = match (at_most_one(name, object.named(name))?, assigned) {
            (Some(stored), _) if stored.get() == "null" => return Ok(Some(None)),
            (Some(stored), _) => form.of_json(stored),
            (None, Some((_, Assigned::Typed(text)))) => form.of_text(text),
            (None, Some((_, Assigned::TextFile(text)))) => form.of_text_file(name, text),
            (None, Some((_, Assigned::RawFile(bytes)))) => form.of_raw(bytes),
            (None, Some((_, Assigned::FromKey(part)))) => Ok(form.of_key(part)),
            (None, None) => return Ok(None),
        };
        given
            .map(|given| Some(Some(given)))
            .map_err(|fault| refusal("bad-value", format!("`{name}` {fault}")))
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        let entry = self.callee.entry();
        let inputs = entry.inputs.iter().map(|input| input.name.as_str());
        inputs.chain(entry.outputs.iter().map(|output| output.name.as_str()))
    }

    /// Asks about a key of the case that looks like one of these names.
    fn misspelling(&self, absent: &[&str], object: &Object) -> Option<String> {
        let known: Vec<&str> = self.names().collect();
        let strays = || object.keys().filter(|key| !known.contains(key) && *key != "id");
        let (name, key) =
            absent.iter().find_map(|name| Some((name, suggest::closest(name, strays())?)))?;
        Some(format!("is the name `{key}` meant to be `{name}`?"))
    }

    /// With a key file the run is an exchange, whose secret a peer must not be able to force to 0.
    fn refuse_low_order(&self, input: &InputDescription, u: &BigUint) -> Result<(), Refusal> {
        let is_low = |(_, assigned): &(String, Assigned)| matches!(assigned, Assigned::FromKey(part) if key::has_low_order(part.algorithm, u));
        if input.name == "u" && self.assignments.iter().any(is_low) {
            return Err(refusal(
                "low-order-point",
                "the peer's key has a low order, so the secret would be 0",
            ));
        }
        Ok(())
    }

    fn explain_missing(&self, missing: &[&str], object: &Object) -> String {
        let guess =
            self.misspelling(missing, object).map_or(String::new(), |guess| format!("; {guess}"));
        match missing {
            [name] => format!("the input `{name}` is missing{guess}"),
            names => format!("the inputs `{}` are missing{guess}", names.join("`, `")),
        }
    }

    fn held_for(&self, input: &InputDescription, object: &Object) -> Option<&Operand> {
        let key = self.held.iter().find(|key| key.slot == input.slot);
        key.filter(|_| object.named(&input.name).next().is_none())
    }

    /// An input's number, and its size where the value itself tells that.
    fn number(
        &self,
        input: &InputDescription,
        object: &Object,
    ) -> Result<Option<(BigUint, Option<u32>)>, Refusal> {
        if let Some(key) = self.held_for(input, object) {
            return Ok(Some((key.value.clone(), Some(key.bits))));
        }
        Ok(match self.value(&input.name, object)? {
            Some(Some(Given::Number(number))) => Some((number, None)),
            Some(Some(Given::Bytes(string))) => Some((
                bytes::to_number(&string, input.little_endian),
                Some(8 * string.len() as u32),
            )),
            Some(None) => return Err(refusal("bad-value", format!("`{}` is null", input.name))),
            None => None,
        })
    }

    /// A byte string's length is its size, so `--bits` cannot give it another.
    fn refuse_other_size(&self, input: &InputDescription, own: Option<u32>) -> Result<(), Refusal> {
        let declared = self.declared_sizes.iter().find(|(name, _)| *name == input.name);
        match (declared, own) {
            (Some((name, bits)), Some(own)) if input.is_bytes && *bits != own => Err(refusal(
                "bad-value",
                format!(
                    "`{name}` is a string of {own} bits, not {bits}; drop `--bits {name}={bits}`"
                ),
            )),
            _ => Ok(()),
        }
    }

    fn job(&self, object: &Object) -> Result<Job, Refusal> {
        let (mut values, mut missing, mut sizes) =
            (Vec::new(), Vec::new(), self.declared_sizes.to_vec());
        for input in &self.callee.entry().inputs {
            let name = input.name.as_str();
            match self.number(input, object)? {
                Some((number, bits)) => {
                    self.refuse_low_order(input, &number)?;
                    self.refuse_other_size(input, bits)?;
                    values.push(number);
                    sizes.splice(0..0, bits.map(|bits| (name.into(), bits)));
                }
                None => missing.push(name),
            }
        }
        if !missing.is_empty() {
            return Err(refusal("missing-input", self.explain_missing(&missing, object)));
        }
        self.callee.job(values, &sizes, self.max_cycles)
    }

    /// The case on one line of a JSON Lines file.
    pub fn case(&self, line: &str, line_number: usize) -> Case {
        match object_on(line, line_number) {
            Ok(object) => self.case_of(&object),
            Err(refusal) => Case::refused(None, refusal),
        }
    }

    fn case_of(&self, object: &Object) -> Case {
        let inputs = self.callee.entry().inputs.iter();
        let absent: Vec<&str> =
            self.names().filter(|name| object.named(name).next().is_none()).collect();
        let job = self.job(object);
        // Such a case fails even if it expects an error, as it has not tried what it was meant to.
        if let Some(guess) = self.misspelling(&absent, object) {
            let missing = job.err().filter(|refusal| refusal.code == "missing-input");
            return Case::refused(
                id_of(object),
                missing.unwrap_or(refusal("misspelt-name", guess)),
            );
        }
        let mut case = Case {
            id: id_of(object),
            expected: Vec::new(),
            job,
            held_slots: inputs
                .filter_map(|input| Some(self.held_for(input, object)?.slot))
                .collect(),
        };
        for output in &self.callee.entry().outputs {
            match self.value(&output.name, object) {
                Ok(expected) => {
                    case.expected.extend(expected.map(|value| (output.name.clone(), value)))
                }
                Err(refusal) => return Case { expected: Vec::new(), job: Err(refusal), ..case },
            }
        }
        case
    }
}
