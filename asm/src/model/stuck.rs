//! Finds a program whose results follow its masks. The assembler cannot tell whether a mask cancels.

use super::{Masks, Model};
use crate::spec::core::Core;
use crate::spec::image::Image;
use crate::spec::job::{Job, Operand, Outcome, Runner};
use anyhow::Result;

/// Repeats each job of a runner on two models whose generators are stuck, and compares the outcomes.
pub struct AlsoStuck<'a> {
    runner: Box<dyn Runner + 'a>,
    stuck: [(&'static str, Model); 2],
}

impl<'a> AlsoStuck<'a> {
    pub fn new(runner: Box<dyn Runner + 'a>, core: &Core, image: &Image) -> Result<Self> {
        let model = |masks| -> Result<Model> {
            let mut model = Model::new(core, image)?;
            model.set_masks(masks);
            Ok(model)
        };
        let stuck = [("zeros", model(Masks::Zeros)?), ("ones", model(Masks::Ones)?)];
        Ok(AlsoStuck { runner, stuck })
    }
}

fn difference(usual: &Outcome, stuck: &Outcome) -> Option<&'static str> {
    match (usual, stuck) {
        (Outcome::Refuted { .. } | Outcome::Leaked { .. }, _) => None,
        _ if usual == stuck => None,
        (Outcome::Done { outputs, .. }, Outcome::Done { outputs: others, .. }) => {
            Some(if outputs == others { "the count of cycles" } else { "an output" })
        }
        _ => Some("the run's error"),
    }
}

fn error_code(outcome: &Outcome) -> Option<u32> {
    match outcome {
        Outcome::Failed { code } => Some(*code),
        _ => None,
    }
}

impl Runner for AlsoStuck<'_> {
    fn run(&mut self, job: &Job, progress: &mut dyn FnMut(u64)) -> Result<Outcome> {
        let usual = self.runner.run(job, progress)?;
        let mut found = None;
        for (masks, model) in &mut self.stuck {
            let stuck = model.run(job, progress)?;
            let (what, code) =
                (difference(&usual, &stuck), error_code(&usual).or(error_code(&stuck)));
            found = found.or(what.map(|what| Outcome::FollowsMasks { what, masks, code }));
        }
        Ok(found.unwrap_or(usual))
    }

    fn keep_keys(&mut self, keys: &[Operand]) -> Result<()> {
        self.runner.keep_keys(keys)?;
        self.stuck.iter_mut().try_for_each(|(_, model)| model.keep_keys(keys))
    }

    fn lock(&mut self) -> Result<()> {
        self.runner.lock()?;
        self.stuck.iter_mut().try_for_each(|(_, model)| model.lock())
    }

    fn blame(&self) -> Option<String> {
        self.runner.blame()
    }

    fn take_warnings(&mut self) -> Vec<String> {
        self.runner.take_warnings()
    }

    fn finish(&mut self) -> Result<()> {
        self.runner.finish()
    }
}
