//! The user's program and case, as the model runs them.

use super::arguments::Leak;
use crate::assembler::Assembly;
use crate::cli::cases::rehearsal::checking_model;
use crate::cli::cases::report::Report;
use crate::cli::cases::{Setting, assignments};
use crate::model::{Model, Observer};
use crate::spec::call::{Callee, Finished};
use crate::spec::core::Core;
use crate::spec::image::{Image, InputDescription};
use crate::spec::isa;
use crate::spec::job::{Job, Operand, Refusal, Runner};
use crate::support::failure::wrong_call;
use anyhow::{Result, bail};

/// The runs of one trace: those of `--after`, and then the one that is watched.
#[derive(Clone, Default)]
pub struct Runs {
    pub jobs: Vec<Job>,
    /// What the model makes of each job that it has followed to its end.
    pub results: Vec<Finished>,
}

/// Where a run stands when it has reached a cycle: its word, when that starts, and whether it has failed.
#[derive(Clone, Copy, PartialEq)]
pub struct Checkpoint {
    pub cycle: u64,
    state: Option<(u32, u64, bool)>,
}

impl Observer for Checkpoint {
    fn fetch(&mut self, pc: u32, now: u64, failed: bool, _: &Model) -> Result<Option<String>> {
        self.state = (now >= self.cycle).then_some((pc, now, failed));
        Ok(self.state.map(|_| "it has gone far enough".into()))
    }
}

pub struct Task<'a> {
    pub core: &'a Core,
    pub image: &'a Image,
    /// With the values that the user gave.
    pub given: Runs,
}

/// A key is given only once, as in `run --sequence`.
pub fn as_sent(job: &Job, earlier: &[Job]) -> Job {
    let is_held = |slot| {
        let mut given = earlier.iter().flat_map(|job| &job.inputs);
        isa::is_key_slot(slot) && given.any(|input| input.slot == slot)
    };
    let mut sent = job.clone();
    sent.inputs.retain(|input| !is_held(input.slot));
    sent
}

impl Runs {
    fn last_result(&self) -> &Finished {
        self.results.last().expect("the model has ended a run")
    }

    pub fn cycles(&self) -> u64 {
        self.last_result().timing.cycles
    }
}

impl<'a> Task<'a> {
    /// Tells the case's mistakes as `run` does.
    pub fn new(args: &Leak, core: &'a Core, assembly: &'a Assembly) -> Result<Task<'a>> {
        let image = &assembly.linked.image;
        let earlier = args.after.iter().map(|name| {
            Callee::find(&image.description, Some(name))
                .map_err(|names| wrong_call(format!("--after takes an entry, one of {names}")))
        });
        let callees: Vec<_> = earlier.chain([args.program.callee(image)]).collect::<Result<_>>()?;
        let entries: Vec<_> = callees.iter().map(|callee| callee.entry().clone()).collect();
        let assignments = assignments::read(&args.values, &entries)?;

        let (mut task, mut jobs) = (Task { core, image, given: Runs::default() }, Vec::new());
        for callee in callees {
            let case = Setting::new(callee, &args.values, &assignments).case("{}", 1);
            jobs.push(case.job.clone()?);
            task.given = task.run(&jobs, &mut ())?.map_err(|refusal| explain(refusal, callee))?;
            let report =
                Report::new(&case, callee.entry(), core, Ok(task.given.last_result().clone()));
            if !report.all_well {
                bail!(report.text().pop().unwrap_or_default());
            }
        }
        task.rehearse(&task.given.jobs, Some(assembly))?;
        Ok(task)
    }

    /// The Verilog draws other masks than the model, so a mask that stays would look like its fault.
    pub fn rehearse(&self, jobs: &[Job], assembly: Option<&Assembly>) -> Result<()> {
        let mut model = checking_model(self.core, self.image, assembly)?;
        model.keep_keys(&[])?;
        for (at, job) in jobs.iter().enumerate() {
            let outcome = model.run(&as_sent(job, &jobs[..at]), &mut |_| ())?;
            self.callee(job).result(job, outcome)?;
        }
        Ok(())
    }

    pub fn cycles(&self) -> u64 {
        self.given.cycles()
    }

    pub fn callee(&self, job: &Job) -> Callee<'a> {
        Callee { description: &self.image.description, number: job.entry as usize }
    }

    /// An input that several of the entries have comes once for each.
    pub fn inputs<'r>(
        &self,
        runs: &'r Runs,
    ) -> impl Iterator<Item = (&'a InputDescription, &'r Operand)> {
        runs.jobs.iter().flat_map(|job| self.callee(job).entry().inputs.iter().zip(&job.inputs))
    }

    /// On a new model. The observer sees the last job.
    pub fn run(&self, jobs: &[Job], observer: &mut impl Observer) -> Result<Result<Runs, Refusal>> {
        let (mut model, mut results) = (Model::new(self.core, self.image)?, Vec::new());
        model.keep_keys(&[])?;
        for (at, job) in jobs.iter().enumerate() {
            let sent = as_sent(job, &jobs[..at]);
            let outcome = match at + 1 == jobs.len() {
                true => model.run_observed(&sent, &mut |_| (), observer)?,
                false => model.run(&sent, &mut |_| ())?,
            };
            match self.callee(job).result(job, outcome) {
                Ok(finished) => results.push(finished),
                Err(refusal) => return Ok(Err(refusal)),
            }
        }
        Ok(Ok(Runs { jobs: jobs.to_vec(), results }))
    }

    /// None if the last job does not get so far.
    pub fn checkpoint(&self, jobs: &[Job], cycle: u64) -> Result<Option<Checkpoint>> {
        let mut checkpoint = Checkpoint { cycle, state: None };
        self.run(jobs, &mut checkpoint).map(|_| checkpoint.state.map(|_| checkpoint))
    }
}

fn explain(refusal: Refusal, callee: Callee) -> anyhow::Error {
    let needs_key = callee.entry().keys.iter().any(|key| key.reads);
    match needs_key && refusal.code == "missing-input" {
        true => wrong_call(format!("{}; name its entry with --after", refusal.message)),
        false => refusal.into(),
    }
}
