//! Entries and procedures: the bodies of code that make up a program.

use super::scope::ScopeId;
use super::value::Value;
use super::{Expander, Place, Temporaries, only_operand};
use crate::assembler::program::{Entry, Flow, Item, LabelId, Operand, RegisterId, Role, Step};
use crate::assembler::syntax::diagnostic::{Result, Span};
use crate::assembler::syntax::{Block, Statement};
use crate::spec::isa::{constant, op};
use std::rc::Rc;

/// The code being expanded. Jumps stay inside one body.
#[derive(Default)]
pub struct Body {
    pub number: usize,
    pub scope: ScopeId,
    pub procedure: Option<usize>,
    /// Where `halt` goes, in an entry.
    pub finish: Option<LabelId>,
    /// Entries met at the top of the program, to expand once all of it is declared.
    entries: Vec<Rc<Block>>,
}

/// Each has a register for its return address, so calls need no stack and cannot recurse.
pub struct Procedure {
    block: Rc<Block>,
    place: Place,
    pub start: LabelId,
    pub link: RegisterId,
    pub called: bool,
    expanded: bool,
}

impl Expander<'_> {
    pub(super) fn declare_procedure(&mut self, block: &Rc<Block>, place: &Place) -> Result<()> {
        let name = only_operand(&block.head)?;
        self.scopes.define(
            place.scope,
            name.name()?,
            Value::Procedure(self.procedures.len()),
            name.span,
        )?;
        let (start, link) = (self.new_label(), self.add_small("a return address", name.span));
        let place = place.at(block.head.span);
        self.procedures.push(Procedure {
            block: block.clone(),
            place,
            start,
            link,
            called: false,
            expanded: false,
        });
        Ok(())
    }

    pub(super) fn declare_entry(&mut self, block: &Rc<Block>, place: &Place) -> Result<()> {
        if self.body.number != 1 || place.scope != self.body.scope {
            return Err(place.error("an entry stands at the top of the program"));
        }
        if self.body.entries.len() == constant::ENTRY_SLOTS as usize {
            return Err(
                place.error(format!("an image has at most {} entries", constant::ENTRY_SLOTS))
            );
        }
        self.body.entries.push(block.clone());
        Ok(())
    }

    fn begin_body(&mut self, scope: ScopeId, procedure: Option<usize>) -> LabelId {
        let finish = procedure.is_none().then(|| self.new_label());
        self.body =
            Body { number: self.body.number + 1, scope, procedure, finish, entries: Vec::new() };
        self.temporaries = Temporaries::default();
        self.current_step = None;
        let start = match procedure {
            Some(index) => self.procedures[index].start,
            None => self.new_label(),
        };
        self.place_label(start);
        start
    }

    pub(super) fn whole_program(&mut self, statements: &[Statement], place: &Place) -> Result<()> {
        let code = self.begin_body(place.scope, None);
        self.statements(statements, place)?;
        let entries = std::mem::take(&mut self.body.entries);
        let first_step = self.program.items.iter().find_map(|item| match item {
            Item::Step(step, site) if !step.unknown => Some(site),
            _ => None,
        });
        let first_probe = self.program.probes.first().map(|probe| &probe.site);
        match (first_step.or(first_probe), entries.is_empty()) {
            (Some(_), true) => self.finish_entry("main", place.site.span, code, place)?,
            (Some(site), false) => {
                return Err(site.error("in a program with entries, code belongs in one of them"));
            }
            (None, true) if self.errors.is_empty() => {
                return Err(place.error("this program has no instructions"));
            }
            (None, true) => return Err(place.site.span.consequence()),
            (None, false) => {}
        }
        let shared = self.operands.declared.len();
        for block in entries {
            let heading = only_operand(&block.head)?;
            let (name, span) = (heading.name()?, heading.span);
            let place = self.inner(&place.at(block.head.span));
            if let Some(other) = self.program.entries.iter().find(|entry| entry.name == name) {
                let error = span.error("this entry is defined twice").note(other.span, "also here");
                self.report(error, &place)?;
            }
            self.operands.declared.truncate(shared);
            let code = self.begin_body(place.scope, None);
            self.statements(&block.body, &place)?;
            self.finish_entry(name, span, code, &place)?;
        }
        match self.jumps.iter().find(|(label, body, _)| self.placed.get(label) != Some(body)) {
            Some((_, _, site)) => Err(site.error("a jump cannot leave its entry or procedure")),
            None => Ok(()),
        }
    }

    /// Adds the code that publishes the outputs, and the code that opens the inputs before `code`.
    fn finish_entry(&mut self, name: &str, span: Span, code: LabelId, place: &Place) -> Result<()> {
        let is_input =
            |id: &RegisterId| matches!(self.program.registers[*id].role, Role::Input { .. });
        let (inputs, outputs): (Vec<_>, Vec<_>) =
            self.operands.declared.iter().copied().partition(is_input);
        let place = &place.at(span);

        self.instruction("halt", Vec::new(), place)?;
        self.place_label(self.body.finish.expect("an entry has one"));
        self.step(Step { flow: Flow::Stop, reads: outputs.clone(), ..Step::default() }, place);
        for &output in &outputs {
            self.use_built_in("publish", vec![Value::Register(output)], place)?;
        }
        self.scalar(op::HALT, Operand::None, Operand::None, Operand::None, place);

        let start = self.new_label();
        self.place_label(start);
        self.current_step = None;
        for &input in &inputs {
            self.use_built_in("open", vec![Value::Register(input)], place)?;
        }
        self.jump(code, place);

        self.expand_called_procedures()?;
        let inputs =
            inputs.iter().map(|id| (*id, self.operands.size_rules.get(id).cloned())).collect();
        self.program.entries.push(Entry { name: name.into(), span, start, inputs, outputs });
        Ok(())
    }

    fn expand_called_procedures(&mut self) -> Result<()> {
        while let Some(index) = self.procedures.iter().position(|p| p.called && !p.expanded) {
            let procedure = &mut self.procedures[index];
            procedure.expanded = true;
            let (block, outer) = (procedure.block.clone(), procedure.place.clone());
            let place = self.inner(&outer);
            self.begin_body(place.scope, Some(index));
            self.statements(&block.body, &place)?;
            self.instruction("ret", Vec::new(), &place)?;
        }
        Ok(())
    }
}
