//! The assembler's passes, in order.

use crate::analysis::secrets::{self, Leak, Secrets};
use crate::analysis::{graph::Graph, unset};
use crate::config::Core;
use crate::expand::{self, Defines, expand};
use crate::failure::wrong_call;
use crate::link::{self, Linked, link};
use crate::syntax::sources::{Origin, Sources};
use anyhow::{Result, anyhow};

pub struct Assembly {
    pub sources: Sources,
    pub linked: Linked,
    pub leaks: Vec<Leak>,
}

#[derive(Default)]
pub struct Options {
    pub defines: Defines,
    pub allow_variable_time: bool,
}

pub fn assemble(origin: Origin, core: &Core, options: &Options) -> Result<Assembly> {
    let mut sources = Sources::new();
    let file = sources.add(origin)?;
    let expanded = expand(&mut sources, file, core, &options.defines);
    let show = |error| anyhow!(sources.render(&error));
    let (program, unused_defines) = expanded.map_err(show)?;
    if let Some(name) = unused_defines.first() {
        return Err(wrong_call(format!("-D {name}: the program has no `.const {name}`")));
    }
    if !core.is_constant_time() && !options.allow_variable_time {
        secrets::refuse_all(&program).map_err(show)?;
    }
    let graph = Graph::of(&program).map_err(show)?;
    unset::check(&graph).map_err(show)?;
    let Secrets { leaks, readers } = secrets::check(&graph).map_err(show)?;
    let linked = link(&graph, &readers, core)?;
    Ok(Assembly { sources, linked, leaks })
}

/// The control words after the directory, in every image for a core that has them as logic.
pub fn hardwired_routines(core: &Core) -> Result<Vec<u64>> {
    let mut sources = Sources::new();
    let routines = expand::built_in_routines(&mut sources, core);
    link::fixed_routines(&routines.map_err(|error| anyhow!(sources.render(&error)))?)
}
