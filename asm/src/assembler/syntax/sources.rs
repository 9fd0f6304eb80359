//! The files of one assembly, built in or the user's.

use super::diagnostic::{Diagnostic, Result, Span};
use super::{Statement, parser};
use crate::support::text;
use codespan_reporting::files::{Files, SimpleFiles};
use include_dir::{Dir, include_dir};
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

static MICROCODE: Dir = include_dir!("$CARGO_MANIFEST_DIR/firmware/microcode");

/// Of the user's text in one assembly. A file counts each time that it is included.
pub const MOST_BYTES: usize = 1 << 20;

/// Where a file came from, which also tells two includes of one file apart.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Origin {
    /// A path under `firmware/microcode/`.
    BuiltIn(PathBuf),
    Disk(PathBuf),
}

impl Origin {
    /// The same for every path to one file.
    pub fn canonical(&self) -> Origin {
        match self {
            Origin::Disk(path) => {
                Origin::Disk(path.canonicalize().unwrap_or_else(|_| path.clone()))
            }
            built_in => built_in.clone(),
        }
    }
}

#[derive(Clone)]
pub struct Sources {
    files: SimpleFiles<String, String>,
    /// With the line that included it.
    origins: Vec<(Origin, Option<Span>)>,
    bytes: usize,
    later_files: &'static [(&'static str, &'static str)],
}

pub fn built_in(path: impl AsRef<Path>) -> Option<&'static str> {
    MICROCODE.get_file(path)?.contents_utf8()
}

pub fn built_in_program(name: &str) -> Option<Origin> {
    let path = format!("programs/{}.uasm", name.to_lowercase());
    built_in(&path).map(|_| Origin::BuiltIn(path.into()))
}

/// Names of the built-in sources in a folder of `firmware/microcode/`, in order.
pub fn built_in_names(folder: &str) -> Vec<&'static str> {
    let files = MICROCODE.get_dir(folder).into_iter().flat_map(Dir::files);
    let mut names: Vec<&str> = files.filter_map(|file| file.path().file_stem()?.to_str()).collect();
    names.sort_unstable();
    names
}

impl Sources {
    pub fn new() -> Self {
        Sources { files: SimpleFiles::new(), origins: Vec::new(), bytes: 0, later_files: &[] }
    }

    /// The files that define the built-in routines and instructions.
    pub fn instruction_set(&self) -> Vec<Origin> {
        let instructions = built_in_names("instructions")
            .into_iter()
            .map(|name| format!("instructions/{name}.uasm"));
        let paths = std::iter::once("routines.uasm".into()).chain(instructions);
        let later = self.later_files.iter().map(|(path, _)| path.to_string());
        paths
            .chain(later.filter(|path| path.starts_with("instructions/")))
            .map(|path| Origin::BuiltIn(path.into()))
            .collect()
    }

    /// As a later release would have it, with these files under `firmware/microcode/` too.
    #[cfg(test)]
    pub fn of_later_release(later_files: &'static [(&'static str, &'static str)]) -> Self {
        Sources { later_files, ..Sources::new() }
    }

    fn built_in_text(&self, path: &Path) -> Option<&'static str> {
        let later = self.later_files.iter().find(|(name, _)| Path::new(name) == path);
        built_in(path).or(later.map(|(_, text)| *text))
    }

    pub fn origin(&self, span: Span) -> &Origin {
        &self.origins[span.file].0
    }

    /// Built in, and not the program that is being assembled.
    pub fn is_library(&self, span: Span) -> bool {
        match &self.origins[span.file] {
            (Origin::BuiltIn(path), from) => from.is_some() || !path.starts_with("programs"),
            (Origin::Disk(_), _) => false,
        }
    }

    pub fn add(&mut self, origin: Origin, from: Option<Span>) -> anyhow::Result<usize> {
        let source = match &origin {
            Origin::BuiltIn(path) => self.built_in_text(path).unwrap_or_default().into(),
            Origin::Disk(path) => text::read(path, MOST_BYTES)?,
        };
        self.add_text(origin, from, source)
    }

    pub fn add_text(
        &mut self,
        origin: Origin,
        from: Option<Span>,
        source: String,
    ) -> anyhow::Result<usize> {
        let name = match &origin {
            Origin::BuiltIn(path) => Path::new("firmware/microcode").join(path),
            Origin::Disk(path) => path.clone(),
        };
        if from.is_some() || matches!(origin, Origin::Disk(_)) {
            self.bytes += source.len();
        }
        let name = name.display().to_string();
        anyhow::ensure!(
            self.bytes <= MOST_BYTES,
            "with {name}, the source is over the limit of 1 MiB"
        );
        self.origins.push((origin, from));
        Ok(self.files.add(name, source))
    }

    /// The `.include` that brought in a span's file, and so on outwards.
    pub fn includes(&self, span: Span) -> impl Iterator<Item = Span> {
        std::iter::successors(self.origins[span.file].1, |from| self.origins[from.file].1)
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.origins.iter().filter_map(|(origin, _)| match origin {
            Origin::Disk(path) => Some(path.as_path()),
            Origin::BuiltIn(_) => None,
        })
    }

    pub fn files(&self) -> &SimpleFiles<String, String> {
        &self.files
    }

    /// Looks beside the including file, then in the built-in library, then among the built-in programs.
    pub fn find_include(&self, name: &str, from: Span) -> Result<Origin> {
        if let Origin::Disk(including) = &self.origins[from.file].0 {
            let path = including.with_file_name("").join(name);
            if path.is_file() {
                return Ok(Origin::Disk(path));
            }
        }
        let paths = ["lib", "programs"].map(|folder| Path::new(folder).join(name));
        match paths.into_iter().find(|path| self.built_in_text(path).is_some()) {
            Some(path) => Ok(Origin::BuiltIn(path)),
            None => {
                let library: Vec<String> =
                    built_in_names("lib").iter().map(|stem| format!("{stem}.uasm")).collect();
                let typed = format!("{}.uasm", name.trim_end_matches(".uasm"));
                let error =
                    from.error(format!("no file `{name}` beside this one or in the library"));
                Err(error.suggest(&typed, library.iter().map(String::as_str)))
            }
        }
    }

    pub fn parse(&self, file: usize, errors: &mut Vec<Diagnostic>) -> Result<Vec<Statement>> {
        parser::parse(file, self.source(file), errors)
    }

    /// The same, but a built-in file is parsed only once, since every assembly reads many of them.
    pub fn parse_included(
        &self,
        file: usize,
        errors: &mut Vec<Diagnostic>,
    ) -> Result<Rc<[Statement]>> {
        // Each span holds its file's number, so that is part of the key.
        type Parsed = HashMap<(usize, Origin), Rc<[Statement]>>;
        thread_local! {
            static PARSED: RefCell<Parsed> = RefCell::default();
        }
        let key = (file, self.origins[file].0.clone());
        if let Some(known) = PARSED.with_borrow(|parsed| parsed.get(&key).cloned()) {
            return Ok(known);
        }
        let errors_before = errors.len();
        let statements: Rc<[Statement]> = self.parse(file, errors)?.into();
        let is_built_in = matches!(&key.1, Origin::BuiltIn(path) if built_in(path).is_some());
        if is_built_in && errors.len() == errors_before {
            PARSED.with_borrow_mut(|parsed| parsed.insert(key, statements.clone()));
        }
        Ok(statements)
    }

    fn source(&self, file: usize) -> &str {
        self.files.source(file).expect("a file that was added")
    }

    pub fn file_and_line(&self, span: Span) -> (String, usize) {
        let line = self.files.line_index(span.file, span.start).expect("a span in its file");
        (self.files.name(span.file).expect("a file that was added"), line + 1)
    }

    /// `file:line`
    pub fn line(&self, span: Span) -> String {
        let (file, line) = self.file_and_line(span);
        format!("{file}:{line}")
    }

    /// `file:line:column`
    pub fn location(&self, span: Span) -> String {
        let at = self.files.location(span.file, span.start).expect("a span in its file");
        format!("{}:{}", self.line(span), at.column_number)
    }

    pub fn text(&self, span: Span) -> &str {
        &self.source(span.file)[span.start..span.end]
    }

    /// The whole line that holds the span, without its comment.
    pub fn line_text(&self, span: Span) -> String {
        let start = self.source(span.file)[..span.start].rfind('\n').map_or(0, |end| end + 1);
        self.statement_text(Span { start, ..span })
    }

    /// The line in which a span starts.
    pub fn whole_line(&self, span: Span) -> Span {
        let source = self.source(span.file);
        let start = source[..span.start].rfind('\n').map_or(0, |at| at + 1);
        Span {
            start,
            end: source[start..].find('\n').map_or(source.len(), |at| start + at),
            ..span
        }
    }

    /// The rest of the line from the span's start, without its comment.
    pub fn statement_text(&self, span: Span) -> String {
        let mut quoted = false;
        let rest = self.source(span.file)[span.start..].split(|c| {
            quoted ^= c == '"';
            c == '\n' || (c == ';' && !quoted)
        });
        rest.take(1).flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
    }
}
