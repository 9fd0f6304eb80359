//! The operands of a directive.

use crate::assembler::syntax::diagnostic::Result;
use crate::assembler::syntax::{Arg, Expr, Line};

/// A declaration's `key=value` operands.
pub struct Options<'a>(Vec<(String, &'a Expr)>);

impl<'a> Options<'a> {
    pub fn of(line: &'a Line, allowed: &[&str]) -> Result<Self> {
        let mut options = Options(Vec::new());
        for arg in &line.args {
            let Some(key) = arg.key.as_deref().map(str::to_lowercase) else { continue };
            if !allowed.contains(&key.as_str()) {
                let error = arg.expr.span.error(format!("`{}` has no option `{key}`", line.name));
                return Err(match allowed {
                    [] => error,
                    _ if line.name == ".input" && key == "like" => {
                        error.help("only a `secret` input takes its size from another")
                    }
                    _ => error.help(format!("it takes `{}=`", allowed.join("=` and `"))),
                });
            }
            if options.get(&key).is_some() {
                return Err(arg.expr.span.error(format!("`{key}` is given twice")));
            }
            options.0.push((key, &arg.expr));
        }
        Ok(options)
    }

    pub fn get(&self, key: &str) -> Option<&'a Expr> {
        self.0.iter().find(|(name, _)| name == key).map(|(_, expr)| *expr)
    }
}

pub fn only_operand(line: &Line) -> Result<&Expr> {
    match &line.args[..] {
        [arg] if arg.key.is_none() && arg.words.is_empty() => Ok(&arg.expr),
        _ => Err(line.span.error(format!("`{}` takes one operand", line.name))),
    }
}

/// Whether a heading's operand is just this word.
pub fn is_word(arg: &Arg, word: &str) -> bool {
    let name = arg.expr.name().unwrap_or_default();
    arg.key.is_none() && arg.words.is_empty() && name.eq_ignore_ascii_case(word)
}

/// For a line that takes no options.
pub fn refuse_assignment(line: &Line) -> Result<()> {
    match line.args.iter().find(|arg| arg.key.is_some()) {
        Some(arg) => Err(arg.expr.span.error("an operand has no `=`; a comparison is `==`")),
        None => Ok(()),
    }
}
