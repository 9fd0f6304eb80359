//! Errors that point into source files.

use crate::support::suggest;
use std::rc::Rc;

/// After this many, a run stops looking for more.
pub const MOST_ERRORS: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub message: String,
    pub span: Span,
    /// Other places involved, in the order in which to read them.
    pub notes: Vec<(Span, String)>,
    pub help: Option<String>,
    /// Nothing after it can be checked.
    pub fatal: bool,
    /// It has been reported, or follows from an error that has.
    pub silent: bool,
}

pub type Result<T> = std::result::Result<T, Diagnostic>;

impl Span {
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }

    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        let (message, notes) = (message.into(), Vec::new());
        Diagnostic { message, span: self, notes, help: None, fatal: false, silent: false }
    }

    pub fn consequence(self) -> Diagnostic {
        Diagnostic { silent: true, ..self.error("") }
    }
}

impl Diagnostic {
    pub fn note(mut self, span: Span, message: impl Into<String>) -> Self {
        self.notes.push((span, message.into()));
        self
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Diagnostic { help: Some(help.into()), ..self }
    }

    pub fn suggest<'a>(self, typed: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Diagnostic { help: suggest::did_you_mean(typed, known).or(self.help), ..self }
    }

    pub fn fatal(self) -> Self {
        Diagnostic { fatal: true, ..self }
    }

    /// Adds the macro uses around a site. A macro that uses itself is named once.
    pub fn within(mut self, site: &Site) -> Self {
        for span in site.chain().skip(1) {
            if self.notes.iter().all(|(noted, _)| *noted != span) {
                self = self.note(span, "used from here");
            }
        }
        self
    }
}

impl Site {
    /// This place, then each macro use around it.
    pub fn chain(&self) -> impl Iterator<Item = Span> {
        std::iter::successors(Some(self), |site| site.caller.as_deref()).map(|site| site.span)
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.span.error(message).within(self)
    }
}
