//! The user's program and case, which each core is tried on.

use super::arguments::Explore;
use super::held::Held;
use crate::cli::cases::assignments::{self, Assigned};
use crate::cli::cases::rehearsal::checking_model;
use crate::cli::cases::report::Report;
use crate::cli::cases::{Case, Setting};
use crate::model::Model;
use crate::spec::call::Finished;
use crate::spec::core::Core;
use crate::spec::image::Image;
use crate::spec::isa::{Field, features_field};
use crate::spec::job::{Refusal, Runner};
use crate::spec::units;
use crate::support::failure::wrong_call;
use anyhow::{Result, bail};
use num_bigint::BigUint;
use std::path::PathBuf;

/// The values of `max_bits` to choose from.
const USUAL_SIZES: [u32; 9] = [256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096];

pub struct Task<'a> {
    args: &'a Explore,
    assignments: Vec<(String, Assigned)>,
    /// Each core has to give these.
    outputs: Vec<(String, BigUint)>,
    /// The usual keys, but with the `max_bits` and the optional units that the program needs.
    pub base: Core,
    /// What the command reads, and no output may replace.
    pub files: Vec<PathBuf>,
}

/// A run that gave the right outputs.
pub struct Trial {
    pub cycles: u64,
    pub image: Image,
}

/// With memories so large that no program has to save any.
pub fn roomy(core: &Core) -> Core {
    Core { memory_digits: 16384, modulus_digits: 16384, program_words: 32768, ..core.clone() }
}

/// The usual core, with each part that the image cannot do without. A part's key has its feature's name.
fn with_needed_parts(image: &Image) -> Core {
    let needed = features_field::ALL.iter().filter(|part| part.get(image.needs.features) == 1);
    let with = |core: Core, part: &Field| core.with(&format!("{}=true", part.name)).expect("a key");
    Core { sum_unit: false, ..needed.fold(Core::default(), with) }
}

impl<'a> Task<'a> {
    /// Runs the case once on a core that has everything, so that its mistakes are told as `run` tells them.
    pub fn new(args: &'a Explore, held: &Held) -> Result<Task<'a>> {
        let complete = roomy(&Core::load("swift", &units::every_key())?);
        let reference = held.apply(&complete).unwrap_or(complete);
        let assembly = args.program.assemble_and_warn(&reference)?;
        if assembly.program.is_none() {
            return Err(wrong_call("machine code is for one core; give the program's source"));
        }
        let files = args.program.files(Some(&assembly)).chain(args.values.files());
        let files = files.map(PathBuf::from).collect();
        let image = &assembly.linked.image;
        let entry = args.program.callee(image)?.entry();
        let assignments = assignments::read(&args.values, std::slice::from_ref(entry))?;
        let base = with_needed_parts(image);
        let mut task = Task { args, assignments, outputs: Vec::new(), base, files };

        let mut model = checking_model(&reference, image, Some(&assembly))?;
        let (case, result) = task.run(&mut *model, image)?;
        task.outputs = result.as_ref().map_or(Vec::new(), |finished| finished.outputs.clone());
        let report = Report::new(&case, entry, &reference, result);
        if !report.all_well {
            bail!(report.text().join("\n").trim_start_matches("error: ").to_string());
        }
        let sizes = case.job.iter().flat_map(|job| entry.inputs.iter().zip(&job.inputs));
        let longest = sizes.filter(|(input, _)| !input.is_bytes).map(|(_, given)| given.bits).max();
        let suffices = |&max_bits: &u32| {
            max_bits >= longest.unwrap_or(0)
                && task.trial(&Core { max_bits, ..reference.clone() }).is_some()
        };
        task.base.max_bits = USUAL_SIZES.into_iter().find(suffices).unwrap_or(reference.max_bits);
        Ok(task)
    }

    fn run(
        &self,
        model: &mut dyn Runner,
        image: &Image,
    ) -> Result<(Case, Result<Finished, Refusal>)> {
        let callee = self.args.program.callee(image)?;
        let case = Setting::new(callee, &self.args.values, &self.assignments).case("{}", 1);
        let result = match &case.job {
            Ok(job) => callee.result(job, model.run(job, &mut |_| ())?),
            Err(refusal) => Err(refusal.clone()),
        };
        Ok((case, result))
    }

    pub fn assemble(&self, core: &Core) -> Result<Image> {
        Ok(self.args.program.assemble_source(core)?.linked.image)
    }

    /// None if the program does not fit the core, or does not give the same outputs there.
    pub fn trial(&self, core: &Core) -> Option<Trial> {
        let image = self.assemble(core).ok()?;
        let finished = self.run(&mut Model::new(core, &image).ok()?, &image).ok()?.1.ok()?;
        (finished.outputs == self.outputs)
            .then_some(Trial { cycles: finished.timing.cycles, image })
    }
}
