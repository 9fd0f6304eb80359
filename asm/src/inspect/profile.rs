//! Where a run's cycles go.
//!
//! The sequencer runs ahead of the rows, so a line's cycles are those by which it moves the later of the two
//! on. Each cycle thus belongs to one line and one routine, and work that hides behind a row costs nothing.

use super::Subject;
use crate::assembler::program::{Flow, Item};
use crate::assembler::syntax::diagnostic::Span;
use crate::model::RowTimes;
use crate::spec::core::{Core, Engine};
use crate::spec::isa::{constant, instruction_field as field, op, timing};
use crate::spec::staged::StagedRow;
use anyhow::Result;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::io::Write;

const SCALAR: &str = "(small instructions)";

#[derive(Clone, Copy, Default)]
struct Cost {
    runs: u64,
    cycles: u64,
    /// Of those, the ones spent waiting for an earlier row's result.
    stalls: u64,
}

pub struct Profile<'a> {
    subject: Subject<'a>,
    core: &'a Core,
    first_words: HashMap<usize, u32>,
    steps: HashMap<Option<usize>, Cost>,
    /// The part of a step's cost that makes a table ready, by the step and the table's declaration.
    tables: HashMap<(usize, Span), Cost>,
    table: Option<(usize, Span)>,
    /// By address; small instructions have none.
    routines: HashMap<Option<u32>, Cost>,
    step: Option<usize>,
    /// When the current instruction would end if it did not wait, if it is a `take`.
    take_ends: Option<u64>,
    /// The cycles of this run that have been given out.
    counted: u64,
    engine_until: u64,
    engine_cycles: u64,
    digit_products: u64,
}

fn table(
    out: &mut dyn Write,
    heading: &str,
    mut costs: Vec<(String, Cost)>,
    total: u64,
) -> Result<()> {
    writeln!(out, "\n{:>12} {:>6} {:>12} {:>9}  {heading}", "cycles", "share", "stalls", "runs")?;
    costs.sort_by_key(|(_, cost)| Reverse(cost.cycles));
    for (name, Cost { runs, cycles, stalls }) in costs {
        writeln!(out, "{cycles:>12} {:>6} {stalls:>12} {runs:>9}  {name}", percent(cycles, total))?;
    }
    Ok(())
}

fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

impl<'a> Profile<'a> {
    pub fn new(subject: Subject<'a>, core: &'a Core) -> Self {
        let owners = subject.assembly.linked.steps.iter().enumerate().rev();
        Profile {
            subject,
            core,
            first_words: owners.filter_map(|(pc, step)| Some(((*step)?, pc as u32))).collect(),
            steps: HashMap::new(),
            tables: HashMap::new(),
            table: None,
            routines: HashMap::new(),
            step: None,
            take_ends: None,
            counted: 0,
            engine_until: 0,
            engine_cycles: 0,
            digit_products: 0,
        }
    }

    fn count_until(&mut self, cycle: u64, routine: Option<u32>, stalled: bool) {
        let cycles = cycle.saturating_sub(self.counted);
        self.counted += cycles;
        let of_table = self.table.map(|table| self.tables.entry(table).or_default());
        let costs =
            [self.steps.entry(self.step).or_default(), self.routines.entry(routine).or_default()];
        for cost in costs.into_iter().chain(of_table) {
            cost.cycles += cycles;
            cost.stalls += if stalled { cycles } else { 0 };
        }
    }

    fn table_at(&self, step: usize, pc: u32) -> Option<(usize, Span)> {
        let (program, linked) = (self.subject.program, &self.subject.assembly.linked);
        let span = linked.spans[pc as usize]?;
        let mut prepared = program.step_at(step).0.prepares.iter();
        prepared.any(|&(table, _)| program.registers[table].span == span).then_some((step, span))
    }

    pub fn fetch(&mut self, step: Option<usize>, pc: u32, now: u64) {
        if let Some(ends) = self.take_ends.take() {
            self.count_until(ends, None, false);
            self.count_until(now, None, true);
        }
        self.count_until(now, None, false);
        (self.step, self.table) = (step, step.and_then(|step| self.table_at(step, pc)));
        let begins = step.is_some_and(|step| self.first_words[&step] == pc);
        self.steps.entry(step).or_default().runs += u64::from(begins);

        let word = self.subject.assembly.linked.image.program[pc as usize];
        let routine = (field::ROWS.get(word) == 1)
            .then(|| field::ROUTINE.get(word) * constant::ROUTINE_ALIGNMENT);
        self.routines.entry(routine).or_default().runs += 1;
        let takes = routine.is_none() && field::OPCODE.get(word) == op::TAKE;
        self.take_ends = takes.then_some(now + timing::SCALAR);
    }

    pub fn row(&mut self, routine: u32, row: &StagedRow, times: &RowTimes) {
        self.count_until(times.staged, Some(routine), false);
        self.count_until(times.issued, Some(routine), true);
        self.count_until(times.ends, Some(routine), false);
        if row.is_product() {
            let (count, ends) = (u64::from(row.count), times.first_digit + u64::from(row.count));
            self.engine_cycles += ends.saturating_sub(times.issued.max(self.engine_until));
            self.engine_until = ends;
            // One for x·Y and, if there is a modulus, one for q·M.
            self.digit_products += count * count * (1 + u64::from(row.ports.m.length > 0));
        }
    }

    pub fn end(&mut self, cycles: u64) {
        self.count_until(cycles, None, false);
        (self.step, self.table, self.take_ends) = (None, None, None);
        (self.counted, self.engine_until) = (0, 0);
    }

    fn lines(&self) -> Vec<(String, Cost)> {
        let mut lines: BTreeMap<Option<Span>, Cost> = BTreeMap::new();
        let mut runs: BTreeMap<(Option<Span>, Vec<Span>), u64> = BTreeMap::new();
        for (step, cost) in &self.steps {
            let span = step.and_then(|step| self.subject.line_of(step));
            let line = lines.entry(span).or_default();
            line.cycles += cost.cycles;
            line.stalls += cost.stalls;
            // A block's line has several steps, and runs as often as the busiest, in each use of its macro.
            let uses = step.map(|step| self.subject.site_of(step).chain().collect());
            let most = runs.entry((span, uses.unwrap_or_default())).or_default();
            *most = cost.runs.max(*most);
        }
        runs.into_iter().for_each(|((span, _), runs)| lines.entry(span).or_default().runs += runs);
        let sources = &self.subject.assembly.sources;
        for (&(step, declaration), cost) in &self.tables {
            let of_step = lines.entry(self.subject.line_of(step)).or_default();
            of_step.cycles -= cost.cycles;
            of_step.stalls -= cost.stalls;
            let line = lines.entry(Some(sources.whole_line(declaration))).or_default();
            line.cycles += cost.cycles;
            line.stalls += cost.stalls;
            line.runs = line.runs.max(self.steps[&Some(step)].runs);
        }
        let name =
            |span: Span| format!("{:16}  {}", sources.line(span), sources.statement_text(span));
        lines
            .into_iter()
            .map(|(span, cost)| (span.map_or("(start and end)".into(), name), cost))
            .collect()
    }

    /// A procedure's cycles are those of its own lines, without the procedures that it calls.
    fn bodies(&self) -> Vec<(String, Cost)> {
        let program = self.subject.program;
        let (names, mut bodies) = (program.body_names(), BTreeMap::<&str, Cost>::new());
        for (step, cost) in &self.steps {
            let sum = bodies.entry(step.map_or("(start)", |step| names[step])).or_default();
            let ends = step.is_none_or(|step| {
                matches!(program.step_at(step).0.flow, Flow::Return | Flow::Stop)
            });
            *sum = Cost {
                runs: sum.runs + if ends { cost.runs } else { 0 },
                cycles: sum.cycles + cost.cycles,
                stalls: sum.stalls + cost.stalls,
            };
        }
        bodies.into_iter().map(|(name, cost)| (name.into(), cost)).collect()
    }

    fn routines(&self) -> Vec<(String, Cost)> {
        let mut routines: BTreeMap<String, Cost> = BTreeMap::new();
        for (address, cost) in &self.routines {
            let name = address.map_or(SCALAR, |address| self.subject.routine_name(address));
            let sum = routines.entry(name.into()).or_default();
            *sum = Cost {
                runs: sum.runs + cost.runs,
                cycles: sum.cycles + cost.cycles,
                stalls: sum.stalls + cost.stalls,
            };
        }
        routines.into_iter().collect()
    }

    pub fn print(&self, out: &mut dyn Write) -> Result<()> {
        let total = self.steps.values().map(|cost| cost.cycles).sum();
        table(out, "line", self.lines(), total)?;
        if self
            .subject
            .program
            .items
            .iter()
            .any(|item| matches!(item, Item::Step(step, _) if step.flow == Flow::Return))
        {
            table(out, "entry or procedure", self.bodies(), total)?;
        }
        table(out, "routine", self.routines(), total)?;
        writeln!(
            out,
            "\nThe engine held a product for {} of {total} cycles.",
            percent(self.engine_cycles, total)
        )?;
        if self.core.engine != Engine::Csd {
            let multipliers = self.core.digit_multipliers();
            let busy = percent(self.digit_products, total * u64::from(multipliers));
            writeln!(
                out,
                "Its {multipliers} digit multipliers were busy for {busy}: {} digit products.",
                self.digit_products
            )?;
        }
        Ok(())
    }
}
