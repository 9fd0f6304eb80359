//! Where a statement stands as it is expanded.

use crate::assembler::syntax::diagnostic::{Diagnostic, Site, Span};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Side {
    #[default]
    User,
    Library,
}

impl Side {
    pub fn other(self) -> Side {
        if self == Side::User { Side::Library } else { Side::User }
    }
}

/// A scope, as one side sees it.
#[derive(Clone, Copy, Debug, Default)]
pub struct ScopeId {
    /// Into `Scopes`.
    pub index: usize,
    pub side: Side,
}

impl ScopeId {
    pub fn on(self, side: Side) -> ScopeId {
        ScopeId { side, ..self }
    }
}

/// It is the same scope from either side.
impl PartialEq for ScopeId {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

/// What surrounds the statement being expanded.
#[derive(Clone)]
pub struct Environment {
    pub scope: ScopeId,
    /// The user's line that is being expanded.
    pub site: Site,
    /// Inside a built-in instruction, which may use the machine and adds no steps.
    pub trusted: bool,
    pub depth: usize,
}

impl Environment {
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.site.span.error(message)
    }

    pub fn at(&self, span: Span) -> Environment {
        let mut env = self.clone();
        if !self.trusted {
            env.site.span = span;
        }
        env
    }
}
