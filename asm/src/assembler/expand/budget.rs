//! The limits on what a source may expand to, so that none can exhaust the assembler's time or memory.

use super::environment::Environment;
use crate::assembler::syntax::diagnostic::Result;
use std::cell::Cell;

pub const DEEPEST_NESTING: usize = 128;
const MOST_REGISTERS: usize = 4096;
const MOST_STATEMENTS: usize = 200_000;
/// Each may take words for every register.
const MOST_REPOINTS: usize = 1024;
/// Of expressions: each part counts for one, and a number for one more with each 64 bits.
const MOST_WORK: u64 = 2_000_000;

/// What has been spent so far.
#[derive(Default)]
pub struct Budget {
    statements: usize,
    repoints: usize,
    /// Evaluating changes nothing else, and so takes no `&mut`.
    work: Cell<u64>,
}

impl Budget {
    pub fn spend_statements(&mut self, count: usize) {
        self.statements += count;
    }

    pub fn spend_work(&self, work: u64) {
        self.work.set(self.work.get() + work);
    }

    pub fn is_out_of_work(&self) -> bool {
        self.work.get() > MOST_WORK
    }

    pub fn spend_repoint(&mut self, env: &Environment) -> Result<()> {
        self.repoints += 1;
        if self.repoints > MOST_REPOINTS {
            let error = env.error(format!("a program has at most {MOST_REPOINTS} of `repoint`"));
            return Err(error.fatal());
        }
        Ok(())
    }

    /// Fails once a program that has so many items and registers has passed a limit.
    pub fn check(&self, items: usize, registers: usize, env: &Environment) -> Result<()> {
        let message = if self.statements.max(items) > MOST_STATEMENTS {
            format!("this expands to over {MOST_STATEMENTS} statements")
        } else if self.is_out_of_work() {
            "this expands to too much work on constants and registers".into()
        } else if registers > MOST_REGISTERS {
            format!("a program declares at most {MOST_REGISTERS} registers")
        } else {
            return Ok(());
        };
        Err(env.error(message).fatal())
    }
}
