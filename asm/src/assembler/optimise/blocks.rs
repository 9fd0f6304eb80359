//! Reorders each straight run of arithmetic on the residues of one modulus.
//!
//! A result that the block itself overwrites gets a register of its own, so that using a name twice does
//! not fix the order.

use super::estimate::{Estimator, Operation};
use super::{KnownModuli, order, queue};
use crate::assembler::program::{
    Action, Arithmetic, Instruction, Item, Kind, Operand, Probe, Program, Register, RegisterId,
    Role, Shown, Term,
};
use crate::spec::core::Core;
use crate::spec::isa::op;
use std::collections::{HashMap, VecDeque};

/// Longer runs are cut, since the search takes time as the cube of this.
const LONGEST_BLOCK: usize = 28;

/// Moves tried, times the lines that each has to time. A long program gets a shallower search, and assembles as quickly.
const SEARCH_WORK: usize = 500_000;

/// The most registers that renaming adds for one modulus. Every analysis keeps a bit for each at each step.
const MOST_ADDED: usize = 256;

/// A line's step, its `context`, and its routine.
const LINE_ITEMS: usize = 3;

/// Arithmetic that names its registers outright.
#[derive(Clone, Copy)]
struct Line {
    item: usize,
    modulus: RegisterId,
    is_product: bool,
    rows: u64,
    sources: [RegisterId; 2],
    result: RegisterId,
}

impl Line {
    fn at(item: usize, program: &Program) -> Option<Line> {
        let [Item::Step(step, _), Item::Instruction(context), Item::Instruction(run), after, ..] =
            &program.items[item..]
        else {
            return None;
        };
        let residue = |operand| match operand {
            Operand::Register(id) if matches!(program.registers[id].kind, Kind::Residue { .. }) => {
                Some(id)
            }
            _ => None,
        };
        let (Action::Scalar(op::CONTEXT), Action::Routine(routine)) = (context.action, run.action)
        else {
            return None;
        };
        let (result, first) = (residue(run.d)?, residue(run.a)?);
        let second = if run.b == Operand::None { first } else { residue(run.b)? };
        let line = Line {
            item,
            modulus: program.registers[result].modulus()?,
            is_product: step.arithmetic? == Arithmetic::Product,
            rows: program.routines[routine].rows.len() as u64,
            sources: [first, second],
            result,
        };
        (!matches!(after, Item::Instruction(_))).then_some(line)
    }
}

/// With the residues numbered from 0, and how many there are.
fn operations(lines: &[Line]) -> (Vec<Operation>, usize) {
    let mut numbers = HashMap::new();
    let mut number = |id: RegisterId| {
        let next = numbers.len();
        *numbers.entry(id).or_insert(next)
    };
    let operation = |&Line { is_product, rows, sources, result, .. }: &Line| Operation {
        is_product,
        rows,
        sources: sources.map(&mut number),
        result: number(result),
    };
    (lines.iter().map(operation).collect(), numbers.len())
}

/// The registers that renaming has added for one modulus. Once there are enough, the oldest is used again.
#[derive(Default)]
struct Added(VecDeque<RegisterId>);

impl Added {
    /// Those that the next results will get.
    fn upcoming(&self, program: &Program) -> impl Iterator<Item = RegisterId> {
        let new = (program.registers.len()..).take(MOST_ADDED - self.0.len());
        new.chain(self.0.iter().copied())
    }

    /// Takes the first of those, to stand in for a register.
    fn take(&mut self, program: &mut Program, replaced: RegisterId) {
        if self.0.len() == MOST_ADDED {
            return self.0.rotate_left(1);
        }
        self.0.push_back(program.registers.len());
        let register = program.registers[replaced].clone();
        program.registers.push(Register { role: Role::Variable, ..register });
    }
}

/// Gives the results that are overwritten other registers.
fn renamed(lines: &[Line], mut free: impl Iterator<Item = RegisterId>) -> Vec<Line> {
    let mut current: HashMap<RegisterId, RegisterId> = HashMap::new();
    let rename = |(position, line): (usize, &Line)| {
        let sources = line.sources.map(|id| current.get(&id).copied().unwrap_or(id));
        let is_overwritten = lines[position + 1..].iter().any(|later| later.result == line.result);
        let result =
            if is_overwritten { free.next().expect("a block's worth") } else { line.result };
        current.insert(line.result, result);
        Line { sources, result, ..*line }
    };
    lines.iter().enumerate().map(rename).collect()
}

fn rewrite(program: &mut Program, old: &Line, new: &Line) {
    let renaming =
        |id| old.sources.iter().position(|&source| source == id).map_or(id, |at| new.sources[at]);
    let step = program.step_mut(old.item);
    step.reads.iter_mut().for_each(|id| *id = renaming(*id));
    step.writes = vec![new.result];
    if let Item::Instruction(Instruction { d, a, b, .. }) =
        &mut program.items[old.item + LINE_ITEMS - 1]
    {
        (*d, *a) = (Operand::Register(new.result), Operand::Register(new.sources[0]));
        if *b != Operand::None {
            *b = Operand::Register(new.sources[1]);
        }
    }
}

/// Makes a term that stood after the first `passed` lines mean the same after all of them.
fn defer(term: &mut Term, passed: usize, (old, new): (&[Line], &[Line])) {
    match term {
        Term::Register(id) => match old[..passed].iter().rposition(|line| line.result == *id) {
            Some(last) => *id = new[last].result,
            None if old.iter().any(|line| line.result == *id) => *term = Term::Overwritten(*id),
            None => {}
        },
        Term::Element(_, index) => defer(index, passed, (old, new)),
        Term::Apply(_, terms) => terms.iter_mut().for_each(|term| defer(term, passed, (old, new))),
        Term::Number(_) | Term::Overwritten(_) => {}
    }
}

/// A probe must not change the image, so it does not end a block. It is met at the block's end.
fn defer_probes(probes: &mut [Probe], (old, new): (&[Line], &[Line])) {
    let (start, end) = (old[0].item, old[0].item + LINE_ITEMS * old.len());
    let first = probes.partition_point(|probe| probe.before <= start);
    for probe in probes[first..].iter_mut().take_while(|probe| probe.before < end) {
        let passed = (probe.before - start) / LINE_ITEMS;
        let shown = probe.shown.iter_mut().filter_map(|shown| match shown {
            Shown::Value(term, _) => Some(term),
            Shown::Text(_) => None,
        });
        probe.test.iter_mut().chain(shown).for_each(|term| defer(term, passed, (old, new)));
        probe.before = end;
    }
}

fn permute(program: &mut Program, start: usize, order: &[usize]) {
    let span = start..start + LINE_ITEMS * order.len();
    let old = program.items[span.clone()].to_vec();
    for (item, at) in
        order.iter().flat_map(|line| &old[LINE_ITEMS * line..][..LINE_ITEMS]).zip(span)
    {
        program.items[at] = item.clone();
        if let Item::Instruction(instruction) = &mut program.items[at] {
            instruction.step = Some(at - (at - start) % LINE_ITEMS);
        }
    }
}

fn reorder_block(
    program: &mut Program,
    old: &[Line],
    added: &mut Added,
    estimator: &Estimator,
    moves: usize,
) {
    let (as_written, residues) = operations(old);
    let (cycles_as_written, _) = estimator.cost(&as_written, residues);
    let new = renamed(old, added.upcoming(program));
    let (free, residues) = operations(&new);
    let (cycles, order) = order::quickest(&free, residues, estimator, moves);
    if cycles < cycles_as_written {
        for (old, new) in old.iter().zip(&new) {
            if new.result != old.result {
                added.take(program, old.result);
            }
            rewrite(program, old, new);
        }
        defer_probes(&mut program.probes, (old, &new));
        permute(program, old[0].item, &order);
    }
}

pub fn reorder(program: &mut Program, core: &Core, moduli: &KnownModuli, queues: bool) {
    let lines: Vec<Line> =
        (0..program.items.len()).filter_map(|item| Line::at(item, program)).collect();
    let runs = lines.chunk_by(|a, b| b.item == a.item + LINE_ITEMS && a.modulus == b.modulus);
    let blocks: Vec<&[Line]> =
        runs.flat_map(|run| run.chunks(LONGEST_BLOCK)).filter(|block| block.len() > 2).collect();
    let moves = SEARCH_WORK / blocks.iter().map(|block| block.len()).sum::<usize>().max(1);
    let mut added: HashMap<RegisterId, Added> = HashMap::new();
    for block in blocks {
        let modulus = block[0].modulus;
        let digits =
            moduli.get(&modulus).map_or(program.registers[modulus].digits, |known| known.digits);
        let is_queued = queues && queue::is_short(&program.registers[modulus]);
        let estimator = Estimator::new(core, digits, is_queued);
        reorder_block(program, block, added.entry(modulus).or_default(), &estimator, moves);
    }
}
