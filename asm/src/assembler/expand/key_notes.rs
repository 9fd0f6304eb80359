//! What a source tells hosts and tools about keys: `.algorithm`, `.lockable`, `.leaks`, and which curve a modulus is for.

use super::Expander;
use super::environment::Environment;
use super::options::only_operand;
use super::value::Value;
use crate::assembler::program::RegisterId;
use crate::assembler::syntax::diagnostic::Result;
use crate::assembler::syntax::{Block, Line};
use crate::spec::algorithm::{Algorithm, Curve};
use num_bigint::BigInt;

impl Expander<'_> {
    fn quoted_operand(&mut self, line: &Line, what: &str, env: &Environment) -> Result<String> {
        match only_operand(line).ok().map(|it| self.evaluate(it, env)).transpose()? {
            Some(Value::Text(text)) if !text.trim().is_empty() => Ok(text),
            _ => Err(env.error(format!("`{}` takes {what} in quotes", line.name))),
        }
    }

    pub(super) fn declare_lockable(&mut self, line: &Line, env: &Environment) -> Result<()> {
        self.key_notes.lockable = Some(self.quoted_operand(line, "a reason", env)?);
        Ok(())
    }

    /// It adds no step and no scope, so that it cannot change the image.
    pub(super) fn known_leak(&mut self, block: &Block, env: &Environment) -> Result<()> {
        let mut inner = env.clone();
        inner.site.known_leak = Some(self.quoted_operand(&block.head, "a reason", env)?.into());
        self.statements(&block.body, &inner)
    }

    pub(super) fn declare_algorithm(&mut self, line: &Line, env: &Environment) -> Result<()> {
        let name = self.quoted_operand(line, "a name", env)?;
        let algorithm: Algorithm = name.trim().parse().map_err(|_| {
            let names: Vec<String> = Algorithm::all().map(|it| format!("\"{it}\"")).collect();
            env.error("--key reads no keys of this algorithm")
                .help(format!("give one of {}", names.join(", ")))
        })?;
        let entry = (!self.emitter.is_in_first_body()).then_some(self.entries.len());
        self.key_notes.algorithms.push((entry, algorithm));
        Ok(())
    }

    /// A modulus is a curve's field if its value is the `P` of a curve's constants.
    pub(super) fn note_field(&mut self, modulus: RegisterId, value: &BigInt, env: &Environment) {
        let constant = |name| match self.scopes.value(env.scope, name) {
            Some(Value::Number(number)) => Some(number.clone()),
            _ => None,
        };
        let curve = || {
            Some(Curve {
                prime: constant("P").filter(|prime| prime == value)?,
                a: constant("A")?,
                generator: constant("GX").or_else(|| constant("GU"))?,
                order: constant("ORDER")?,
            })
        };
        if let Some(curve) = curve() {
            self.key_notes.fields.insert(modulus, Algorithm::of_curve(curve));
        }
    }
}
