//! All that is known before a word, and what the word makes of it.

use super::Doubt;
use super::numbers::Numbers;
use super::pointers::{Choice, Pointers};
use super::scale::{Scale, SetUp, Size};
use super::sizes::{self, Sizes};
use super::waits::{Touched, Unfinished};
use super::words::Word;
use crate::assembler::program::{Arithmetic, Kind};
use crate::spec::isa::{constant, instruction_field, op};
use crate::spec::row::{Row, Source};
use std::collections::BTreeMap;
use std::rc::Rc;

const SHAPE: u32 = Source::SHAPE.register(0);

#[derive(Clone)]
pub struct State {
    context: Option<u32>,
    /// By context.
    set_ups: Rc<BTreeMap<u32, Rc<SetUp>>>,
    /// What the word before has loaded, and where.
    literal: Option<(u32, u32)>,
    pointers: Pointers,
    sizes: Sizes,
    unfinished: Unfinished,
}

impl State {
    pub fn at_start() -> State {
        State {
            context: None,
            set_ups: Rc::default(),
            literal: None,
            pointers: Pointers::default(),
            sizes: Sizes::unknown(),
            unfinished: Unfinished::default(),
        }
    }

    /// Keeps what holds in both. Says whether that changed anything.
    pub fn merge(&mut self, other: &State) -> bool {
        let before = (self.context, self.literal, self.set_ups.len());
        self.context = self.context.filter(|_| self.context == other.context);
        self.literal = self.literal.filter(|_| self.literal == other.literal);
        if !Rc::ptr_eq(&self.set_ups, &other.set_ups) {
            Rc::make_mut(&mut self.set_ups)
                .retain(|context, set_up| other.set_ups.get(context) == Some(set_up));
        }
        self.pointers.merge(&other.pointers)
            | self.sizes.merge(&other.sizes)
            | self.unfinished.merge(&other.unfinished)
            | (before != (self.context, self.literal, self.set_ups.len()))
    }

    fn set_up(&self) -> Rc<SetUp> {
        self.context.and_then(|context| self.set_ups.get(&context)).cloned().unwrap_or_default()
    }

    fn replace_set_up(&mut self, set_up: SetUp) -> Result<(), Doubt> {
        let context = self.context.ok_or("it may set up another modulus")?;
        Rc::make_mut(&mut self.set_ups).insert(context, Rc::new(set_up));
        Ok(())
    }

    /// For any word but a call of a built-in procedure.
    pub fn follow(&mut self, word: &Word, numbers: &Numbers) -> Result<(), Doubt> {
        let prepared = word.step.into_iter().flat_map(|step| &step.prepares);
        for &(table, _) in prepared.filter(|(_, entries)| entries >> numbers.entry & 1 == 1) {
            self.sizes.empty_table(numbers.words.linked.numbers[table]);
        }
        let literal = self.literal.take();
        match numbers.words.rows(word) {
            Some(rows) => self.run(word, rows, numbers),
            None => self.compute(word, literal, numbers),
        }
    }

    /// Each of them writes a number by a linear row, which waits for all that came before.
    pub fn call_built_in(&mut self, word: &Word, numbers: &Numbers) -> Result<(), Doubt> {
        self.unfinished.finish_all();
        if word.sets_modulus() {
            self.replace_set_up(SetUp::default())?;
        }
        let enters = word.step.is_some_and(|step| step.arithmetic == Some(Arithmetic::Enter));
        self.trust_heading(word, enters.then_some(sizes::ENTERED), numbers)
    }

    /// The residues that the line's heading writes are of this size, or else just within the bound.
    fn trust_heading(
        &mut self,
        word: &Word,
        size: Option<Size>,
        numbers: &Numbers,
    ) -> Result<(), Doubt> {
        for &id in word.step.into_iter().flat_map(|step| &step.writes) {
            let declared = &numbers.words.program.registers[id];
            if declared.modulus().is_some() {
                let set_up = self.set_up();
                let scale = set_up.scale(numbers)?;
                let size = scale.rounded(size.unwrap_or(scale.bound));
                self.sizes.write(
                    numbers.words.linked.numbers[id],
                    size,
                    !declared.is_table(),
                    scale,
                );
            }
        }
        Ok(())
    }

    fn compute(
        &mut self,
        word: &Word,
        literal: Option<(u32, u32)>,
        numbers: &Numbers,
    ) -> Result<(), Doubt> {
        let ([d, a, b], wide) = (word.operands(), word.get(instruction_field::WIDE));
        let opcode = word.get(instruction_field::OPCODE);
        match opcode {
            op::CONTEXT => self.context = Some(wide & !constant::CONTEXT_REGISTERS),
            op::LI => self.literal = Some((d.register, wide)),
            op::SETLEN if d.register == SHAPE => {
                let digits = match word.get(instruction_field::IMMEDIATE) {
                    1 => Some(b.register),
                    _ => literal.filter(|&(register, _)| register == b.register).map(|it| it.1),
                };
                self.replace_set_up(SetUp::with_digits(digits))?;
            }
            op::CMOV if numbers.is_residue(d) => {
                let (to, choice) = (numbers.named(d), self.pointers.choice(a, numbers));
                let to =
                    to.filter(|_| !choice.is_empty()).ok_or("it may lose a residue's address")?;
                for from in choice {
                    self.sizes.rename(from, to);
                    self.unfinished.rename(from, to);
                }
            }
            _ => {}
        }
        self.pointers.follow(word, opcode, numbers);
        Ok(())
    }

    fn on_port(&self, word: &Word, source: Source, numbers: &Numbers) -> Choice {
        word.on_port(source).map(|it| self.pointers.choice(it, numbers)).unwrap_or_default()
    }

    fn run(&mut self, word: &Word, rows: &[Row], numbers: &Numbers) -> Result<(), Doubt> {
        let is_users = numbers.words.runs_users_rows(word);
        for row in rows {
            self.issue(word, row, !is_users && row.is_on_residues(), numbers)?;
        }
        let Some(first) = rows.iter().position(Row::writes) else { return Ok(()) };
        let rows = &rows[first..];
        let written = self.on_port(word, rows[0].sources.d, numbers);
        let is_array = |&number: &_| matches!(numbers.declared(number).kind, Kind::Array { .. });
        if is_users {
            self.trust_heading(word, None, numbers)
        } else if rows.iter().all(Row::is_on_residues) && !written.is_empty() {
            let set_up = self.set_up();
            self.write_residue(word, rows, &written, (set_up.scale(numbers)?, numbers))
        } else if word.sets_modulus() {
            self.copy_part(word, numbers)
        } else if !written.is_empty() && written.iter().all(is_array) {
            // It marks an entry as written.
            Ok(())
        } else {
            self.trust_heading(word, None, numbers)
        }
    }

    fn issue(
        &mut self,
        word: &Word,
        row: &Row,
        is_checked: bool,
        numbers: &Numbers,
    ) -> Result<(), Doubt> {
        self.unfinished.wait_for(row);
        let must_check = row.waits.queued || (is_checked && !row.waits.follows_products());
        if !must_check && !row.is_product() {
            return Ok(());
        }
        let sources = [row.sources.a, row.sources.b, row.sources.d];
        let choices = sources.map(|source| self.on_port(word, source, numbers));
        let is_lost =
            |(&source, choice): (&Source, &Choice)| source != Source::NONE && choice.is_empty();
        if must_check && sources.iter().zip(&choices).any(is_lost) {
            return Err("it passes other rows, but the address of an operand is not known");
        }
        let [a, b, writes] = choices;
        let touched = Touched { reads: &a | &b, writes };
        if must_check {
            self.unfinished.check(row, &touched, numbers)?;
        }
        self.unfinished.issue(row, &touched);
        Ok(())
    }

    fn write_residue(
        &mut self,
        word: &Word,
        rows: &[Row],
        written: &Choice,
        (scale, numbers): (&Scale, &Numbers),
    ) -> Result<(), Doubt> {
        let read = |source| match source {
            Source::NONE => Ok(0),
            _ => self.sizes.read(&self.on_port(word, source, numbers), scale, numbers),
        };
        let size =
            sizes::result(rows, [read(rows[0].sources.a)?, read(rows[0].sources.b)?], scale)?;
        for &number in written {
            let replaces = written.len() == 1 && !numbers.declared(number).is_table();
            self.sizes.write(number.register, size, replaces, scale);
        }
        Ok(())
    }

    /// A `setmod` of a constant copies each part of the context from the image's constants.
    fn copy_part(&mut self, word: &Word, numbers: &Numbers) -> Result<(), Doubt> {
        let [d, a, _] = word.operands();
        match numbers.named(a).filter(|&number| numbers.declared(number).is_constant()) {
            Some(source) if d.register < constant::CONTEXT_REGISTERS => {
                self.replace_set_up(self.set_up().with_part(Source::of_context(d.register), source))
            }
            _ => Ok(()),
        }
    }
}
