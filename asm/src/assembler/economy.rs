//! What a program gives up to fit its core.

/// Each is tried only when the program does not fit without it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Economy {
    /// Every table of residues takes one register, and is slower to look up.
    pub tables_as_arrays: bool,
    pub optimisation: Optimisation,
}

/// Optimised code takes more registers and memory, and sometimes more words.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Optimisation {
    #[default]
    Full,
    /// With no row in the queue, whose sums reach only some of the memory.
    Unqueued,
    Off,
}
