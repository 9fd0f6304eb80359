//! `--sequence`: cases that each name their entry, and find the keys that earlier ones have left.

use super::object::Object;
use super::{Case, Setting, id_of, json_text, object_on};
use crate::spec::call::Callee;
use crate::spec::image::{InputDescription, SizeRule};
use crate::spec::job::{Job, Operand, Refusal, refusal};
use crate::spec::{isa, sizes};
use crate::support::failure::wrong_call;
use anyhow::Result;

pub struct Sequence<'a> {
    /// Its `callee` serves only to find the others.
    setting: Setting<'a>,
    /// The entry of a case that names none.
    usual_entry: Option<&'a str>,
    /// The host's copy of the keys that it has given, whose sizes other inputs may follow.
    pub held: Vec<Operand>,
}

/// The inputs of one entry that the command line gives, with their sizes.
fn typed_inputs(setting: &Setting) -> Result<Vec<Operand>> {
    let (mut inputs, mut values, mut declared) =
        (Vec::new(), Vec::new(), setting.declared_sizes.to_vec());
    for input in &setting.callee.entry().inputs {
        if let Some((value, bits)) = setting.number(input, &Object::default())? {
            declared.splice(0..0, bits.map(|bits| (input.name.clone(), bits)));
            inputs.push(input.clone());
            values.push(value);
        }
    }
    for InputDescription { name, slot, size, .. } in &inputs {
        if let SizeRule::Like(other) = size
            && isa::is_key_slot(*slot)
            && inputs.iter().all(|input| input.name != *other)
            && declared.iter().all(|(known, _)| known != name)
        {
            return Err(wrong_call(format!(
                "the key `{name}` takes the size of `{other}`, which is not given with it; add --bits {name}=N"
            )));
        }
    }
    let operands = sizes::operands(&inputs, values, &declared)?;
    let keys = inputs.into_iter().zip(operands).filter(|(input, _)| isa::is_key_slot(input.slot));
    let (inputs, keys): (Vec<_>, Vec<_>) = keys.unzip();
    match sizes::explain_too_long(&inputs, &keys) {
        Some(message) => Err(refusal("too-long", message).into()),
        None => Ok(keys),
    }
}

impl<'a> Sequence<'a> {
    /// It holds the keys that the command line gives to any entry.
    pub fn new(setting: Setting<'a>, usual_entry: Option<&'a str>) -> Result<Sequence<'a>> {
        let mut held: Vec<Operand> = Vec::new();
        for number in 0..setting.callee.description.entries.len() {
            let callee = Callee { number, ..setting.callee };
            for key in typed_inputs(&Setting { callee, ..setting })? {
                // Entries that share a key may have different rules for its size.
                match held.iter_mut().find(|known| known.slot == key.slot) {
                    Some(known) => known.bits = known.bits.max(key.bits),
                    None => held.push(key),
                }
            }
        }
        Ok(Sequence { setting, usual_entry, held })
    }

    fn callee(&self, object: &mut Object) -> Result<Callee<'a>, Refusal> {
        let named = super::at_most_one("entry", object.remove("entry").into_iter())?;
        let named = named.as_deref().map(json_text);
        Callee::find(self.setting.callee.description, named.as_deref().or(self.usual_entry))
            .map_err(|names| {
                refusal("no-such-entry", format!("a case's `entry` is one of {names}"))
            })
    }

    /// The case on one line, and its entry. One that is refused for want of an entry gets any.
    pub fn case(&self, line: &str, line_number: usize) -> (Callee<'a>, Case) {
        let mut object = match object_on(line, line_number) {
            Ok(object) => object,
            Err(refusal) => return (self.setting.callee, Case::refused(None, refusal)),
        };
        match self.callee(&mut object) {
            Ok(callee) => {
                (callee, Setting { callee, held: &self.held, ..self.setting }.case_of(&object))
            }
            Err(refusal) => (self.setting.callee, Case::refused(id_of(&object), refusal)),
        }
    }

    /// Notes the keys that an unlocked core has taken from a job: those before any input that is too long.
    pub fn note_given(&mut self, callee: Callee, job: &Job) {
        let inputs = job.inputs.iter().zip(&callee.entry().inputs);
        for (operand, _) in inputs.take_while(|(operand, input)| operand.bits <= input.bits) {
            if isa::is_key_slot(operand.slot) {
                self.held.retain(|key| key.slot != operand.slot);
                self.held.push(operand.clone());
            }
        }
    }
}
