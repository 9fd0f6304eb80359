//! One run, and the runners that make it. Each gives the same outputs, errors and cycles.

use crate::spec::isa::monitor;
use num_bigint::BigUint;

/// How often a runner tells of its progress. The monitor's signs of life come at this rate.
pub const PROGRESS_CYCLES: u64 = monitor::SIGN_OF_LIFE_CYCLES as u64;

/// The cycle limit where the caller sets none.
pub const USUAL_MAX_CYCLES: u64 = 1 << 31;

pub const NO_VAULT: &str = "this core has no vault, so it cannot be locked";

pub const ASSERTION_FAILED: &str = "assertion-failed";
pub const SECRET_LEAK: &str = "secret-leak";
pub const FOLLOWS_MASKS: &str = "follows-masks";

/// One input, as the core sees it.
#[derive(Clone)]
pub struct Operand {
    pub slot: u32,
    /// Its public size.
    pub bits: u32,
    pub value: BigUint,
}

/// One run of one entry of the loaded image.
#[derive(Clone)]
pub struct Job {
    pub entry: u32,
    pub inputs: Vec<Operand>,
    pub output_slots: Vec<u32>,
    /// A run of more cycles than this ends with `cycle-limit`, however else it would have ended.
    pub max_cycles: u64,
}

/// The core's counters after a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    pub cycles: u64,
    /// The `mul` instructions, and the cycles from the first to the last. Both wrap around.
    pub products: u32,
    pub product_cycles: u32,
}

/// What no secret may decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Decision {
    #[strum(to_string = "a branch")]
    Branch,
    #[strum(to_string = "a row's length")]
    Length,
    #[strum(to_string = "how long the engine takes")]
    Wait,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Outputs are in the order of `Job::output_slots`.
    Done { outputs: Vec<BigUint>, timing: Timing },
    /// A code from `hw/isa.toml` or from the image.
    Failed { code: u32 },
    /// An `.assert` does not hold.
    Refuted { message: String },
    /// The model, asked to check secrets, stopped at this program word.
    Leaked { decision: Decision, address: u32, line: Option<String> },
    /// The model has found that `what` changes if the masks are all zeros or all ones.
    /// `code` is the error that one of its runs gave.
    FollowsMasks { what: &'static str, masks: &'static str, code: Option<u32> },
}

/// Why a run gave no outputs. The message never holds a value, which could be a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message} [{code}]")]
#[non_exhaustive]
pub struct Refusal {
    /// A stable name, such as `even-modulus`.
    pub code: String,
    /// What it means, in a sentence.
    pub message: String,
}

pub fn refusal(code: &str, message: impl Into<String>) -> Refusal {
    Refusal { code: code.into(), message: message.into() }
}

pub trait Runner {
    /// `Err` means that the runner itself broke; a refused job is an `Outcome`.
    /// `progress` is told the cycles so far.
    fn run(&mut self, job: &Job, progress: &mut dyn FnMut(u64)) -> anyhow::Result<Outcome>;

    /// Gives the core these keys. Until now each job has stood alone; from now on, keys stay for the next.
    fn keep_keys(&mut self, keys: &[Operand]) -> anyhow::Result<()>;

    /// After `keep_keys`: freezes the image and those keys.
    fn lock(&mut self) -> anyhow::Result<()>;

    /// The line that raised the last job's error, if that is known.
    fn blame(&self) -> Option<String> {
        None
    }

    /// What was amiss in the last job, though it went on.
    fn take_warnings(&mut self) -> Vec<String> {
        Vec::new()
    }

    /// After the last job: writes what was recorded.
    fn finish(&mut self) -> anyhow::Result<()> {
        Ok(())
    }
}
