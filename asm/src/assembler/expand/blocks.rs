//! Control flow: jumps, calls, and the blocks `.when`, `.while` and `.for`.

use super::value::Value;
use super::{Expander, Place, only_operand};
use crate::assembler::program::{Flow, Kind, LabelId, Operand, Step};
use crate::assembler::syntax::diagnostic::Result;
use crate::assembler::syntax::{Block, ExprKind, Statement};
use crate::spec::isa::op;

pub const CONTROL: [&str; 7] = ["jmp", "br", "call", "ret", "halt", "reveal", "repoint"];

impl Expander<'_> {
    /// Expands a control instruction, and says whether `name` is one.
    pub(super) fn control_flow(
        &mut self,
        name: &str,
        values: &[Value],
        place: &Place,
    ) -> Result<bool> {
        let step = |flow| Step { flow, ..Step::default() };
        match (name, values) {
            ("jmp", &[Value::Label(label)]) => self.jump(label, place),
            ("br", [test, Value::Label(label)]) => self.branch(test, true, *label, place)?,
            ("call", &[Value::Procedure(index)]) => {
                let procedure = &mut self.procedures[index];
                procedure.called = true;
                let (start, link) = (procedure.start, Operand::Register(procedure.link));
                self.step(step(Flow::Call(start)), place);
                self.scalar(op::CALL, link, Operand::None, Operand::Label(start), place);
            }
            ("ret", []) => {
                let index =
                    self.body.procedure.ok_or_else(|| place.error("`ret` belongs in a `.proc`"))?;
                self.step(step(Flow::Return), place);
                let link = Operand::Register(self.procedures[index].link);
                self.scalar(op::RET, link, Operand::None, Operand::None, place);
            }
            ("halt", []) => {
                let finish = self
                    .body
                    .finish
                    .ok_or_else(|| place.error("a procedure ends with `ret` or `fail`"))?;
                self.jump(finish, place);
            }
            ("reveal", [Value::Register(id), Value::Text(reason)]) if !reason.trim().is_empty() => {
                self.step(
                    Step { reads: vec![*id], reveals: Some(reason.clone()), ..Step::default() },
                    place,
                );
            }
            ("repoint", []) if self.body.procedure.is_some() => {
                return Err(place.error("`repoint` cannot stand in a `.proc`"));
            }
            ("repoint", []) => self.step(Step { repoints: true, ..Step::default() }, place),
            ("jmp", _) => return Err(place.error("`jmp` takes a label")),
            ("br", _) => return Err(place.error("`br` takes a small value and a label")),
            ("call", _) => return Err(place.error("`call` takes the name of a `.proc`")),
            ("ret" | "halt" | "repoint", _) => {
                return Err(place.error(format!("`{name}` takes no operands")));
            }
            ("reveal", _) => {
                return Err(place.error("`reveal` takes a register, and a reason in quotes"));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn jump(&mut self, label: LabelId, place: &Place) {
        self.jumps.push((label, self.body.number, place.site.clone()));
        self.step(Step { flow: Flow::Jump(label), ..Step::default() }, place);
        self.scalar(op::JMP, Operand::None, Operand::None, Operand::Label(label), place);
    }

    /// Jumps if the truth of `test` is `wanted`.
    pub(super) fn branch(
        &mut self,
        test: &Value,
        wanted: bool,
        label: LabelId,
        place: &Place,
    ) -> Result<()> {
        let mut reads = Vec::new();
        self.small_reads(test, place, &mut reads)?;
        let pair =
            |operator, a: &Value, b: &Value| Value::formula(operator, [a.clone(), b.clone()]);
        match test {
            Value::Number(_) => {
                if (test.as_u32() != Some(0)) == wanted {
                    self.jump(label, place);
                }
                return Ok(());
            }
            // The core jumps on zero or on not zero, so a negation costs nothing.
            Value::Formula(operator, operands) => match (&**operator, &operands[..]) {
                ("!", [a]) => return self.branch(a, !wanted, label, place),
                ("==", [a, b]) if b.as_u32() == Some(0) => {
                    return self.branch(a, !wanted, label, place);
                }
                ("!=", [a, b]) => return self.branch(&pair("==", a, b), !wanted, label, place),
                (">=", [a, b]) | ("<=", [b, a]) => {
                    return self.branch(&pair("<", a, b), !wanted, label, place);
                }
                _ => {}
            },
            _ => {}
        }
        self.jumps.push((label, self.body.number, place.site.clone()));
        self.step(
            Step { flow: Flow::Branch(label), timed: reads.clone(), reads, ..Step::default() },
            place,
        );
        let in_use = self.temporaries.in_use;
        let test = self.in_register(test, place)?;
        self.scalar(
            if wanted { op::JNZ } else { op::JZ },
            test,
            Operand::None,
            Operand::Label(label),
            place,
        );
        self.temporaries.in_use = in_use;
        Ok(())
    }

    pub(super) fn scoped(&mut self, statements: &[Statement], place: &Place) -> Result<()> {
        let inner = self.inner(place);
        self.statements(statements, &inner)
    }

    pub(super) fn when(&mut self, block: &Block, place: &Place) -> Result<()> {
        let test = self.evaluate(only_operand(&block.head)?, place)?;
        let (otherwise, end) = (self.new_label(), self.new_label());
        self.branch(&test, false, otherwise, place)?;
        self.scoped(&block.body, place)?;
        if !block.otherwise.is_empty() {
            self.jump(end, place);
        }
        self.place_label(otherwise);
        self.scoped(&block.otherwise, place)?;
        self.place_label(end);
        Ok(())
    }

    pub(super) fn repeat_while(&mut self, block: &Block, place: &Place) -> Result<()> {
        let test = self.evaluate(only_operand(&block.head)?, place)?;
        let (body, check) = (self.new_label(), self.new_label());
        self.jump(check, place);
        self.place_label(body);
        self.scoped(&block.body, place)?;
        self.place_label(check);
        self.branch(&test, true, body, place)
    }

    pub(super) fn loop_register(&mut self, name: &str, place: &Place) -> Value {
        Value::Register(if place.trusted {
            self.temporary(place)
        } else {
            self.add_small(name, place.site.span)
        })
    }

    pub(super) fn assign(&mut self, register: &Value, value: Value, place: &Place) -> Result<()> {
        self.instruction("mov", vec![register.clone(), value], place)
    }

    /// `.for i in first..end` or `.for bit in integer`, with an optional `from_top`.
    pub(super) fn repeat_for(&mut self, block: &Block, place: &Place) -> Result<()> {
        let usage = || {
            place.error("expected `.for NAME in FIRST..END` or `.for NAME in INTEGER`, then maybe `, from_top`")
        };
        let (arg, options) = block.head.args.split_first().ok_or_else(usage)?;
        let name = match &arg.words[..] {
            [name, keyword] if keyword.eq_ignore_ascii_case("in") && arg.key.is_none() => name,
            _ => return Err(usage()),
        };
        let from_top = match options {
            [] => false,
            [option] if option.expr.name()?.eq_ignore_ascii_case("from_top") => true,
            _ => return Err(usage()),
        };
        let in_use = self.temporaries.in_use;
        let variable = self.loop_register(name, place);
        let inner = self.inner(place);
        self.scopes.define(inner.scope, name, variable.clone(), arg.expr.span)?;
        let body = |expander: &mut Self| expander.statements(&block.body, &inner);
        match &arg.expr.kind {
            ExprKind::Apply(operator, ends) if operator == ".." => {
                let range = (self.evaluate(&ends[0], place)?, self.evaluate(&ends[1], place)?);
                self.counted(&variable, range, from_top, place, body)?
            }
            _ => match self.evaluate(&arg.expr, place)? {
                Value::Register(id) if self.program.registers[id].kind != Kind::Integer => {
                    return Err(usage());
                }
                integer @ (Value::Register(_) | Value::Number(_)) => {
                    self.each_bit(&variable, integer, from_top, place, body)?
                }
                _ => return Err(usage()),
            },
        }
        self.temporaries.in_use = in_use;
        Ok(())
    }

    /// Both ends of the range are read once, before the first pass.
    pub(super) fn counted(
        &mut self,
        counter: &Value,
        (first, end): (Value, Value),
        from_top: bool,
        place: &Place,
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let runs_once =
            matches!((first.as_u32(), end.as_u32()), (Some(first), Some(end)) if first < end);
        let (from, mut limit) = if from_top { (end, first) } else { (first, end) };
        self.assign(counter, from, place)?;
        if limit.as_u32().is_none() {
            let register = self.loop_register("the loop's limit", place);
            self.assign(&register, limit, place)?;
            limit = register;
        }
        let more = match (from_top, limit.as_u32()) {
            (true, Some(0)) => counter.clone(),
            (true, _) => Value::formula("<", [limit, counter.clone()]),
            (false, _) => Value::formula("<", [counter.clone(), limit]),
        };
        let stepped = |operator| Value::formula(operator, [counter.clone(), Value::number(1)]);
        let (again, check) = (self.new_label(), self.new_label());
        if !runs_once {
            self.jump(check, place);
        }
        self.place_label(again);
        if from_top {
            self.assign(counter, stepped("-"), place)?;
        }
        body(self)?;
        if !from_top {
            self.assign(counter, stepped("+"), place)?;
        }
        self.place_label(check);
        self.branch(&more, true, again, place)
    }
}
