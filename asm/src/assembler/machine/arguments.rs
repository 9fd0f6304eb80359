//! The operands of a directive in machine code: some in order, and then some by key.

use super::words;
use crate::assembler::syntax::diagnostic::Result;
use crate::assembler::syntax::{Expr, ExprKind, Line};

pub struct Arguments<'a> {
    line: &'a Line,
}

pub fn text(expr: &Expr) -> Result<String> {
    match &expr.kind {
        ExprKind::Text(text) => Ok(text.clone()),
        _ => Err(expr.span.error("expected text in quotes")),
    }
}

impl<'a> Arguments<'a> {
    /// Also gives the operands that have no key.
    pub fn of<const N: usize>(line: &'a Line, keys: &[&str]) -> Result<(Self, [&'a Expr; N])> {
        for (position, arg) in line.args.iter().enumerate() {
            let key = arg.key.as_deref().unwrap_or_default().to_lowercase();
            let repeats = line.args[..position].iter().any(|earlier| earlier.key == arg.key);
            if !arg.words.is_empty() || (arg.key.is_some() && (repeats || !keys.contains(&&*key))) {
                let error = arg
                    .expr
                    .span
                    .error(format!("`{}` does not take this operand or option", line.name));
                return Err(error.suggest(&key, keys.iter().copied().filter(|_| !repeats)));
            }
        }
        let plain: Vec<&Expr> =
            line.args.iter().filter(|arg| arg.key.is_none()).map(|arg| &arg.expr).collect();
        let plain = plain.try_into().map_err(|_| {
            line.span.error(format!("`{}` takes {N} operands besides its options", line.name))
        })?;
        Ok((Arguments { line }, plain))
    }

    pub fn optional(&self, key: &str) -> Option<&'a Expr> {
        let is_it = |found: &String| found.eq_ignore_ascii_case(key);
        self.line.args.iter().find(|arg| arg.key.as_ref().is_some_and(is_it)).map(|arg| &arg.expr)
    }

    pub fn get(&self, key: &str) -> Result<&'a Expr> {
        self.optional(key).ok_or_else(|| self.line.span.error(format!("this needs `{key}=`")))
    }

    /// `key=1`; it may be left out.
    pub fn flag(&self, key: &str) -> Result<bool> {
        Ok(self.optional(key).map_or(Ok(0), |expr| words::number(expr, 1))? == 1)
    }

    pub fn number(&self, key: &str, bits: u32) -> Result<u32> {
        Ok(words::number(self.get(key)?, bits)? as u32)
    }
}
