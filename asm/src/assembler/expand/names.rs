//! What the first word of a line stands for. Users' names win, so that no new built-in breaks a source.

use super::instructions::Overload;
use super::scope::Definition;
use super::{Environment, Expander};
use crate::assembler::syntax::Line;
use std::rc::Rc;

/// In the library, a user's macro stands in for these instructions of the first release. It never does
/// for a later one, whose name an older source may have given to something else.
const FIRST_INSTRUCTIONS: [&str; 29] = [
    "add", "bits", "br", "call", "enter", "eq", "fail", "half", "halt", "iadd", "imul", "isub",
    "jmp", "leave", "len", "lt", "mov", "mul", "repoint", "require", "ret", "reveal", "sel",
    "setbit", "setmod", "shl", "shr", "sub", "swap",
];

pub enum Meaning {
    Macro(Definition),
    Own(Rc<Overload>),
    BuiltIn,
}

impl Expander<'_> {
    pub(super) fn meaning(&self, line: &Line, env: &Environment) -> Meaning {
        let name = line.name.as_str();
        let is_ours = self.sources.is_built_in(line.span);
        let is_later = self.instructions.contains_key(name) && !FIRST_INSTRUCTIONS.contains(&name);
        match (self.scopes.find_macro(env.scope, name), self.own_instructions.get(name)) {
            _ if is_ours && is_later => Meaning::BuiltIn,
            (Some(definition), _) => Meaning::Macro(definition),
            (None, Some(own)) if !is_ours => Meaning::Own(own.clone()),
            (None, _) => Meaning::BuiltIn,
        }
    }
}
