//! What a ROM core shows: one run of its own program, which has to end as it does on the model.

use super::{Demo, random_odd};
use crate::cli::arguments::Values;
use crate::cli::cases::Setting;
use crate::cli::cases::assignments::{self, Assigned, Assignments};
use crate::spec::blueprint::Rom;
use crate::spec::call::Callee;
use crate::spec::image::{InputDescription, SizeRule};
use crate::spec::isa::error;
use crate::spec::job::{Job, Outcome, Runner, USUAL_MAX_CYCLES};
use crate::support::failure::wrong_call;
use crate::support::say::say;
use anyhow::{Result, bail};
use std::slice;

/// Inputs that are made up get shorter until a run takes no more than this.
const BRIEF_CYCLES: u64 = 10_000_000;
const LEAST_BITS: u32 = 32;

/// A program may refuse what is made up, such as an input that is not below its modulus.
const ATTEMPTS: u32 = 8;

fn made_up(input: &InputDescription, most_bits: u32, attempt: u32) -> String {
    let usual = if let SizeRule::Bits(bits) = input.size { bits } else { most_bits };
    let bits = input.bits.min(usual);
    let seed = format!("{} {attempt}", input.name);
    match input.is_bytes {
        true if bits < 8 => String::new(),
        true => hex::encode(random_odd(&seed, bits / 8 * 8).to_bytes_be()),
        false => format!("{:#x}", random_odd(&seed, bits)),
    }
}

/// The user's NAME=VALUE, each with any file read.
fn read(callee: Callee, typed: &[String]) -> Result<Vec<(String, Assigned)>> {
    let values = Values { typed: typed.into(), keys: Vec::new(), sizes: Vec::new(), max_cycles: 0 };
    let entry = callee.entry();
    let input = |(name, assigned): (String, Assigned)| match entry
        .inputs
        .iter()
        .any(|it| it.name == name)
    {
        true => Ok((name, assigned)),
        false => Err(wrong_call(format!("`{name}` is an output, which the model works out"))),
    };
    assignments::read(&values, slice::from_ref(entry))?.into_iter().map(input).collect()
}

/// The user's values, and for the other inputs the made-up ones of one attempt.
fn job(callee: Callee, given: &Assignments, bits: u32, attempt: u32) -> Result<Job> {
    let inputs = &callee.entry().inputs;
    let lacking = inputs.iter().filter(|input| given.iter().all(|(name, _)| *name != input.name));
    let made_up: Vec<_> = lacking.map(|it| (it.name.clone(), made_up(it, bits, attempt))).collect();
    let max_cycles = if made_up.is_empty() { USUAL_MAX_CYCLES } else { BRIEF_CYCLES };
    let made_up = made_up.into_iter().map(|(name, text)| (name, Assigned::Typed(text)));
    let values: Vec<_> = given.iter().cloned().chain(made_up).collect();
    let setting =
        Setting { callee, assignments: &values, declared_sizes: &[], max_cycles, held: &[] };
    Ok(setting.case("{}", 1).job?)
}

/// The first job that ends well, or else the last that was tried.
fn choose_job(
    model: &mut dyn Runner,
    callee: Callee,
    given: &Assignments,
    mut bits: u32,
) -> Result<(Job, Outcome)> {
    let mut attempt = 0;
    loop {
        let job = job(callee, given, bits, attempt)?;
        let outcome = model.run(&job, &mut |_| {})?;
        let has_choice = job.inputs.len() > given.len();
        match outcome {
            Outcome::Failed { code: error::CYCLE_LIMIT } if has_choice && bits > LEAST_BITS => {
                bits /= 2
            }
            Outcome::Failed { code: error::CYCLE_LIMIT } => return Ok((job, outcome)),
            Outcome::Failed { .. } | Outcome::Refuted { .. }
                if has_choice && attempt + 1 < ATTEMPTS =>
            {
                attempt += 1
            }
            _ => return Ok((job, outcome)),
        }
    }
}

/// Inputs that are not `typed` are made up, with at most `bits` bits. There is none if that would take too long.
pub fn from_rom(
    model: &mut dyn Runner,
    rom: &Rom,
    callee: Callee,
    typed: &[String],
    bits: u32,
) -> Result<Option<Demo>> {
    let given = &read(callee, typed)?;
    let (job, outcome) = choose_job(model, callee, given, bits)?;
    let is_made_up = job.inputs.len() > given.len();
    let advice = if is_made_up { "; give its inputs as NAME=VALUE" } else { "" };
    // An error of the core can be shown, unless the user has chosen the inputs that cause it.
    let shown_error = match outcome {
        Outcome::Failed { code } if is_made_up || given.is_empty() => Some(code),
        _ => None,
    };
    let expected = match (callee.result(&job, outcome), shown_error) {
        (Ok(finished), _) => Ok(finished.outputs.into_iter().map(|(_, value)| value).collect()),
        (Err(refusal), None) => bail!("the demonstration would fail: {refusal}{advice}"),
        (Err(_), Some(error::CYCLE_LIMIT)) => {
            say(format!(
                "warning: the demonstration is left out, as it would take too long{advice}"
            ));
            return Ok(None);
        }
        (Err(refusal), Some(code)) => {
            say(format!("warning: the demonstration will end in an error, as {refusal}{advice}"));
            Err(code)
        }
    };
    let mut demo = Demo::new(format!("{}, from ROM", rom.name), callee, job, expected);
    for (input, name) in callee.entry().inputs.iter().zip(&mut demo.input_names) {
        name.take_if(|name| input.secret && given.iter().any(|(given, _)| given == name));
    }
    Ok(Some(demo))
}
