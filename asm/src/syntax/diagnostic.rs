//! Errors that point into source files.

use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: usize,
    pub start: usize,
    pub end: usize,
}

/// A place in the source, and the macro uses that led there.
#[derive(Clone, Debug)]
pub struct Site {
    pub span: Span,
    pub caller: Option<Rc<Site>>,
}

#[derive(Debug)]
pub struct Diagnostic {
    pub message: String,
    pub span: Span,
    /// Other places involved, in the order in which to read them.
    pub notes: Vec<(Span, String)>,
}

pub type Result<T> = std::result::Result<T, Diagnostic>;

impl Span {
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }

    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic { message: message.into(), span: self, notes: Vec::new() }
    }
}

impl Diagnostic {
    pub fn note(mut self, span: Span, message: impl Into<String>) -> Self {
        self.notes.push((span, message.into()));
        self
    }
}

impl Site {
    /// This place, then each macro use around it.
    pub fn chain(&self) -> impl Iterator<Item = Span> {
        std::iter::successors(Some(self), |site| site.caller.as_deref()).map(|site| site.span)
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.chain()
            .skip(1)
            .fold(self.span.error(message), |error, span| error.note(span, "used from here"))
    }
}
