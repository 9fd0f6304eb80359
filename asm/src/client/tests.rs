//! The client against a monitor whose statuses are scripted.

use super::device::Device;
use super::frame::{self, Received};
use super::link::Link;
use super::monitor::Monitor;
use super::requests::Noise;
use crate::spec::core::Core;
use crate::spec::image::{Description, Image};
use crate::spec::isa::{DIRECTORY_WORDS, Needs, error, monitor};
use crate::spec::job::{Job, NO_VAULT, Outcome, Runner};
use anyhow::Result;
use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// It gives one command its `statuses` in turn, and accepts every other.
#[derive(Default)]
struct Scripted {
    command: u32,
    statuses: VecDeque<u32>,
    asked: Arc<Mutex<Vec<u32>>>,
    replies: VecDeque<u8>,
    /// The body of each request that brought entropy, and the word that answers one.
    entropy: Vec<Vec<u8>>,
    noise: u32,
}

impl Link for Scripted {
    const PATIENCE: Duration = Duration::from_secs(60);
    const ATTEMPTS: u32 = 5;
    const IS_SHARED: bool = true;

    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        let mut line = VecDeque::from(bytes[1..].to_vec());
        if let Received::Payload(request) = frame::receive(&mut line, Self::PATIENCE)? {
            let command = request[1].into();
            self.asked.lock().unwrap().push(command);
            let status = (command == self.command).then(|| self.statuses.pop_front()).flatten();
            let mut reply = [&request[..3], &status.unwrap_or(0).to_le_bytes()].concat();
            if command == monitor::ADD_ENTROPY {
                self.entropy.push(request[3..].to_vec());
                reply.extend(self.noise.to_le_bytes());
            }
            self.replies.extend(frame::encode(&reply).iter());
        }
        Ok(())
    }

    fn receive(&mut self, _: Duration) -> Result<Option<u8>> {
        Ok(self.replies.pop_front())
    }
}

fn loaded(command: u32, statuses: &[u32], forbids_lock: bool) -> Monitor<Scripted> {
    let mut image = Image {
        needs: Needs::NOTHING,
        memory_digits: 0,
        modulus_digits: 0,
        program: vec![0; 3],
        control: vec![0; DIRECTORY_WORDS],
        constant_bits: 0,
        constants: 0u8.into(),
        description: Description::new(&Core::load("fast", &[]).unwrap(), Vec::new(), Vec::new()),
    };
    image.set_forbids_lock(forbids_lock.then(String::new));
    let link = Scripted { command, statuses: statuses.to_vec().into(), ..Scripted::default() };
    let mut monitor = Monitor::join(link).unwrap();
    monitor.load(&image).unwrap();
    monitor
}

#[test]
fn a_refused_lock_names_its_cause_and_leaves_no_key() {
    for (forbids_lock, cause) in [(true, "this image must not be locked"), (false, NO_VAULT)] {
        let mut monitor = loaded(monitor::LOCK, &[error::UNSUPPORTED], forbids_lock);
        monitor.keep_keys(&[]).unwrap();
        assert!(monitor.lock().unwrap_err().to_string().starts_with(cause));
        let asked = monitor.link().asked.clone();
        drop(monitor);
        assert_eq!(asked.lock().unwrap().last(), Some(&monitor::DISCARD_KEYS));
    }
}

#[test]
fn an_error_that_a_reset_gives_is_the_job_s_only_if_it_comes_twice_running() {
    let job = Job { entry: 0, inputs: Vec::new(), output_slots: Vec::new(), max_cycles: 1 };
    let statuses = [error::ABORTED, error::BAD_ACCESS, error::NO_SUCH_ENTRY, error::NO_SUCH_ENTRY];
    let mut monitor = loaded(monitor::RUN, &statuses, false);
    let outcome = monitor.run(&job, &mut |_| {}).unwrap();
    assert_eq!(outcome, Outcome::Failed { code: error::NO_SUCH_ENTRY });
    assert!(
        monitor.link().asked.lock().unwrap().ends_with(&[monitor::LOAD, monitor::RUN].repeat(3))
    );
}

/// How many of three jobs bring entropy, which must be fresh each time.
fn stirring_jobs(mut monitor: Monitor<Scripted>, noise: u32) -> usize {
    monitor.link().noise = noise;
    let job = Job { entry: 0, inputs: Vec::new(), output_slots: Vec::new(), max_cycles: 1 };
    for _ in 0..3 {
        let outcome = monitor.run(&job, &mut |_| {}).unwrap();
        assert_eq!(outcome, Outcome::Failed { code: error::OVERFLOW });
    }
    let bodies = &monitor.link().entropy;
    assert!(
        bodies.iter().all(|body| body.len() == 32)
            && bodies.iter().collect::<HashSet<_>>().len() == bodies.len()
    );
    bodies.len()
}

#[test]
fn jobs_bring_entropy_while_it_can_be_of_use() {
    let failing = || Scripted {
        command: monitor::RUN_KEEPING,
        statuses: [error::OVERFLOW; 3].into(),
        ..Scripted::default()
    };
    // As the agent finds a board that has locked its own seed in.
    let locked = || {
        let mut monitor = Monitor::join(failing()).unwrap();
        monitor.count_on_keys();
        monitor
    };
    assert_eq!([0, 1, 2].map(|noise| stirring_jobs(locked(), noise)), [1, 3, 3]);
    assert_eq!(stirring_jobs(loaded(monitor::RUN, &[error::OVERFLOW; 3], false), 2), 1);
}

#[test]
fn no_job_runs_without_the_entropy_that_the_monitor_refused() {
    let job = Job { entry: 0, inputs: Vec::new(), output_slots: Vec::new(), max_cycles: 1 };
    let mut monitor = loaded(monitor::ADD_ENTROPY, &[error::TOO_LONG, error::UNSUPPORTED], false);
    let refusal = monitor.run(&job, &mut |_| {}).unwrap_err().to_string();
    assert!(refusal.contains("refused the entropy") && refusal.ends_with("(too-long)"));
    assert!(!monitor.link().asked.lock().unwrap().contains(&monitor::RUN));
    assert!(monitor.add_entropy().unwrap() == Noise::NoGenerator);
}
