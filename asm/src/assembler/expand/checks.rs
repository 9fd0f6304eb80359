//! `.check` and `.error`, with which a macro refuses its caller's line.

use super::Expander;
use super::environment::Environment;
use super::options::refuse_assignment;
use super::value::Value;
use crate::assembler::syntax::diagnostic::{Diagnostic, Result};
use crate::assembler::syntax::{Arg, Line};
use num_traits::Zero;

impl Expander<'_> {
    pub(super) fn check(&self, line: &Line, env: &Environment) -> Result<()> {
        refuse_assignment(line)?;
        let (test, texts) = match (line.name.as_str(), &line.args[..]) {
            (".error", texts) => (None, texts),
            (_, [test, texts @ ..]) => (Some(test), texts),
            (_, none) => (None, none),
        };
        let text = |arg: &Arg| match self.evaluate(&arg.expr, env)? {
            Value::Text(text) => Ok(Some(text)),
            _ => Ok(None),
        };
        let texts: Option<Vec<String>> = texts.iter().map(text).collect::<Result<_>>()?;
        let has_words = line.args.iter().any(|arg| !arg.words.is_empty());
        let Some(texts) = texts.filter(|texts| matches!(texts.len(), 1 | 2) && !has_words) else {
            let first = if line.name == ".check" { "a condition, then " } else { "" };
            let name = &line.name;
            return Err(
                env.error(format!("`{name}` takes {first}text in quotes, and maybe advice"))
            );
        };
        if let Some(test) = test {
            let Value::Number(truth) = self.evaluate(&test.expr, env)? else {
                let error = test.expr.span.error("this must be a constant");
                return Err(error.help("`require` tests a value as the program runs"));
            };
            if !truth.is_zero() {
                return Ok(());
            }
        }
        let help = texts.get(1).map(|advice| self.filled_in(advice, env));
        Err(Diagnostic { help, ..self.refusal(self.filled_in(&texts[0], env), env) })
    }

    /// Nothing that follows it in the macro is expanded, as that would only add errors.
    fn refusal(&self, message: String, env: &Environment) -> Diagnostic {
        match &env.site.caller {
            _ if env.trusted || self.sources.is_library(env.site.span) => env.error(message),
            Some(caller) => {
                let error = caller.error(message).note(env.site.span, "refused here");
                Diagnostic { ends_macro: true, ..error }
            }
            None => env.error(message).fatal(),
        }
    }

    /// Replaces each `{NAME}` with that constant's value, or with what that operand is.
    fn filled_in(&self, text: &str, env: &Environment) -> String {
        let mut parts = text.split('{');
        let mut filled = parts.next().unwrap_or_default().to_string();
        for part in parts {
            let named = part.split_once('}');
            filled += &match named
                .and_then(|(name, rest)| Some((self.value_or_field(name, env)?, rest)))
            {
                Some((Value::Number(number), rest)) if number.bits() <= 64 => {
                    format!("{number}{rest}")
                }
                Some((value, rest)) => self.registers.describe(&value) + rest,
                None => format!("{{{part}"),
            };
        }
        filled
    }
}
