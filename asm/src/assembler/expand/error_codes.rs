//! The errors that a program names. A user's code and the library's are apart, even where they are spelt alike.

use super::environment::{Environment, Side};
use crate::assembler::syntax::diagnostic::Result;
use crate::spec::image::ErrorName;
use crate::spec::isa::{self, constant};
use std::collections::HashMap;

const MOST_ERRORS: usize = 1024;

/// The number of one of the core's own errors.
pub fn built_in_error(code: &str) -> Option<u32> {
    isa::ERRORS.iter().find(|known| known.name == code).map(|known| known.code)
}

#[derive(Default)]
pub struct ErrorCodes {
    errors: Vec<ErrorName>,
    /// Each with its index in `errors`.
    codes: HashMap<(Side, String), usize>,
}

impl ErrorCodes {
    fn named(&self, side: Side, code: &str) -> Option<&ErrorName> {
        self.codes.get(&(side, code.into())).map(|&index| &self.errors[index])
    }

    pub fn number(&self, side: Side, code: &str) -> Option<u32> {
        let named = |side| self.named(side, code).map(|error| error.number);
        named(side).or_else(|| built_in_error(code)).or_else(|| named(side.other()))
    }

    pub fn add(&mut self, side: Side, code: &str, message: &str, env: &Environment) -> Result<()> {
        if code.is_empty() || !code.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
            return Err(env.error(
                "an error's code is letters, digits and hyphens, such as \"out-of-range\"",
            ));
        }
        if let Some(known) = self.named(side, code).filter(|known| known.message != message) {
            return Err(env.error(format!("`{code}` already means \"{}\"", known.message)));
        }
        let errors = &mut self.errors;
        let known = errors.iter().position(|error| error.code == code && error.message == message);
        let index = known.unwrap_or(errors.len());
        if index == MOST_ERRORS {
            return Err(env.error(format!("a program names at most {MOST_ERRORS} errors")));
        }
        let number = constant::FIRST_PROGRAM_ERROR + index as u32;
        let new = || ErrorName { number, code: code.into(), message: message.into() };
        errors.extend(known.is_none().then(new));
        self.codes.insert((side, code.into()), index);
        Ok(())
    }

    pub fn into_names(self) -> Vec<ErrorName> {
        self.errors
    }
}
