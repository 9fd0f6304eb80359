//! Shows errors with their source lines.

use super::diagnostic::{Diagnostic, MOST_ERRORS, Span};
use super::sources::Sources;
use codespan_reporting::diagnostic::{Diagnostic as Shown, Label};
use codespan_reporting::term::{self, termcolor::Buffer};
use std::collections::HashSet;
use std::io::{IsTerminal, stderr};
use std::{env, fmt};

/// Errors as they are to be printed, each with its own heading.
#[derive(Debug)]
pub struct Rejection(String);

impl fmt::Display for Rejection {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Rejection {}

fn shown(error: &Diagnostic, sources: &Sources) -> Shown<usize> {
    let note = |span: Span, note: &str| {
        format!("{}: {note}: {}", sources.place(span), sources.statement_text(span))
    };
    let mut notes: Vec<String> = error.notes.iter().map(|(span, text)| note(*span, text)).collect();
    notes.extend(sources.includes(error.span).map(|span| note(span, "included from here")));
    notes.extend(error.help.iter().map(|help| format!("help: {help}")));
    let Span { file, start, end } = error.span;
    let labels = vec![Label::primary(file, start..end)];
    Shown::error().with_message(&error.message).with_labels(labels).with_notes(notes)
}

/// In the order of the source, and once for each place, however many macro uses or calls reach it.
pub fn of(mut errors: Vec<Diagnostic>, sources: &Sources) -> anyhow::Error {
    let gave_up = errors.len() > MOST_ERRORS;
    let mut seen = HashSet::new();
    errors.retain(|error| !error.silent && seen.insert(sources.place(error.span)));
    errors.truncate(MOST_ERRORS);
    errors.sort_by_cached_key(|error| {
        let chain: Vec<Span> =
            std::iter::once(error.span).chain(sources.includes(error.span)).collect();
        chain.iter().rev().map(|span| span.start).collect::<Vec<_>>()
    });

    let coloured =
        stderr().is_terminal() && env::var_os("NO_COLOR").is_none_or(|set| set.is_empty());
    let mut out = if coloured { Buffer::ansi() } else { Buffer::no_color() };
    let count = match errors.len() {
        count if gave_up => Some(format!("stopped after {count} errors; there may be more")),
        1 => None,
        count => Some(format!("{count} errors in all")),
    };
    let count = count.map(|count| Shown::error().with_message(count));
    for error in errors.iter().map(|error| shown(error, sources)).chain(count) {
        term::emit(&mut out, &term::Config::default(), sources.files(), &error)
            .expect("a span in its file");
    }
    Rejection(String::from_utf8_lossy(out.as_slice()).trim_end().into()).into()
}
