//! Which number a constant string stands for. It has no byte order until it meets a string that has one.

use super::Expander;
use super::environment::Environment;
use super::value::Value;
use crate::assembler::syntax::diagnostic::{Diagnostic, Result};

fn ambiguity(reason: &str, env: &Environment) -> Diagnostic {
    env.error(format!("this constant string has no clear byte order, as {reason}")).help(
        "write `number(STRING)` to read it as big-endian, or `number(reversed(STRING))` as little-endian",
    )
}

impl Expander<'_> {
    /// Whether an instruction reads a constant string as little-endian.
    pub(super) fn order_among(
        &mut self,
        name: &str,
        operands: &[Value],
        env: &Environment,
    ) -> Result<bool> {
        let strings =
            operands.iter().filter(|it| it.as_bytes().is_none() && self.registers.is_string(it));
        let orders: Vec<bool> =
            strings.map(|string| self.registers.is_little_endian(string)).collect();
        match (orders.contains(&true), orders.contains(&false)) {
            (true, true) if self.is_users_line(env) => {
                Err(ambiguity("it meets strings of both orders", env))
            }
            // Two constants compare alike in either order.
            _ if name == "eq" && operands.iter().skip(1).all(|it| it.as_bytes().is_some()) => {
                Ok(false)
            }
            (false, false) => {
                self.note_unordered_constant(env);
                Ok(false)
            }
            (little_endian, _) => Ok(little_endian),
        }
    }

    pub(super) fn is_users_line(&self, env: &Environment) -> bool {
        !env.trusted && !self.sources.is_library(env.site.span)
    }

    /// A constant string becomes a plain integer here, which may reach any string later. The library
    /// reads constants as big-endian on purpose.
    pub(super) fn note_unordered_constant(&mut self, env: &Environment) {
        if self.is_users_line(env) {
            self.unordered_constants.push(env.clone());
        }
    }

    /// This waits for the whole program, as `endian=little` may stand below such a constant.
    pub(super) fn refuse_unordered_constants(&mut self) -> Result<()> {
        let Some(little) = self.registers.first_little_endian() else { return Ok(()) };
        let name = &self.registers[little].name;
        let reason = format!("it becomes an integer here, and `{name}` is little-endian");
        std::mem::take(&mut self.unordered_constants)
            .iter()
            .try_for_each(|env| self.report(ambiguity(&reason, env), env))
    }
}
