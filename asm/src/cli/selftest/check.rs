//! One check of one part: images and jobs, which the core must run as the model does.

use crate::cli::connection::Connection;
use crate::client::loading::ImageRefused;
use crate::model::Model;
use crate::spec::image::Image;
use crate::spec::isa::{self, constant};
use crate::spec::job::{Job, Operand, Outcome, Runner};
use anyhow::{Result, ensure};
use num_bigint::BigUint;

/// More than any job takes.
pub const MAX_CYCLES: u64 = 1 << 24;

/// The error by which a program says that it has found a wrong value.
pub const WRONG_VALUE: u32 = constant::FIRST_PROGRAM_ERROR;

pub enum Step {
    Run(Job),
    RunToError(Job),
    /// Starts a sequence, between whose jobs the monitor erases nothing.
    Keep,
    /// Gives this key, and locks the core.
    Lock(Operand),
    /// A locked core must refuse its image.
    LoadAgain,
}

pub fn job(entry: u32, inputs: &[Operand], output_slots: &[u32]) -> Job {
    Job { entry, inputs: inputs.into(), output_slots: output_slots.into(), max_cycles: MAX_CYCLES }
}

pub struct Trial {
    pub image: Image,
    pub steps: Vec<Step>,
}

pub struct Check {
    /// What a failure names.
    pub part: &'static str,
    pub what: String,
    /// Or why there are none.
    pub trials: Result<Vec<Trial>, &'static str>,
    /// Says what an output means that is not the model's.
    pub explain: fn(given: &BigUint, expected: &BigUint) -> String,
}

fn wrong_bits(given: &BigUint, expected: &BigUint) -> String {
    let wrong = given ^ expected;
    let lowest = wrong.trailing_zeros().unwrap_or(0);
    format!("an output has {} wrong bit(s), from bit {lowest} up", wrong.count_ones())
}

fn ending(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Done { timing, .. } => format!("ended after {} cycles", timing.cycles),
        Outcome::Failed { code: WRONG_VALUE } => "found a wrong value".into(),
        Outcome::Failed { code } => match isa::known_error(*code) {
            Some(error) => format!("ended with `{}`", error.name),
            None => format!("ended with error {code}"),
        },
        other => format!("ended as {other:?}"),
    }
}

impl Check {
    /// A trial is None if the core has no room for it.
    pub fn new(
        part: &'static str,
        what: impl Into<String>,
        trials: impl IntoIterator<Item = Option<Trial>>,
    ) -> Check {
        let trials: Option<Vec<Trial>> = trials.into_iter().collect();
        let trials = trials.ok_or("the core is too small for this check");
        Check { part, what: what.into(), trials, explain: wrong_bits }
    }

    fn difference(&self, given: &Outcome, expected: &Outcome) -> String {
        if let (Outcome::Done { outputs, timing }, Outcome::Done { outputs: right, timing: due }) =
            (given, expected)
        {
            if let Some((given, right)) = outputs.iter().zip(right).find(|(a, b)| a != b) {
                return (self.explain)(given, right);
            }
            if timing.cycles == due.cycles {
                return "the counters of products are wrong".into();
            }
        }
        format!("the run {}, but on the model it {}", ending(given), ending(expected))
    }

    /// What the core did wrong, if anything. `cycles` gains those of the runs that end well.
    fn step(
        &self,
        step: &Step,
        image: &Image,
        model: &mut Model,
        core: &mut Connection,
        cycles: &mut u64,
    ) -> Result<Option<String>> {
        match step {
            Step::Run(job) | Step::RunToError(job) => {
                let expected = model.run(job, &mut |_| {})?;
                let mut job = job.clone();
                if let Outcome::Done { timing, .. } = &expected {
                    *cycles += timing.cycles;
                    // A fault may send the program into a loop.
                    job.max_cycles = 2 * timing.cycles;
                }
                ensure!(
                    matches!(expected, Outcome::Done { .. }) == matches!(step, Step::Run(_)),
                    "the self-test itself is wrong: on the model, a run {}",
                    ending(&expected)
                );
                let given = core.device.run(&job, &mut |_| {})?;
                Ok((given != expected).then(|| self.difference(&given, &expected)))
            }
            Step::Keep => {
                model.keep_keys(&[])?;
                core.device.keep_keys(&[])?;
                Ok(None)
            }
            Step::Lock(key) => {
                for runner in [model as &mut dyn Runner, &mut *core.device] {
                    runner.keep_keys(std::slice::from_ref(key))?;
                    runner.lock()?;
                }
                Ok(None)
            }
            Step::LoadAgain => match core.load(image) {
                Ok(()) => Ok(Some("the locked core took an image".into())),
                Err(error) if error.downcast_ref().is_some_and(ImageRefused::is_locked) => Ok(None),
                Err(error) => Err(error),
            },
        }
    }

    /// The first thing that the core does wrong.
    pub fn find_fault(&self, core: &mut Connection, cycles: &mut u64) -> Result<Option<String>> {
        for (trial, Trial { image, steps }) in (1..).zip(self.trials.iter().flatten()) {
            let mut model = Model::new(&core.core, image)?;
            core.load(image)?;
            for (number, step) in (1..).zip(steps) {
                if let Some(fault) = self.step(step, image, &mut model, core, cycles)? {
                    return Ok(Some(format!("{fault} (image {trial}, step {number})")));
                }
            }
        }
        Ok(None)
    }
}
