//! The assembler's parts, on sources that are small enough to check by eye.

mod analyses;
mod audit;
mod growth;
mod linker;
mod optimiser;
mod parser;

use super::passes::assemble_file;
use super::syntax::rejection::Rejection;
use super::syntax::sources::{Origin, Sources};
use super::{Assembly, Options};
use crate::spec::core::Core;
use crate::spec::isa;
use crate::spec::row::routine_at;
use anyhow::Result;

/// A modulus with three residues, all set. A test's own lines count from 1 after it.
const RESIDUES: &str = ".input a, n
.input secret k
.small s
.modulus m
.residue x, y, z, mod=m
setmod m, n
enter x, a
enter y, a
enter z, a
";

fn assemble_with(mut sources: Sources, core: &Core, body: &str) -> Result<Assembly> {
    let file = sources.add_text(Origin::Disk("test".into()), None, format!("{RESIDUES}{body}"))?;
    assemble_file(sources, file, core, &Options::default())
}

fn assemble(body: &str) -> Assembly {
    assemble_with(Sources::new(), &Core::default(), body).unwrap_or_else(|error| panic!("{error}"))
}

/// Each error's line in `body`, and its message.
fn errors(body: &str) -> Vec<(usize, String)> {
    let Err(error) = assemble_with(Sources::new(), &Core::default(), body) else {
        return Vec::new();
    };
    let rejection: Rejection = error.downcast().unwrap();
    let before = RESIDUES.lines().count();
    rejection
        .problems()
        .iter()
        .map(|problem| (problem.line.saturating_sub(before), problem.message.clone()))
        .collect()
}

fn error_lines(body: &str) -> Vec<usize> {
    errors(body).into_iter().map(|(line, _)| line).collect()
}

/// The name and rows of each routine that the program runs, but for those of set-up.
fn routines_run(assembly: &Assembly) -> Vec<(&str, &[u64])> {
    let linked = &assembly.linked;
    let of_steps =
        linked.image.program.iter().zip(&linked.steps).filter(|(_, step)| step.is_some());
    let starts = of_steps.filter_map(|(&word, _)| isa::routine_of(word));
    starts
        .map(|start| {
            let (_, name) = linked.routines.iter().find(|(at, _)| *at == start).unwrap();
            (name.as_str(), routine_at(&linked.image.control, start).unwrap())
        })
        .collect()
}

fn routine_names(assembly: &Assembly) -> Vec<&str> {
    routines_run(assembly).into_iter().map(|(name, _)| name).collect()
}
