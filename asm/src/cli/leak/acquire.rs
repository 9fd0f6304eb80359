//! Simulates the traces, and checks them against the model.
//!
//! Each processor has a thread, which makes a *batch* at a time: a trace in each of the simulator's lanes.

use super::arguments::{Control, Leak};
use super::columns::Columns;
use super::draw::Draw;
use super::random::generator_for;
use super::task::{Checkpoint, Runs, Task, as_sent};
use super::welch::is_of_random_group;
use crate::toolchain::toggles::Recorder;
use anyhow::{Context, Result, ensure};
use std::ops::Range;
use std::path::Path;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;

/// More than the generator's state holds.
const ENTROPY_WORDS: usize = 10;

pub struct Trace {
    pub runs: Runs,
    /// For each cycle, a count for each column.
    pub toggles: Vec<u16>,
}

pub struct Campaign<'a> {
    pub args: &'a Leak,
    pub task: &'a Task<'a>,
    pub draw: &'a Draw<'a>,
    pub simulator: &'a Path,
    pub lanes: usize,
    pub columns: &'a Columns,
    pub watched: Range<u64>,
    pub shortcut: Option<Checkpoint>,
}

/// Starts this job of each lane's runs.
fn begin(recorder: &mut Recorder, batch: &[Runs], at: usize) -> Result<()> {
    let jobs = batch.iter().map(|runs| as_sent(&runs.jobs[at], &runs.jobs[..at]));
    recorder.begin(&jobs.collect::<Vec<_>>())
}

/// Lets that job end, of whose cycles some have `passed`.
fn compare(recorder: &mut Recorder, batch: &[Runs], at: usize, passed: u64) -> Result<()> {
    let longest = batch.iter().map(|runs| runs.results[at].timing.cycles).fold(passed, u64::max);
    recorder.wait(longest - passed)?;
    let results = recorder.results(&batch[0].jobs[at].output_slots)?;
    for (finished, (outputs, cycles)) in batch.iter().map(|runs| &runs.results[at]).zip(results) {
        let expected = finished.outputs.iter().map(|(_, value)| value);
        ensure!(outputs.iter().eq(expected), "the Verilog and the model give different results");
        ensure!(
            cycles == finished.timing.cycles,
            "the Verilog and the model take different cycles"
        );
    }
    Ok(())
}

impl Campaign<'_> {
    /// A mask that cancels for the given values may not for random ones. That is no fault of the Verilog.
    fn finish(
        &self,
        recorder: &mut Recorder,
        batch: &[Runs],
        at: usize,
        passed: u64,
    ) -> Result<()> {
        compare(recorder, batch, at, passed).or_else(|difference| {
            let rehearsed = batch.iter().try_for_each(|runs| self.task.rehearse(&runs.jobs, None));
            rehearsed.with_context(|| format!("with random values for {}", self.draw.varied()))?;
            Err(difference)
        })
    }

    /// The first batch runs to its end, to be checked, even if the watched cycles stop short of it.
    fn batch(&self, numbers: Range<u32>, recorder: &mut Recorder) -> Result<Vec<Trace>> {
        let (control, Range { start, end }) = (self.args.control, self.watched.clone());
        let is_whole = end == self.task.cycles() || numbers.start == 0;
        let (mut batch, mut rngs) = (Vec::new(), Vec::new());
        for number in numbers {
            let mut rng = generator_for(self.args.seed, number);
            let is_random = is_of_random_group(number) || control == Some(Control::Random);
            batch.push(self.draw.runs(is_random, self.shortcut.filter(|_| !is_whole), &mut rng)?);
            rngs.push(rng);
        }
        recorder.rewind()?;
        if control != Some(Control::Stuck) && self.task.core.mask_unit {
            for _ in 0..ENTROPY_WORDS {
                recorder.stir(&rngs.iter_mut().map(|rng| rng.u32(..)).collect::<Vec<_>>())?;
            }
        }
        let last = self.task.given.jobs.len() - 1;
        for earlier in 0..last {
            begin(recorder, &batch, earlier)?;
            self.finish(recorder, &batch, earlier, 0)?;
        }
        begin(recorder, &batch, last)?;
        recorder.wait(start)?;
        let traces = recorder.record((end - start) as u32)?;
        if is_whole {
            self.finish(recorder, &batch, last, end)?;
        }
        Ok(batch.into_iter().zip(traces).map(|(runs, toggles)| Trace { runs, toggles }).collect())
    }

    /// It stops early once nobody takes its traces.
    fn work(
        &self,
        firsts: impl Iterator<Item = u32>,
        to: &SyncSender<Result<Vec<Trace>>>,
    ) -> Result<()> {
        let mut recorder = Recorder::start(self.simulator)?;
        recorder.group(&self.columns.of_signals)?;
        recorder.load(self.task.image)?;
        for first in firsts {
            let numbers = first..first.saturating_add(self.lanes as u32).min(self.args.traces);
            if to.send(Ok(self.batch(numbers, &mut recorder)?)).is_err() {
                break;
            }
        }
        Ok(())
    }

    /// Gives `take` each trace in order. Only one batch for each thread is held at a time.
    pub fn run(&self, mut take: impl FnMut(Trace) -> Result<()>) -> Result<()> {
        let firsts = (0..self.args.traces).step_by(self.lanes);
        let threads = rayon::current_num_threads().min(firsts.len());
        thread::scope(|scope| {
            let worker = |thread: usize| {
                let (to, from) = sync_channel(0);
                let firsts = firsts.clone().skip(thread).step_by(threads);
                scope.spawn(move || {
                    self.work(firsts, &to).or_else(|error| to.send(Err(error))).ok()
                });
                from
            };
            let workers: Vec<_> = (0..threads).map(worker).collect();
            let mut turns = workers.iter().cycle().take(firsts.len());
            turns.try_for_each(|from| from.recv()??.into_iter().try_for_each(&mut take))
        })
    }
}
