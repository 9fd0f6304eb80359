//! Matches an instruction's operands against the kinds that it declares, and expands its body.

use super::formula::LARGEST_SMALL;
use super::own::Own;
use super::parameter::{Mode, OperandKind, Parameter};
use super::value::Value;
use super::{Environment, Expander};
use crate::assembler::program::{Flow, Guard, Kind, Operand, RegisterId, Role, Step};
use crate::assembler::syntax::Block;
use crate::assembler::syntax::diagnostic::{Diagnostic, Result};
use crate::spec::isa::op;
use num_traits::Signed;
use std::rc::Rc;

/// One meaning of an instruction's name.
pub struct Overload {
    pub parameters: Vec<Parameter>,
    pub block: Rc<Block>,
    /// For a user's instruction, whose block holds rows.
    pub own: Option<Own>,
}

impl Expander<'_> {
    pub(super) fn define_instruction(&mut self, block: &Rc<Block>) -> Result<()> {
        let mut parameters = Vec::new();
        for (position, arg) in block.head.args.iter().enumerate() {
            let (kind, modes) =
                arg.words[usize::from(position == 0)..].split_last().expect("a built-in heading");
            parameters.push(Parameter {
                name: arg.expr.name()?.into(),
                kind: kind.parse().expect("a built-in kind"),
                mode: modes.concat().parse().expect("a built-in mode"),
            });
        }
        let overloads = self.instructions.entry(block.head.args[0].words[0].clone()).or_default();
        overloads.push(Rc::new(Overload { parameters, block: block.clone(), own: None }));
        Ok(())
    }

    pub(super) fn use_built_in(
        &mut self,
        name: &str,
        values: Vec<Value>,
        env: &Environment,
    ) -> Result<()> {
        let definition =
            self.scopes.find_macro(self.machine_scope, name).expect("a built-in macro");
        let in_use = self.temporaries.in_use;
        self.use_macro(&definition, values, &Environment { trusted: true, ..env.clone() })?;
        self.temporaries.in_use = in_use;
        Ok(())
    }

    pub(super) fn accepts(&self, kind: OperandKind, mode: Mode, value: &Value) -> bool {
        use OperandKind::{Constant, Integer, Modulus, Place, Residue, Small, Text};
        match (kind, value) {
            (_, Value::Register(id)) => matches!(
                (kind, &self.program.registers[*id].kind),
                (Small | Place, Kind::Small)
                    | (Integer, Kind::Integer)
                    | (Residue, Kind::Residue { .. })
                    | (Modulus, Kind::Modulus)
            ),
            (Small | Place, Value::Window(_)) | (Text, Value::Text(_)) => true,
            (Residue, Value::Element(..)) => mode != Mode::Renamed,
            _ if mode.writes() => false,
            (Small | Place, Value::Formula(..)) => true,
            (Small | Place | Constant, Value::Number(_)) => {
                value.as_u32().is_some_and(|n| n <= LARGEST_SMALL)
            }
            (Integer, Value::Number(number)) => !number.is_negative(),
            _ => false,
        }
    }

    fn choose(
        &self,
        name: &str,
        overloads: &[Rc<Overload>],
        values: &[Value],
        env: &Environment,
    ) -> Result<Rc<Overload>> {
        let fits =
            |overload: &&Rc<Overload>| {
                overload.parameters.len() == values.len()
                    && overload.parameters.iter().zip(values).all(|(parameter, value)| {
                        self.accepts(parameter.kind, parameter.mode, value)
                    })
            };
        overloads.iter().find(fits).cloned().ok_or_else(|| {
            let kinds = |overload: &Rc<Overload>| {
                let kinds: Vec<String> =
                    overload.parameters.iter().map(|p| p.kind.to_string()).collect();
                format!("({})", kinds.join(", "))
            };
            let takes: Vec<String> = overloads.iter().map(kinds).collect();
            let given: Vec<String> = values.iter().map(|value| self.describe(value)).collect();
            let given = if given.is_empty() { "nothing".into() } else { given.join(", ") };
            let message = format!("`{name}` takes {}, but is given {given}", takes.join(" or "));
            Diagnostic { help: self.kind_help(name, values), ..env.error(message) }
        })
    }

    /// Expands a built-in instruction, whatever the user has given its name to.
    pub(super) fn instruction(
        &mut self,
        name: &str,
        values: Vec<Value>,
        env: &Environment,
    ) -> Result<()> {
        if self.control_flow(name, &values, env)? {
            return Ok(());
        }
        self.one_of(name, &self.instructions[name].clone(), values, env)
    }

    /// Expands the first overload that takes these operands.
    pub(super) fn one_of(
        &mut self,
        name: &str,
        overloads: &[Rc<Overload>],
        values: Vec<Value>,
        env: &Environment,
    ) -> Result<()> {
        let overload = self.choose(name, overloads, &values, env)?;
        let mut operands = Vec::new();
        for (parameter, value) in overload.parameters.iter().zip(values) {
            operands.push(match value {
                Value::Number(number) if parameter.kind == OperandKind::Integer => {
                    Value::Register(self.constant_register(number.into_parts().1, env)?)
                }
                other => other,
            });
        }
        if !env.trusted {
            let step = self.declared_step(&overload, &operands, env)?;
            self.step(step, env);
        }

        let in_use = self.temporaries.in_use;
        let body =
            self.inner(&Environment { scope: self.machine_scope, trusted: true, ..env.clone() });
        let in_place = operands.iter().skip(1).any(|source| source.shares_register(&operands[0]));
        // Last first, so that an entry is checked as a source before it is marked as the destination.
        for (parameter, value) in overload.parameters.iter().zip(operands).rev() {
            let value = match value {
                Value::Element(table, index) => {
                    self.element(table, &index, parameter.mode.writes(), &body)?
                }
                formula if parameter.mode == Mode::Inline => formula,
                other => self.settled(&other, env)?,
            };
            if parameter.mode == Mode::Bound {
                let modulus = vec![value.clone()];
                self.guarded(Guard::OnlyIfMixed, |this| {
                    this.use_built_in("refuse_empty_modulus", modulus, &body)
                })?;
            }
            self.scopes.define(body.scope, &parameter.name, value, env.site.span)?;
        }
        match &overload.own {
            Some(own) => self.run_own(own, &overload.parameters, in_place, &body)?,
            None => self.statements(&overload.block.body, &body)?,
        }
        self.temporaries.in_use = in_use;
        Ok(())
    }

    fn declared_step(
        &mut self,
        overload: &Overload,
        operands: &[Value],
        env: &Environment,
    ) -> Result<Step> {
        let mut step = Step::default();
        let mut modulus: Option<RegisterId> = None;
        for (parameter, value) in overload.parameters.iter().zip(operands) {
            let mut reads = Vec::new();
            match value {
                Value::Element(_, index) => self.small_reads(index, env, &mut reads)?,
                Value::Formula(..) => self.small_reads(value, env, &mut reads)?,
                _ => {}
            }
            if let &(Value::Register(id) | Value::Element(id, _)) = value {
                let register = &self.program.registers[id];
                if parameter.mode != Mode::Out {
                    reads.push(id);
                }
                if parameter.mode.writes() {
                    if !matches!(register.role, Role::Variable | Role::Output { .. }) {
                        return Err(env.error(format!(
                            "`{}` is read-only; copy it with `mov`",
                            register.name
                        )));
                    }
                    step.writes.push(id);
                }
                match (modulus, register.modulus()) {
                    (Some(first), Some(second)) if first != second => {
                        let [first, second] =
                            [first, second].map(|id| &self.program.registers[id].name);
                        return Err(env.error(format!(
                            "this mixes residues of two moduli, `{first}` and `{second}`"
                        )));
                    }
                    (_, second) => modulus = modulus.or(second),
                }
                match parameter.mode {
                    Mode::Renamed => step.renames.push(id),
                    Mode::Bound => step.binds = Some(id),
                    _ => {}
                }
            }
            match parameter.mode {
                Mode::Public => step.timed.extend(&reads),
                Mode::Fatal => (step.flow, step.fails) = (Flow::Stop, true),
                _ => {}
            }
            step.reads.extend(reads);
        }
        step.reads.splice(0..0, modulus);
        step.scratch.extend(operands.iter().flat_map(Value::measured));
        step.doomed = self.certain_error(&step, operands);
        Ok(step)
    }

    /// A register that points at one entry of a table.
    fn element(
        &mut self,
        table: RegisterId,
        index: &Value,
        written: bool,
        env: &Environment,
    ) -> Result<Value> {
        let Kind::Table { entries, modulus } = self.program.registers[table].kind else {
            unreachable!("only a table has elements");
        };
        let pointer = self.temporary(env);
        let in_use = self.temporaries.in_use;
        let mut index = self.settled(index, env)?;
        match index.as_u32() {
            Some(index) if index >= entries => {
                return Err(
                    env.error(format!("index {index} is past the end of a table of {entries}"))
                );
            }
            Some(_) => {}
            None => {
                let bounded = Value::Register(self.temporary(env));
                self.use_built_in(
                    "bound_index",
                    vec![bounded.clone(), index, Value::number(entries)],
                    env,
                )?;
                index = bounded;
            }
        }
        let index = self.in_register(&index, env)?;
        self.scalar(op::INDEX, Operand::None, index, Operand::NumberOf(table), env);
        let entry = vec![Value::Register(pointer)];
        if written {
            self.use_built_in("write_entry", entry, env)?;
        } else {
            let with_modulus = [entry.clone(), vec![Value::Register(modulus)]].concat();
            self.guarded(Guard::AtOnceIfPublic, |this| {
                this.use_built_in("read_entry", entry, env)
            })?;
            self.guarded(Guard::OnlyIfMixed, |this| {
                this.use_built_in("avoid_unset_entry", with_modulus, env)
            })?;
        }
        self.temporaries.in_use = in_use;
        Ok(Value::Pointer { register: pointer, modulus })
    }
}
