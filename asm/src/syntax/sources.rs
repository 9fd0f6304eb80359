//! The files of one assembly, built in or the user's, and how errors in them are shown.

use super::diagnostic::{Diagnostic, Result, Span};
use super::{Statement, parser};
use crate::text;
use codespan_reporting::diagnostic::{Diagnostic as Report, Label};
use codespan_reporting::files::{Files, SimpleFiles};
use codespan_reporting::term::{self, termcolor::NoColor};
use include_dir::{Dir, include_dir};
use std::path::{Path, PathBuf};

static FIRMWARE: Dir = include_dir!("$CARGO_MANIFEST_DIR/firmware");

const LONGEST_FILE: usize = 1 << 20;

/// Where a file came from, which also tells two includes of one file apart.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Origin {
    /// A path under `firmware/`.
    BuiltIn(PathBuf),
    Disk(PathBuf),
}

pub struct Sources {
    files: SimpleFiles<String, String>,
    origins: Vec<Origin>,
}

pub fn built_in(path: impl AsRef<Path>) -> Option<&'static str> {
    FIRMWARE.get_file(path)?.contents_utf8()
}

/// Names of the built-in sources in a folder of `firmware/`, in order.
pub fn built_in_names(folder: &str) -> Vec<&'static str> {
    let files = FIRMWARE.get_dir(folder).into_iter().flat_map(Dir::files);
    let mut names: Vec<&str> = files.filter_map(|file| file.path().file_stem()?.to_str()).collect();
    names.sort_unstable();
    names
}

impl Sources {
    pub fn new() -> Self {
        Sources { files: SimpleFiles::new(), origins: Vec::new() }
    }

    pub fn add(&mut self, origin: Origin) -> anyhow::Result<usize> {
        let (name, source) = match &origin {
            Origin::BuiltIn(path) => {
                (Path::new("firmware").join(path), built_in(path).unwrap_or_default().into())
            }
            Origin::Disk(path) => (path.clone(), text::read(path)?),
        };
        anyhow::ensure!(
            source.len() <= LONGEST_FILE,
            "{} is over the limit of 1 MiB",
            name.display()
        );
        self.origins.push(origin);
        Ok(self.files.add(name.display().to_string(), source))
    }

    /// Looks beside the including file, then in the built-in library.
    pub fn find_include(&self, name: &str, from: Span) -> Result<Origin> {
        if let Origin::Disk(including) = &self.origins[from.file] {
            let path = including.with_file_name("").join(name);
            if path.is_file() {
                return Ok(Origin::Disk(path));
            }
        }
        let path = Path::new("lib").join(name);
        match built_in(&path) {
            Some(_) => Ok(Origin::BuiltIn(path)),
            None => Err(from.error(format!("no file `{name}` beside this one or in the library"))),
        }
    }

    pub fn parse(&self, file: usize) -> Result<Vec<Statement>> {
        parser::parse(file, self.source(file))
    }

    fn source(&self, file: usize) -> &str {
        self.files.source(file).expect("a file that was added")
    }

    /// `file:line:column`
    pub fn place(&self, span: Span) -> String {
        let at = self.files.location(span.file, span.start).expect("a span in its file");
        let name = self.files.name(span.file).expect("a file that was added");
        format!("{name}:{}:{}", at.line_number, at.column_number)
    }

    /// The rest of the line from the span's start, without its comment.
    pub fn statement_text(&self, span: Span) -> String {
        let rest = self.source(span.file)[span.start..].split([';', '\n']).next();
        rest.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn render(&self, error: &Diagnostic) -> String {
        let span = error.span;
        let note = |(span, note): &(Span, String)| {
            format!("{}: {note}: {}", self.place(*span), self.statement_text(*span))
        };
        let report = Report::error()
            .with_message(&error.message)
            .with_labels(vec![Label::primary(span.file, span.start..span.end)])
            .with_notes(error.notes.iter().map(note).collect());
        let mut out = NoColor::new(Vec::new());
        term::emit(&mut out, &term::Config::default(), &self.files, &report)
            .expect("a span in its file");
        String::from_utf8_lossy(&out.into_inner()).trim_start_matches("error: ").trim_end().into()
    }
}
