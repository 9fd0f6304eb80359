//! Runs the cases one after another, and reports each.

use super::plan::{Keys, Place, Plan, Style};
use super::subject::Subject;
use crate::cli::cases::report::Report;
use crate::cli::cases::sequence::Sequence;
use crate::cli::cases::{Case, Setting};
use crate::spec::call::Callee;
use crate::spec::job::{Job, Outcome, Runner};
use crate::spec::sizes;
use crate::support::progress::Progress;
use crate::support::say::say;
use crate::support::terminal::stdout;
use anyhow::Result;
use indicatif::HumanCount;
use std::collections::BTreeSet;
use std::io::Write;

pub struct Batch<'a> {
    pub plan: &'a Plan<'a>,
    pub subject: &'a Subject,
    pub setting: Setting<'a>,
    pub sequence: Option<Sequence<'a>>,
    pub runner: Box<dyn Runner + 'a>,
}

fn print(report: &Report, case: &Case, line_number: usize, style: Style) -> Result<()> {
    match style {
        Style::Json => writeln!(stdout(), "{}", serde_json::to_string(&report)?)?,
        Style::OneLine => {
            let id = case.id.as_ref().map(|id| id.get().trim_matches('"').into());
            let name = id.unwrap_or_else(|| format!("line {line_number}"));
            writeln!(stdout(), "{name}: {}", report.text().join(", "))?
        }
        Style::InFull if report.is_refusal() => say(report.text().join("\n")),
        Style::InFull => {
            writeln!(stdout(), "{}", [report.text(), report.bytes_text()].concat().join("\n"))?
        }
    }
    Ok(())
}

impl Batch<'_> {
    /// Takes each case's line with its number. Says whether all was well.
    pub fn run(mut self, lines: &[(usize, &str)]) -> Result<bool> {
        if let Some(sequence) = &self.sequence {
            self.runner.keep_keys(&sequence.held)?;
        }
        if self.plan.keys == Keys::Locked {
            self.runner.lock()?;
        }
        let mut progress = Progress::new(!self.subject.prints(self.plan.place));
        let (mut warnings, mut checked, mut failed) = (BTreeSet::new(), 0, 0);
        let count = lines.len();
        for (nth, &(number, line)) in (1..).zip(lines) {
            let mut show = |cycles| {
                progress.show(|| format!("case {nth} of {count}, cycle {}", HumanCount(cycles)))
            };
            show(0);
            let (callee, case) = match &self.sequence {
                Some(sequence) => sequence.case(line, number),
                None => (self.setting.callee, self.setting.case(line, number)),
            };
            let result = match &case.job {
                Ok(job) => {
                    let outcome = self.runner.run(&case.sent(job), &mut show)?;
                    if let (Some(sequence), Keys::Kept) = (&mut self.sequence, self.plan.keys) {
                        sequence.note_given(callee, job);
                    }
                    warnings.extend(self.warnings(callee, job, &outcome));
                    callee.result(job, self.subject.with_line(outcome))
                }
                Err(refusal) => Err(refusal.clone()),
            };
            let report = Report::new(&case, callee.entry(), &self.subject.core, result);
            checked += case.expected.len();
            failed += usize::from(!report.all_well);
            progress.above(|| print(&report, &case, number, self.plan.style))?;
            if let Some(line) = self.runner.blame().filter(|_| self.plan.style == Style::InFull) {
                progress.above(|| say(format!("  at {line}")));
            }
        }
        drop(progress);
        self.runner.finish()?;
        warnings.iter().for_each(|warning| say(format!("warning: {warning}")));
        if self.plan.cases.is_some() || checked > 0 {
            say(format!("{count} cases, {checked} outputs checked, {failed} refused or wrong"));
        }
        Ok(failed == 0)
    }

    fn warnings(&mut self, callee: Callee, job: &Job, outcome: &Outcome) -> Vec<String> {
        let of_sizes =
            sizes::warnings(&callee.entry().inputs, &job.inputs, &self.plan.values.sizes);
        let of_widths = match (self.plan.place, self.subject.source()) {
            (Place::Model(_), Some(_)) => self.runner.take_warnings(),
            _ => self.subject.outgrown_outputs(callee, outcome),
        };
        [of_sizes, of_widths].concat()
    }
}
