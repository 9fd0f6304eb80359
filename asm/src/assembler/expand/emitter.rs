//! Collects a program's code: its labels, steps, instructions and probes, in order.

use super::environment::Environment;
use crate::assembler::program::{
    Action, Flow, Guard, Instruction, Item, LabelId, Operand, Probe, Program, RegisterId, Shown,
    Step, Term,
};
use crate::assembler::syntax::diagnostic::Site;
use crate::spec::isa::op;
use std::collections::HashMap;

/// Small registers for intermediate values, used as a stack.
#[derive(Default)]
pub struct Temporaries {
    registers: Vec<RegisterId>,
    in_use: usize,
}

/// How far the code had come at some point.
pub struct Checkpoint {
    items: usize,
    jumps: usize,
    probes: usize,
    temporaries: usize,
}

#[derive(Default)]
pub struct Emitter {
    items: Vec<Item>,
    probes: Vec<Probe>,
    labels: usize,
    /// The entries and procedures so far. The last is being emitted.
    bodies: Vec<(LabelId, String)>,
    /// The body in which each label stands, and each jump to be checked against that.
    label_bodies: HashMap<LabelId, usize>,
    jumps: Vec<(LabelId, usize, Site)>,
    /// The item of the step that the instructions being emitted carry out.
    step: Option<usize>,
    /// What those instructions get.
    guard: Guard,
    temporaries: Temporaries,
}

impl Emitter {
    pub fn new_label(&mut self) -> LabelId {
        self.labels += 1;
        self.labels - 1
    }

    pub fn put_label(&mut self, label: LabelId) {
        self.label_bodies.insert(label, self.bodies.len());
        self.items.push(Item::Label(label));
    }

    pub fn begin_body(&mut self, name: &str, start: LabelId) {
        self.bodies.push((start, name.into()));
        self.end_step();
        self.put_label(start);
    }

    /// The first body is the top of the program.
    pub fn is_in_first_body(&self) -> bool {
        self.bodies.len() == 1
    }

    /// Records what the user's line does. The instructions that follow belong to it.
    pub fn step(&mut self, step: Step, env: &Environment) {
        if !env.trusted {
            self.step = Some(self.items.len());
            self.items.push(Item::Step(step, env.site.clone()));
        }
    }

    /// The instructions that follow belong to no step.
    pub fn end_step(&mut self) {
        self.step = None;
    }

    pub fn current_step(&self) -> Option<usize> {
        self.step
    }

    /// Gives the current step a register that it needs only while it runs.
    pub fn add_scratch(&mut self, register: RegisterId) {
        if let Some(Item::Step(step, _)) = self.step.map(|item| &mut self.items[item]) {
            step.scratch.push(register);
        }
    }

    /// Gives back the guard that was in force.
    pub fn replace_guard(&mut self, guard: Guard) -> Guard {
        std::mem::replace(&mut self.guard, guard)
    }

    pub fn emit(&mut self, action: Action, [d, a, b]: [Operand; 3], env: &Environment) {
        let (site, step, guard) = (env.site.clone(), self.step, self.guard);
        self.items.push(Item::Instruction(Instruction { action, d, a, b, site, step, guard }));
    }

    pub fn scalar(&mut self, opcode: u32, d: Operand, a: Operand, b: Operand, env: &Environment) {
        self.emit(Action::Scalar(opcode), [d, a, b], env);
    }

    pub fn jump(&mut self, label: LabelId, env: &Environment) {
        self.note_jump(label, env);
        self.step(Step { flow: Flow::Jump(label), ..Step::default() }, env);
        self.scalar(op::JMP, Operand::None, Operand::None, Operand::Label(label), env);
    }

    pub fn note_jump(&mut self, label: LabelId, env: &Environment) {
        self.jumps.push((label, self.bodies.len(), env.site.clone()));
    }

    /// The first jump to a label outside its own body.
    pub fn stray_jump(&self) -> Option<&Site> {
        let mut jumps = self.jumps.iter();
        let (_, _, site) =
            jumps.find(|(label, body, _)| self.label_bodies.get(label) != Some(body))?;
        Some(site)
    }

    pub fn probe(&mut self, test: Option<Term>, shown: Vec<Shown>, env: &Environment) {
        self.probes.push(Probe { before: self.items.len(), site: env.site.clone(), test, shown });
    }

    /// The first line that runs, or else the first probe.
    pub fn first_site(&self) -> Option<&Site> {
        let first_step = self.items.iter().find_map(|item| match item {
            Item::Step(step, site) if !step.unknown => Some(site),
            _ => None,
        });
        first_step.or(self.probes.first().map(|probe| &probe.site))
    }

    pub fn item_count(&self) -> usize {
        self.items.len()
    }

    pub fn steps_since(&mut self, start: &Checkpoint) -> impl Iterator<Item = &mut Step> {
        self.items[start.items..].iter_mut().filter_map(|item| match item {
            Item::Step(step, _) => Some(step),
            _ => None,
        })
    }

    /// A free temporary. `declare` makes one if all are in use.
    pub fn temporary(&mut self, declare: impl FnOnce() -> RegisterId) -> RegisterId {
        let Temporaries { registers, in_use } = &mut self.temporaries;
        if *in_use == registers.len() {
            registers.push(declare());
        }
        *in_use += 1;
        registers[*in_use - 1]
    }

    pub fn temporaries_in_use(&self) -> usize {
        self.temporaries.in_use
    }

    /// Frees all but the first `in_use`.
    pub fn release_temporaries(&mut self, in_use: usize) {
        self.temporaries.in_use = in_use;
    }

    /// Gives back the stack that was in use.
    pub fn replace_temporaries(&mut self, temporaries: Temporaries) -> Temporaries {
        std::mem::replace(&mut self.temporaries, temporaries)
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            items: self.items.len(),
            jumps: self.jumps.len(),
            probes: self.probes.len(),
            temporaries: self.temporaries.in_use,
        }
    }

    /// Takes back all that was emitted since.
    pub fn roll_back(&mut self, to: &Checkpoint) {
        self.items.truncate(to.items);
        self.jumps.truncate(to.jumps);
        self.probes.truncate(to.probes);
        self.release_temporaries(to.temporaries);
        self.end_step();
    }

    pub fn hand_over(self, program: &mut Program) {
        (program.items, program.probes) = (self.items, self.probes);
        (program.labels, program.bodies) = (self.labels, self.bodies);
    }
}
