//! The checks of `limber run`, for the commands that go on to use a case in another way.

use crate::assembler::Assembly;
use crate::inspect::{Inspector, Views};
use crate::model::{AlsoStuck, Model};
use crate::spec::core::Core;
use crate::spec::image::Image;
use crate::spec::job::Runner;
use anyhow::Result;
use std::io::sink;

/// A model that checks a source's `.assert` lines, and that masks cancel. It prints nothing.
pub fn checking_model<'a>(
    core: &'a Core,
    image: &Image,
    assembly: Option<&'a Assembly>,
) -> Result<Box<dyn Runner + 'a>> {
    let model: Box<dyn Runner> = match assembly.and_then(|it| Some((it, it.program.as_ref()?))) {
        Some((assembly, program)) => {
            Box::new(Inspector::new(core, assembly, program, Views::default(), Box::new(sink()))?)
        }
        None => Box::new(Model::new(core, image)?),
    };
    Ok(if image.draws_masks() { Box::new(AlsoStuck::new(model, core, image)?) } else { model })
}
