//! Gets an instruction's operands into registers, and expands its body.

use super::Expander;
use super::environment::Environment;
use super::instruction_set::Overload;
use super::parameter::{Mode, OperandKind};
use super::records::ON_RECORDS;
use super::value::Value;
use crate::assembler::program::{Guard, RegisterId};
use crate::assembler::syntax::diagnostic::Result;
use std::rc::Rc;

impl Expander<'_> {
    pub(super) fn use_built_in(
        &mut self,
        name: &str,
        values: Vec<Value>,
        env: &Environment,
    ) -> Result<()> {
        let definition =
            self.scopes.find_macro(self.built_in_scope, name).expect("a built-in macro");
        let in_use = self.emitter.temporaries_in_use();
        self.use_macro(&definition, values, &Environment { trusted: true, ..env.clone() })?;
        self.emitter.release_temporaries(in_use);
        Ok(())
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
        if ON_RECORDS.contains(&name)
            && values.iter().any(|value| matches!(value, Value::Record(_)))
        {
            return self.on_each_field(name, &values, env);
        }
        let overloads =
            self.instruction_set.built_in(name).expect("a built-in instruction").to_vec();
        self.one_of(name, &overloads, values, env)
    }

    /// Expands the first overload that takes these operands.
    pub(super) fn one_of(
        &mut self,
        name: &str,
        overloads: &[Rc<Overload>],
        values: Vec<Value>,
        env: &Environment,
    ) -> Result<()> {
        let (mut operands, mut entries) = (Vec::new(), Vec::new());
        for value in &values {
            let value = self.with_parts_loaded(value, env)?;
            let stand_in = self.stand_in(&value, env);
            operands.push(stand_in.map_or_else(|| value.clone(), Value::Register));
            entries.push(stand_in.map(|register| (value, register)));
        }
        let overload = self.choose(name, overloads, &operands, env)?;
        self.refuse_other_length(name, &operands, env)?;
        let (mut stores, modulus) = (Vec::new(), self.registers.modulus_among(&operands));
        let reads_constant_string =
            overload.parameters.iter().zip(&operands).any(|(parameter, operand)| {
                parameter.kind != OperandKind::Text && operand.as_bytes().is_some()
            });
        // The sponge and the polynomial unit take bytes and no number, and want the first as the lowest.
        let little_endian = reads_constant_string
            && (overload.sponge.is_some()
                || overload.is_on_polynomials()
                || self.order_among(name, &operands, env)?);
        for ((parameter, operand), entry) in
            overload.parameters.iter().zip(&mut operands).zip(entries)
        {
            *operand = self.as_kind(operand, parameter.kind, (modulus, little_endian), env)?;
            let Some((mut entry, register)) = entry else { continue };
            if matches!(parameter.mode, Mode::InOut | Mode::Hashed) {
                entry = self.with_index_kept(entry, env)?;
            }
            if parameter.mode != Mode::Out {
                self.move_entry(&entry, register, false, env)?;
            }
            stores.extend(parameter.mode.writes().then_some((entry, register)));
        }
        self.expand_overload(&overload, operands, env)?;
        stores.iter().try_for_each(|(entry, register)| self.move_entry(entry, *register, true, env))
    }

    /// Gives a constant a register, where the instruction takes an integer or a residue. The other operands
    /// settle its modulus and its byte order.
    fn as_kind(
        &mut self,
        value: &Value,
        kind: OperandKind,
        (modulus, little_endian): (Option<RegisterId>, bool),
        env: &Environment,
    ) -> Result<Value> {
        if let (Some(string), OperandKind::Integer | OperandKind::Bytes) = (value.as_bytes(), kind)
        {
            value.check_as_string().map_err(|why| env.error(why))?;
            return Ok(Value::Register(self.registers.string_register(string, little_endian, env)));
        }
        match (value, kind, modulus) {
            (Value::Number(number), OperandKind::Integer | OperandKind::Bytes, _) => self
                .registers
                .constant_register(number.magnitude().clone(), env)
                .map(Value::Register),
            (Value::Number(number), OperandKind::Residue, Some(modulus)) => {
                self.constant_residue(number, modulus, env)
            }
            _ => Ok(value.clone()),
        }
    }

    /// For an entry that is written after something which may change its index.
    pub(super) fn with_index_kept(&mut self, entry: Value, env: &Environment) -> Result<Value> {
        match entry {
            Value::Element(table, index) if index.as_u32().is_none() => {
                let kept = self.loop_register("an entry's index", env);
                self.assign(&kept, (*index).clone(), env)?;
                Ok(Value::Element(table, Rc::new(kept)))
            }
            Value::Record(fields) => {
                let kept = |(name, field): &(String, Value)| {
                    Ok((name.clone(), self.with_index_kept(field.clone(), env)?))
                };
                fields.iter().map(kept).collect::<Result<_>>().map(Value::Record)
            }
            other => Ok(other),
        }
    }

    fn expand_overload(
        &mut self,
        overload: &Overload,
        operands: Vec<Value>,
        env: &Environment,
    ) -> Result<()> {
        if !env.trusted {
            let step = self.declared_step(overload, &operands, env)?;
            let known = step.known_modulus.clone().map(|known| (step.writes[0], known));
            self.emitter.step(step, env);
            if let Some((modulus, known)) = known {
                return self.bind_known(modulus, &known, env);
            }
        }

        let in_use = self.emitter.temporaries_in_use();
        let body =
            self.inner(&Environment { scope: self.built_in_scope, trusted: true, ..env.clone() });
        let in_doubt =
            if env.trusted { Vec::new() } else { self.strings_to_check(overload, &operands) };
        let in_place = operands.iter().skip(1).any(|source| source.shares_register(&operands[0]));
        // Last first, so that an entry is checked as a source before it is marked as the destination.
        for (parameter, value) in overload.parameters.iter().zip(operands).rev() {
            let value = match value {
                Value::Element(table, index) if self.registers[table].is_polynomial_table() => {
                    self.polynomial_entry(table, &index, parameter.mode != Mode::Out, &body)?
                }
                Value::Element(table, index) => {
                    self.element(table, &index, parameter.mode, &body)?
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
        for string in in_doubt {
            self.use_built_in("hold_to_length", vec![string], &body)?;
        }
        self.emitter.release_temporaries(in_use);
        Ok(())
    }
}
