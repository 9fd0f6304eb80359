use super::Error;
use crate::spec::core as inner;
use crate::support::text;
use std::path::Path;

/// The shape of a coprocessor: its engine, its memories and its longest modulus.
///
/// ```
/// let core = limber_asm::Core::preset("compact")?.with(&["max_bits=521", "vault=false"])?;
/// assert!(core.with(&["stages=0"]).is_err());
/// # Ok::<(), limber_asm::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Core(pub(super) inner::Core);

impl Core {
    /// One of those that `limber cores` lists.
    pub fn preset(name: &str) -> Result<Core, Error> {
        let source = inner::preset_source(name).ok_or_else(|| {
            Error::Argument(format!(
                "no preset `{name}`: give one of {}",
                inner::preset_names().join(", ")
            ))
        })?;
        inner::Core::parse(name, source, &[]).map(Core).map_err(Error::argument)
    }

    /// Reads a core file, which is TOML.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Core, Error> {
        let path = path.as_ref();
        let source = text::read(path, text::USUAL_LIMIT).map_err(Error::argument)?;
        inner::Core::parse(&path.to_string_lossy(), &source, &[]).map(Core).map_err(Error::argument)
    }

    /// This core with some `KEY=VALUE` changes, as `--set` makes them.
    pub fn with(&self, changes: &[&str]) -> Result<Core, Error> {
        let source = toml::to_string(&self.0).expect("plain data");
        let changes: Vec<String> = changes.iter().map(ToString::to_string).collect();
        inner::Core::parse("the core", &source, &changes).map(Core).map_err(Error::argument)
    }
}
