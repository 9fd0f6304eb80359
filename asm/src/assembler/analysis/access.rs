//! All that each step reads and writes: its operands, and the state that the machine keeps beside them.

use super::feedback::results_set_lengths;
use crate::assembler::footprint::{Footprint, Pace, loads_quotient};
use crate::assembler::program::{Action, Flow, Item, Kind, Program, RegisterId, Routine, Step};
use crate::assembler::syntax::diagnostic::Span;
use crate::spec::isa::op;
use crate::spec::row::{Row, Unit};
use std::collections::HashMap;

/// State that no operand names. The analysis numbers it after the program's registers.
#[derive(Clone, Copy, PartialEq)]
pub enum Hidden {
    /// The flag, bit length and low bits of the last linear row.
    Summary,
    /// The constant that a direct engine was last given.
    Quotient,
    /// Digits and registers that hold what dead numbers, other entries and earlier runs left there.
    Leftovers,
    /// The generator of masks.
    Generator,
}

impl Hidden {
    pub const ALL: [Hidden; 4] =
        [Hidden::Summary, Hidden::Quotient, Hidden::Leftovers, Hidden::Generator];

    pub fn id(self, program: &Program) -> RegisterId {
        program.registers.len() + self as usize
    }

    pub fn of(id: RegisterId, program: &Program) -> Option<Hidden> {
        Hidden::ALL.into_iter().find(|hidden| hidden.id(program) == id)
    }

    pub fn name(self) -> &'static str {
        match self {
            Hidden::Summary => "the flag of an earlier row",
            Hidden::Quotient => "the engine's quotient constant",
            Hidden::Leftovers => "leftovers in memory",
            Hidden::Generator => "the generator of masks",
        }
    }
}

#[derive(Default)]
pub struct Access {
    pub reads: Vec<RegisterId>,
    /// What it writes whole.
    pub replaces: Vec<RegisterId>,
    /// What it writes in part, or only may write.
    pub adds_to: Vec<RegisterId>,
    /// Reads that decide how long it takes.
    pub timed: Vec<RegisterId>,
    /// A user's routine that widens `timed`, and whether it lacks its declaration.
    pub slow_routine: Option<(Span, bool)>,
    /// A user's routine that makes it read hidden state.
    pub prying_routine: Option<Span>,
    /// A user's routine that writes outside its result.
    pub stray_routine: Option<Span>,
}

/// For each instruction of a step that runs rows, the routines that it may run.
type Runs<'a> = [&'a [&'a Routine]];

impl Access {
    fn of(at: usize, step: &Step, runs: &Runs, program: &Program) -> Access {
        let (adds_to, replaces) =
            step.writes.iter().partition(|&&id| program.registers[id].is_table());
        let mut access = Access {
            reads: step.reads.clone(),
            replaces,
            adds_to,
            timed: step.timed.clone(),
            ..Access::default()
        };
        let routines = || runs.iter().copied().flatten();
        let footprint = routines()
            .map(|routine| routine.footprint)
            .fold(Footprint::default(), Footprint::union);
        let heading = |test: fn(&Routine) -> bool| {
            routines().find(|routine| test(routine)).and_then(|routine| routine.heading)
        };

        // Such a step branches on what its rows give, and so on all that they read.
        let follows_values =
            step.timed.iter().any(|&id| program.registers[id].kind == Kind::Modulus);
        let reads_leftovers = footprint.reads_leftovers
            || (footprint.reads_back && (step.binds.is_some() || follows_values));
        let is_read = [
            footprint.reads_summary,
            footprint.reads_quotient,
            reads_leftovers,
            step.draws.is_some(),
        ];
        for (hidden, _) in Hidden::ALL.into_iter().zip(is_read).filter(|(_, is_read)| *is_read) {
            access.reads.push(hidden.id(program));
            access.timed.extend(follows_values.then_some(hidden.id(program)));
        }
        access.prying_routine = heading(|Routine { footprint, .. }| {
            footprint.reads_summary
                || footprint.reads_quotient
                || footprint.reads_leftovers
                || footprint.reads_back
        });
        access.stray_routine = heading(|routine| routine.footprint.strays);
        access.leave(Hidden::Summary.id(program), runs, Row::is_linear);
        // A polynomial row leaves a summary for `take`, but the linear unit keeps its flag.
        let is_on_polynomials = |routine: &&Routine| routine.rows[0].unit == Unit::Polynomial;
        access
            .adds_to
            .extend(routines().any(is_on_polynomials).then_some(Hidden::Summary.id(program)));
        access.leave(Hidden::Quotient.id(program), runs, loads_quotient);

        let undeclared = heading(|routine| routine.undeclared);
        if undeclared.is_some() {
            access.timed.extend(&step.reads);
        }
        access.timed.extend(decides_pace(step, footprint.pace, program));
        if footprint.pace == Pace::Steering && results_set_lengths(at, program) {
            access.timed.extend(&access.reads);
        }
        let declared = heading(|routine| routine.footprint.pace != Pace::Lengths);
        access.slow_routine = undeclared.or(declared).map(|span| (span, undeclared.is_some()));
        access
    }

    /// Only a step's last routine is sure to run, and a built-in procedure only as it was built in.
    fn leave(&mut self, hidden: RegisterId, runs: &Runs, sets_it: fn(&Row) -> bool) {
        let sets = |routine: &&Routine| routine.rows.iter().any(sets_it);
        let is_sure = |routines: &&[&Routine]| match routines {
            [only] => sets(only),
            several => {
                several.iter().any(sets) && several.iter().all(|routine| routine.heading.is_none())
            }
        };
        if runs.last().is_some_and(is_sure) {
            self.replaces.push(hidden);
        } else if runs.iter().copied().flatten().any(sets) {
            self.adds_to.push(hidden);
        }
    }

    pub fn writes(&self, id: RegisterId) -> bool {
        self.replaces.contains(&id) || self.adds_to.contains(&id)
    }
}

fn decides_pace(step: &Step, pace: Pace, program: &Program) -> Vec<RegisterId> {
    let steers = |&id: &RegisterId| {
        program.registers[id].kind == Kind::Small || program.registers[id].is_table()
    };
    match pace {
        Pace::Lengths => Vec::new(),
        Pace::Steering => step.reads.iter().copied().filter(steers).chain(step.binds).collect(),
        Pace::Unknown => vec![Hidden::Leftovers.id(program)],
    }
}

/// By the item of each step.
pub fn accesses(program: &Program) -> HashMap<usize, Access> {
    let routines: Vec<&Routine> = program.routines.iter().collect();
    // The built-in procedures belong to no step, so a step that calls one may run any routine of theirs.
    let in_procedures: Vec<&Routine> = program
        .instructions()
        .filter_map(|instruction| match instruction.action {
            Action::Routine(routine) if instruction.step.is_none() => Some(routines[routine]),
            _ => None,
        })
        .collect();
    let mut runs: HashMap<usize, Vec<&[&Routine]>> = HashMap::new();
    for instruction in program.instructions() {
        let Some(step) = instruction.step else { continue };
        let calls_own = matches!(program.step_at(step).0.flow, Flow::Call(_));
        runs.entry(step).or_default().extend(match instruction.action {
            Action::Routine(routine) => Some(&routines[routine..=routine]),
            Action::Scalar(op::CALL) if !calls_own => Some(&in_procedures[..]),
            Action::Scalar(_) => None,
        });
    }
    let access = |(at, item): (usize, &Item)| match item {
        Item::Step(step, _) => {
            Some((at, Access::of(at, step, runs.get(&at).map_or(&[], Vec::as_slice), program)))
        }
        _ => None,
    };
    program.items.iter().enumerate().filter_map(access).collect()
}
