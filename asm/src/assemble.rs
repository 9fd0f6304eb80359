//! The assembler's passes, in order.

use crate::analysis::secrets::{self, Leak, Secrets};
use crate::analysis::{graph::Graph, unset};
use crate::config::Core;
use crate::expand::{Defines, expand};
use crate::failure::wrong_call;
use crate::link::{Linked, link};
use crate::syntax::sources::{Origin, Sources};
use anyhow::{Result, anyhow};

pub struct Assembly {
    pub sources: Sources,
    pub linked: Linked,
    pub leaks: Vec<Leak>,
}

pub fn assemble(origin: Origin, core: &Core, defines: &Defines) -> Result<Assembly> {
    let mut sources = Sources::new();
    let file = sources.add(origin)?;
    let expanded = expand(&mut sources, file, core, defines);
    let show = |error| anyhow!(sources.render(&error));
    let (program, unused_defines) = expanded.map_err(show)?;
    if let Some(name) = unused_defines.first() {
        return Err(wrong_call(format!("-D {name}: the program has no `.const {name}`")));
    }
    let graph = Graph::of(&program).map_err(show)?;
    unset::check(&graph).map_err(show)?;
    let Secrets { leaks, readers } = secrets::check(&graph).map_err(show)?;
    let linked = link(&graph, &readers, core)?;
    Ok(Assembly { sources, linked, leaks })
}
