//! Control flow: jumps, calls, and the blocks `.when`, `.while` and `.for`.

use super::Expander;
use super::environment::Environment;
use super::macros::MacroKind;
use super::options::only_operand;
use super::value::Value;
use crate::assembler::program::{Flow, Kind, LabelId, Operand, Repoints, Step};
use crate::assembler::syntax::diagnostic::Result;
use crate::assembler::syntax::{Block, Expr, ExprKind, Statement};
use crate::spec::isa::op;

pub const CONTROL: [&str; 7] = ["jmp", "br", "call", "ret", "halt", "reveal", "repoint"];

impl Expander<'_> {
    /// Expands a control instruction, and says whether `name` is one.
    pub(super) fn control_flow(
        &mut self,
        name: &str,
        values: &[Value],
        env: &Environment,
    ) -> Result<bool> {
        self.loops.exits +=
            usize::from(["jmp", "br", "ret", "halt"].contains(&name) && !env.trusted);
        if name == "repoint" {
            self.budget.spend_repoint(env)?;
        }
        let step = |flow| Step { flow, ..Step::default() };
        match (name, values) {
            ("jmp", &[Value::Label(label)]) => self.emitter.jump(label, env),
            ("br", [test, Value::Label(label)]) => self.branch(test, true, *label, env)?,
            ("call", [Value::Procedure(index), operands @ ..]) => {
                self.call(*index, operands, env)?
            }
            ("ret", []) => {
                let index =
                    self.body.procedure.ok_or_else(|| env.error("`ret` belongs in a `.proc`"))?;
                self.emitter.step(step(Flow::Return), env);
                let link = Operand::Register(self.procedures[index].link);
                self.emitter.scalar(op::RET, link, Operand::None, Operand::None, env);
            }
            ("halt", []) => {
                let finish = self.body.finish.ok_or_else(|| {
                    env.error(
                        "`halt` cannot stand in a `.proc`; a procedure ends with `ret` or `fail`",
                    )
                })?;
                self.emitter.jump(finish, env);
            }
            ("reveal", [Value::Register(id), Value::Text(reason)]) if !reason.trim().is_empty() => {
                self.emitter.step(
                    Step { reads: vec![*id], reveals: Some(reason.clone()), ..Step::default() },
                    env,
                );
            }
            ("repoint", _) if self.body.procedure.is_some() => {
                return Err(env.error("`repoint` cannot stand in a `.proc`"));
            }
            ("repoint", []) => {
                self.emitter.step(Step { repoints: Some(Repoints::Fresh), ..Step::default() }, env)
            }
            ("repoint", [Value::Text(which)]) if which.eq_ignore_ascii_case("all") => {
                self.emitter.step(Step { repoints: Some(Repoints::All), ..Step::default() }, env)
            }
            ("repoint", _) => return Err(env.error("`repoint` takes no operands, or \"all\"")),
            ("jmp", _) => return Err(env.error("`jmp` takes a label")),
            ("br", _) => return Err(env.error("`br` takes a small value and a label")),
            ("call", _) => {
                return Err(env.error("`call` takes the name of a `.proc`, and then its operands"));
            }
            ("ret" | "halt", _) => {
                return Err(env.error(format!("`{name}` takes no operands")));
            }
            ("reveal", _) => {
                return Err(env.error("`reveal` takes a register, and a reason in quotes"));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Jumps if the truth of `test` is `wanted`.
    pub(super) fn branch(
        &mut self,
        test: &Value,
        wanted: bool,
        label: LabelId,
        env: &Environment,
    ) -> Result<()> {
        let (test, mut reads) = (&self.loaded(test, env)?, Vec::new());
        self.small_reads(test, env, &mut reads)?;
        let pair =
            |operator, a: &Value, b: &Value| Value::formula(operator, [a.clone(), b.clone()]);
        match test {
            Value::Number(_) => {
                if (test.as_u32() != Some(0)) == wanted {
                    self.emitter.jump(label, env);
                }
                return Ok(());
            }
            // The core jumps on zero or on not zero, so a negation costs nothing.
            Value::Formula(operator, operands) => match (&**operator, &operands[..]) {
                ("!", [a]) => return self.branch(a, !wanted, label, env),
                ("==", [a, b]) if b.as_u32() == Some(0) => {
                    return self.branch(a, !wanted, label, env);
                }
                ("!=", [a, b]) => return self.branch(&pair("==", a, b), !wanted, label, env),
                (">=", [a, b]) | ("<=", [b, a]) => {
                    return self.branch(&pair("<", a, b), !wanted, label, env);
                }
                _ => {}
            },
            _ => {}
        }
        self.emitter.note_jump(label, env);
        self.emitter.step(
            Step {
                flow: Flow::Branch(label),
                timed: reads.clone(),
                reads,
                measures: test.measured(),
                ..Step::default()
            },
            env,
        );
        let in_use = self.emitter.temporaries_in_use();
        let test = self.in_register(test, env)?;
        self.emitter.scalar(
            if wanted { op::JNZ } else { op::JZ },
            test,
            Operand::None,
            Operand::Label(label),
            env,
        );
        self.emitter.release_temporaries(in_use);
        Ok(())
    }

    /// A body that may be skipped.
    pub(super) fn scoped(&mut self, statements: &[Statement], env: &Environment) -> Result<()> {
        let inner = self.inner(env);
        self.maybe_run(|expander| expander.statements(statements, &inner))
    }

    pub(super) fn when(&mut self, block: &Block, env: &Environment) -> Result<()> {
        let test = self.evaluate(only_operand(&block.head)?, env)?;
        let (otherwise, end) = (self.emitter.new_label(), self.emitter.new_label());
        self.branch(&test, false, otherwise, env)?;
        self.scoped(&block.body, env)?;
        if !block.otherwise.is_empty() {
            self.emitter.jump(end, env);
        }
        self.emitter.put_label(otherwise);
        self.scoped(&block.otherwise, env)?;
        self.emitter.put_label(end);
        Ok(())
    }

    pub(super) fn repeat_while(&mut self, block: &Block, env: &Environment) -> Result<()> {
        let test = self.evaluate(only_operand(&block.head)?, env)?;
        let (body, check) = (self.emitter.new_label(), self.emitter.new_label());
        self.emitter.jump(check, env);
        self.emitter.put_label(body);
        self.scoped(&block.body, env)?;
        self.emitter.put_label(check);
        self.branch(&test, true, body, env)
    }

    pub(super) fn loop_register(&mut self, name: &str, env: &Environment) -> Value {
        Value::Register(if env.trusted {
            self.temporary(env)
        } else {
            self.registers.add_small(name, env.site.span)
        })
    }

    pub(super) fn assign(
        &mut self,
        register: &Value,
        value: Value,
        env: &Environment,
    ) -> Result<()> {
        self.instruction("mov", vec![register.clone(), value], env)
    }

    fn loop_limit(&self, expr: &Expr, env: &Environment) -> Result<Value> {
        let limit = self.evaluate(expr, env)?;
        if self.is_of_kind(MacroKind::Small, &limit) {
            return Ok(limit);
        }
        let found = match limit {
            Value::Formula(..) => "a formula with something else in it".into(),
            _ => self.registers.describe(&limit),
        };
        let error =
            expr.span.error(format!("a loop's limit must be a small (0 to 65535), not {found}"));
        Err(error
            .help("`bits n, a, 0, 16` makes a small of an integer; for more turns, use `.times`"))
    }

    /// `.for i in first..end` or `.for bit in integer`, with an optional `from_top`.
    pub(super) fn repeat_for(&mut self, block: &Block, env: &Environment) -> Result<()> {
        let usage = || {
            env.error("expected `.for NAME in FIRST..END` or `.for NAME in INTEGER`, then maybe `, from_top`")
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
        let in_use = self.emitter.temporaries_in_use();
        let variable = self.loop_register(name, env);
        let inner = self.inner(env);
        self.scopes.define(inner.scope, name, variable.clone(), arg.expr.span)?;
        let body = |expander: &mut Self| expander.statements(&block.body, &inner);
        match &arg.expr.kind {
            ExprKind::Apply(operator, ends) if operator == ".." => {
                let range = (self.loop_limit(&ends[0], env)?, self.loop_limit(&ends[1], env)?);
                let ends = range.0.as_u32().zip(range.1.as_u32());
                self.counted(&variable, range, from_top, env, |expander| {
                    expander.run_for_each(&variable, ends, body)
                })?
            }
            _ => match self.evaluate(&arg.expr, env)? {
                Value::Register(id) if self.registers[id].kind != Kind::Integer => {
                    return Err(usage());
                }
                integer @ (Value::Register(_) | Value::Number(_)) => {
                    self.each_bit(&variable, integer, from_top, env, |expander| {
                        expander.maybe_run(body)
                    })?
                }
                _ => return Err(usage()),
            },
        }
        self.emitter.release_temporaries(in_use);
        Ok(())
    }

    /// `.repeat i in first..end` expands its body once for each constant i.
    pub(super) fn repeat_at_assembly(&mut self, block: &Block, env: &Environment) -> Result<()> {
        let usage = || env.error("expected `.repeat NAME in FIRST..END`");
        let [arg] = &block.head.args[..] else { return Err(usage()) };
        let (name, ends) = match (&arg.words[..], &arg.expr.kind, &arg.key) {
            ([name, keyword], ExprKind::Apply(operator, ends), None)
                if keyword.eq_ignore_ascii_case("in") && operator == ".." =>
            {
                (name, ends)
            }
            _ => return Err(usage()),
        };
        let end = |at: usize| self.constant_in(&ends[at], env, 0..=u32::MAX);
        for number in end(0)?..end(1)? {
            self.count_statement(env)?;
            let inner = self.inner(env);
            self.scopes.define(inner.scope, name, Value::number(number), arg.expr.span)?;
            self.statements(&block.body, &inner)?;
        }
        Ok(())
    }

    /// Both ends of the range are read once, before the first pass.
    pub(super) fn counted(
        &mut self,
        counter: &Value,
        (first, end): (Value, Value),
        from_top: bool,
        env: &Environment,
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let runs_once =
            matches!((first.as_u32(), end.as_u32()), (Some(first), Some(end)) if first < end);
        let (from, mut limit) = if from_top { (end, first) } else { (first, end) };
        self.assign(counter, from, env)?;
        if limit.as_u32().is_none() {
            let register = self.loop_register("the loop's limit", env);
            self.assign(&register, limit, env)?;
            limit = register;
        }
        let more = match (from_top, limit.as_u32()) {
            (true, Some(0)) => counter.clone(),
            (true, _) => Value::formula("<", [limit, counter.clone()]),
            (false, _) => Value::formula("<", [counter.clone(), limit]),
        };
        let stepped = |operator| Value::formula(operator, [counter.clone(), Value::number(1)]);
        let (again, check) = (self.emitter.new_label(), self.emitter.new_label());
        if !runs_once {
            self.emitter.jump(check, env);
        }
        self.emitter.put_label(again);
        if from_top {
            self.assign(counter, stepped("-"), env)?;
        }
        body(self)?;
        if !from_top {
            self.assign(counter, stepped("+"), env)?;
        }
        self.emitter.put_label(check);
        self.branch(&more, true, again, env)
    }
}
