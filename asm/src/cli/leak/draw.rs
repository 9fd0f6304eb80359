//! Draws each trace's inputs. A random value has the given one's size, and takes its cycles.

use super::arguments::Leak;
use super::random::random_number;
use super::rsa_key::{PRIVATE_PARTS, Shape, USUAL_EXPONENT};
use super::task::{Checkpoint, Runs, Task};
use crate::spec::image::SizeRule;
use crate::spec::job::Job;
use crate::support::failure::wrong_call;
use crate::support::suggest;
use anyhow::{Result, bail};
use fastrand::Rng;
use indicatif::HumanCount;
use num_bigint::BigUint;

/// Enough for a program that takes one value in ten.
const ATTEMPTS: u32 = 300;
/// The random values that the model follows to the end before it takes a shortcut.
const SAMPLES: u32 = 32;

/// An input that gets random values.
struct Varied<'a> {
    name: &'a str,
    bits: u64,
    /// Its size is its own length, so every value has its top bit.
    is_full: bool,
}

pub struct Draw<'a> {
    task: &'a Task<'a>,
    secrets: Vec<Varied<'a>>,
    key: Option<Shape>,
    fresh: Vec<Varied<'a>>,
}

impl<'a> Varied<'a> {
    fn named(name: &'a str, args: &Leak, task: &Task) -> Result<Varied<'a>> {
        let mut inputs = task.inputs(&task.given);
        let Some((input, operand)) = inputs.find(|(input, _)| input.name == name) else {
            let names: Vec<&str> = task.inputs(&task.given).map(|(it, _)| &*it.name).collect();
            let (all, guess) = (names.join(", "), suggest::suffix(name, names));
            // What is no name may be a secret, as in `--secret key=0x12`.
            let is_name = name.starts_with(char::is_alphabetic) && !name.contains('=');
            return Err(wrong_call(match is_name && name.len() < 32 {
                true => format!("there is no input `{name}`; the inputs are {all}{guess}"),
                false => format!("--secret and --fresh take only an input's name, one of {all}"),
            }));
        };
        let is_declared = args.values.sizes.iter().any(|(sized, _)| sized == name);
        let is_full = input.size == SizeRule::Own && !input.is_bytes && !is_declared;
        if operand.bits <= is_full.into() {
            let how = if input.is_bytes { "".into() } else { format!(", or --bits {name}=N") };
            return Err(wrong_call(format!(
                "no other value has the size of `{name}`; give a longer one{how}"
            )));
        }
        Ok(Varied { name, bits: operand.bits.into(), is_full })
    }

    fn draw(&self, rng: &mut Rng) -> (&'a str, BigUint) {
        let top = BigUint::from(self.is_full) << (self.bits - 1);
        (self.name, random_number(self.bits, rng) | top)
    }
}

/// The shape of the RSA key among the inputs, if they have one.
fn key_shape(task: &Task) -> Option<Shape> {
    let value = |name| Some(&task.inputs(&task.given).find(|(it, _)| it.name == name)?.1.value);
    let mut entries = task.given.jobs.iter().map(|job| task.callee(job).entry());
    let is_rsa = entries.any(|entry| entry.algorithms.iter().any(|name| name == "RSA"));
    let e = value("e").cloned().unwrap_or(USUAL_EXPONENT.into());
    (is_rsa || value("qinv").is_some()).then_some(Shape::of(value("p")?, value("q")?, e))
}

impl<'a> Draw<'a> {
    pub fn new(args: &'a Leak, task: &'a Task<'a>) -> Result<Draw<'a>> {
        let named = |names: &'a [String]| -> Result<Vec<Varied<'a>>> {
            names.iter().map(|name| Varied::named(name, args, task)).collect()
        };
        let (mut secrets, fresh) = (named(&args.secrets)?, named(&args.fresh)?);
        if let Some(name) = args.fresh.iter().find(|name| args.secrets.contains(name)) {
            return Err(wrong_call(format!("`{name}` cannot be both --secret and --fresh")));
        }
        let is_of_key = |varied: &Varied| PRIVATE_PARTS.contains(&varied.name);
        let key = key_shape(task).filter(|_| secrets.iter().any(is_of_key));
        secrets.retain(|varied| key.is_none() || !is_of_key(varied));
        Ok(Draw { task, secrets, key, fresh })
    }

    /// What is tested, in words.
    pub fn subject(&self) -> String {
        let names = self.secrets.iter().map(|varied| format!("`{}`", varied.name));
        let key = self.key.iter().map(|_| "the RSA key".into());
        key.chain(names).collect::<Vec<_>>().join(" and ")
    }

    /// All that gets random values, in words.
    pub fn varied(&self) -> String {
        let fresh = self.fresh.iter().map(|varied| format!(" and `{}`", varied.name));
        self.subject() + &fresh.collect::<String>()
    }

    /// None if it has found no RSA key.
    fn jobs(&self, is_random: bool, rng: &mut Rng) -> Option<Vec<Job>> {
        let secrets = self.secrets.iter().filter(|_| is_random);
        let mut values: Vec<_> = secrets.chain(&self.fresh).map(|it| it.draw(rng)).collect();
        if let Some(shape) = self.key.as_ref().filter(|_| is_random) {
            values.extend(shape.draw(rng)?);
        }
        let mut jobs = self.task.given.jobs.clone();
        for job in &mut jobs {
            let inputs = &self.task.callee(job).entry().inputs;
            for (input, operand) in inputs.iter().zip(&mut job.inputs) {
                let drawn = values.iter().filter(|(name, _)| *name == input.name);
                drawn.for_each(|(_, value)| operand.value = value.clone());
            }
        }
        Some(jobs)
    }

    /// Where the model may stop following a run that is watched until `cycle`. There is no such place
    /// if the program refuses some values, which it may do later, or if earlier runs need their results.
    pub fn shortcut(&self, cycle: u64, rng: &mut Rng) -> Result<Option<Checkpoint>> {
        let (task, given) = (self.task, &self.task.given.jobs);
        let Some(checkpoint) = task.checkpoint(given, cycle)?.filter(|_| given.len() == 1) else {
            return Ok(None);
        };
        for jobs in (0..SAMPLES).filter_map(|_| self.jobs(true, rng)) {
            let Ok(runs) = task.run(&jobs, &mut ())? else { return Ok(None) };
            self.in_step(runs)?;
        }
        Ok(Some(checkpoint))
    }

    /// One trace's runs, with the given secret or a random one. It draws again if the program refuses.
    pub fn runs(
        &self,
        is_random: bool,
        shortcut: Option<Checkpoint>,
        rng: &mut Rng,
    ) -> Result<Runs> {
        let task = self.task;
        if !is_random && self.fresh.is_empty() {
            return Ok(task.given.clone());
        }
        let mut why = "no other RSA key has primes of these sizes and this `e`".into();
        for jobs in (0..ATTEMPTS).filter_map(|_| self.jobs(is_random, rng)) {
            if let Some(given) = shortcut
                && task.checkpoint(&jobs, given.cycle)? == Some(given)
            {
                return Ok(Runs { jobs, results: Vec::new() });
            }
            match task.run(&jobs, &mut ())? {
                Ok(runs) => return self.in_step(runs),
                Err(refusal) => why = refusal.to_string(),
            }
        }
        bail!(
            "the program refused {ATTEMPTS} random values in a row, so {} cannot be tested: {why}",
            self.subject()
        )
    }

    fn in_step(&self, runs: Runs) -> Result<Runs> {
        let cycles = runs.cycles();
        if cycles != self.task.cycles() {
            let fresh = if self.fresh.is_empty() { "" } else { " or a --fresh input" };
            bail!(
                "the time follows {}{fresh}: the given value takes {} cycles, and a random one {}. \
                 Only a program of constant time has traces that can be compared",
                self.subject(),
                HumanCount(self.task.cycles()),
                HumanCount(cycles)
            );
        }
        Ok(runs)
    }
}
