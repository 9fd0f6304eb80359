//! What names stand for.

use super::value::Value;
use crate::assembler::syntax::Block;
use crate::assembler::syntax::diagnostic::{Result, Span};
use crate::assembler::syntax::sources::Origin;
use std::collections::{HashMap, HashSet, hash_map::Entry};
use std::rc::Rc;

pub type ScopeId = usize;

/// A block to expand later, with the scope in which it was written.
#[derive(Clone)]
pub struct Definition {
    pub block: Rc<Block>,
    pub scope: ScopeId,
}

#[derive(Default)]
struct Scope {
    parent: Option<ScopeId>,
    values: HashMap<String, (Value, Span)>,
    /// Apart from values, and in lower case, as instructions are.
    macros: HashMap<String, Definition>,
    included: HashSet<Origin>,
    /// A module includes a file again, for its own constants.
    is_module: bool,
}

#[derive(Default)]
pub struct Scopes(Vec<Scope>);

pub fn refuse_reserved(name: &str, span: Span) -> Result<()> {
    if name.contains(['.', '$']) {
        return Err(span.error("names with `.` or `$` belong to the assembler"));
    }
    Ok(())
}

impl Scopes {
    pub fn open(&mut self, parent: Option<ScopeId>) -> ScopeId {
        self.0.push(Scope { parent, ..Scope::default() });
        self.0.len() - 1
    }

    pub fn open_module(&mut self, parent: ScopeId) -> ScopeId {
        self.0.push(Scope { parent: Some(parent), is_module: true, ..Scope::default() });
        self.0.len() - 1
    }

    /// Gives the module its name in the scope around it, and says how many names it has.
    pub fn close_module(&mut self, module: ScopeId, name: &str, span: Span) -> Result<usize> {
        let parent = self.0[module].parent.expect("a module has one");
        self.define(parent, name, Value::Module(module), span)?;
        Ok(self.names_in(module))
    }

    pub fn names_in(&self, module: ScopeId) -> usize {
        self.0[module].values.len() + self.0[module].macros.len()
    }

    /// Shows a module's names to a scope, each after `name` and a dot.
    fn show_module(&mut self, module: ScopeId, scope: ScopeId, name: &str) {
        let (values, macros) = (self.0[module].values.clone(), self.0[module].macros.clone());
        let Scope { values: shown_values, macros: shown_macros, .. } = &mut self.0[scope];
        shown_values
            .extend(values.into_iter().map(|(inner, value)| (format!("{name}.{inner}"), value)));
        let name = name.to_lowercase();
        shown_macros.extend(macros.into_iter().map(|(inner, it)| (format!("{name}.{inner}"), it)));
    }

    fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = &Scope> {
        std::iter::successors(Some(&self.0[scope]), |scope| {
            scope.parent.map(|parent| &self.0[parent])
        })
    }

    pub fn define(&mut self, scope: ScopeId, name: &str, value: Value, span: Span) -> Result<()> {
        refuse_reserved(name, span)?;
        match self.0[scope].values.entry(name.into()) {
            Entry::Occupied(first) => Err(span
                .error(format!("`{name}` is defined twice"))
                .note(first.get().1, "also here")),
            Entry::Vacant(free) => {
                if let (Value::Module(module), _) = *free.insert((value, span)) {
                    self.show_module(module, scope, name);
                }
                Ok(())
            }
        }
    }

    pub fn value_names(&self, scope: ScopeId) -> impl Iterator<Item = &str> {
        self.outwards(scope).flat_map(|scope| scope.values.keys()).map(String::as_str)
    }

    pub fn macro_names(&self, scope: ScopeId) -> impl Iterator<Item = &str> {
        self.outwards(scope).flat_map(|scope| scope.macros.keys()).map(String::as_str)
    }

    pub fn value(&self, scope: ScopeId, name: &str) -> Option<&Value> {
        self.outwards(scope).find_map(|scope| scope.values.get(name)).map(|(value, _)| value)
    }

    pub fn define_macro(&mut self, name: &str, definition: Definition) -> Result<()> {
        let span = definition.block.head.span;
        match self.0[definition.scope].macros.insert(name.to_lowercase(), definition) {
            Some(first) => Err(span
                .error(format!("`{name}` is defined twice"))
                .note(first.block.head.span, "also here")),
            None => Ok(()),
        }
    }

    pub fn find_macro(&self, scope: ScopeId, name: &str) -> Option<Definition> {
        self.outwards(scope).find_map(|scope| scope.macros.get(name)).cloned()
    }

    /// Notes an include, and says whether it is the first of that file which this scope can see.
    pub fn first_include(&mut self, scope: ScopeId, origin: &Origin) -> bool {
        let nearest =
            self.outwards(scope).find(|scope| scope.is_module || scope.included.contains(origin));
        nearest.is_none_or(|scope| !scope.included.contains(origin))
            && self.0[scope].included.insert(origin.clone())
    }
}
