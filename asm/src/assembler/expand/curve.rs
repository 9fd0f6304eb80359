//! `.curve`, which proves the constants of the module around it.

use super::Expander;
use super::environment::Environment;
use super::options::only_operand;
use super::value::Value;
use crate::assembler::curve::{self, Flaw, Form};
use crate::assembler::syntax::Line;
use crate::assembler::syntax::diagnostic::{Diagnostic, Result, Span};
use num_bigint::BigInt;

const USAGE: &str = "`.curve` takes \"weierstrass\", \"montgomery\" or \"edwards\"";

impl Expander<'_> {
    /// Its error ends the assembly, as everything on the curve would repeat it.
    pub(super) fn declare_curve(&self, line: &Line, env: &Environment) -> Result<()> {
        let form = match self.evaluate(only_operand(line)?, env)? {
            Value::Text(name) => name.parse().ok(),
            _ => None,
        };
        self.prove_curve(form.ok_or_else(|| env.error(USAGE))?, env).map_err(Diagnostic::fatal)
    }

    fn curve_constant(&self, name: &str, form: Form, env: &Environment) -> Result<(BigInt, Span)> {
        if let Some((Value::Number(number), span)) = self.scopes.definition(env.scope, name) {
            return Ok((number.clone(), *span));
        }
        let error = || {
            let names = form.constants().join("`, `");
            env.error(format!("this curve needs the constant `{name}`"))
                .help(format!("define `{names}` before the `.include`"))
        };
        Err(self.undefined(name, error, env.site.span))
    }

    fn prove_curve(&self, form: Form, env: &Environment) -> Result<()> {
        let mut constants: [BigInt; 6] = Default::default();
        for (constant, name) in constants.iter_mut().zip(form.constants()) {
            *constant = self.curve_constant(name, form, env)?.0;
        }
        let place = |name| self.curve_constant(name, form, env).map(|(_, span)| span);
        let (bits, most) = (constants[0].bits(), self.core.max_bits);
        if bits > most.into() {
            let message = format!("`P` has {bits} bits, but this core's `max_bits` is {most}");
            return Err(place("P")?.error(message));
        }
        self.budget.spend_work(curve::work(form, &constants));
        if self.budget.is_out_of_work() {
            let message = "proving this curve takes more arithmetic than the assembler allows";
            return Err(place("P")?.error(message));
        }
        let Err(Flaw { message, suspects }) = curve::prove(form, &constants) else { return Ok(()) };
        let error =
            place(suspects[0])?.error(format!("the curve's constants do not agree: {message}"));
        suspects[1..]
            .iter()
            .try_fold(error, |error, name| {
                Ok(error.note(place(name)?, format!("or `{name}` is the wrong one")))
            })
            .and_then(Err)
    }
}
