//! `.include`, and which files include which.

use super::Expander;
use super::environment::Environment;
use super::library::environment_of;
use crate::assembler::syntax::diagnostic::{Diagnostic, Result, Span};
use crate::assembler::syntax::sources::Origin;
use std::collections::{HashMap, HashSet};

/// A file that is read several times counts as its first reading.
#[derive(Default)]
pub struct Includes {
    first_by_origin: HashMap<Origin, usize>,
    first_readings: HashMap<usize, usize>,
    included_by: HashMap<usize, HashSet<usize>>,
    /// The files that hold code, and not only declarations.
    with_code: Vec<Origin>,
}

impl Includes {
    fn first_reading(&self, file: usize) -> usize {
        *self.first_readings.get(&file).unwrap_or(&file)
    }

    fn note_reading(&mut self, identity: &Origin, file: usize) {
        let first = *self.first_by_origin.entry(identity.clone()).or_insert(file);
        self.first_readings.insert(file, first);
    }

    fn note_include(&mut self, identity: &Origin, from: Span) {
        let from = self.first_reading(from.file);
        self.included_by.entry(from).or_default().extend(self.first_by_origin.get(identity));
    }

    /// Whether the file of `line` is that of `definition`, or includes it by any way.
    pub fn reaches(&self, line: Span, definition: Span) -> bool {
        let (mut waiting, mut seen) = (vec![self.first_reading(line.file)], HashSet::new());
        while let Some(file) = waiting.pop() {
            if file == self.first_reading(definition.file) {
                return true;
            }
            let included = self.included_by.get(&file).into_iter().flatten();
            waiting.extend(included.filter(|file| seen.insert(**file)));
        }
        false
    }
}

impl Expander<'_> {
    pub(super) fn include(&mut self, origin: Origin, env: &Environment) -> Result<()> {
        let (identity, inside) = (origin.canonical(), &environment_of(&origin, env));
        if !self.scopes.first_include(inside.scope, &identity) {
            self.includes.note_include(&identity, env.site.span);
            if self.includes.with_code.contains(&identity) {
                let error = env.error("this file is included already, and has instructions");
                return Err(
                    error.help("put them in a `.macro`, and use that wherever they are to run")
                );
            }
            return Ok(());
        }
        self.supply_constants(&origin, env)?;
        let added = self.sources.add(origin, (!env.trusted).then_some(env.site.span));
        let file = added.map_err(|error| env.error(error.to_string()).fatal())?;
        self.includes.note_reading(&identity, file);
        self.includes.note_include(&identity, env.site.span);
        let statements =
            self.sources.parse_included(file, &mut self.errors).map_err(Diagnostic::fatal)?;
        let step_before = self.emitter.current_step();
        // The rest of a library file is missing after an error, and all that uses it would fail too.
        let is_library = self.sources.is_library(Span { file, start: 0, end: 0 });
        self.statements(&statements, inside)
            .map_err(|error| if is_library { error.fatal() } else { error })?;
        self.includes
            .with_code
            .extend((self.emitter.current_step() != step_before).then_some(identity));
        Ok(())
    }
}
