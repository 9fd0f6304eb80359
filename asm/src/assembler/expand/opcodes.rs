//! The lines with a `$`, by which a built-in instruction emits opcodes and runs routines.

use super::Expander;
use super::environment::{Environment, Side};
use super::error_codes::built_in_error;
use super::value::Value;
use crate::assembler::program::{Action, Guard, Kind, Operand};
use crate::assembler::syntax::diagnostic::Result;
use crate::assembler::syntax::{Arg, ExprKind, Line};
use crate::spec::isa::{self, Opcode, op};

impl Expander<'_> {
    pub(super) fn guarded(
        &mut self,
        guard: Guard,
        emit: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let outer = self.emitter.replace_guard(guard);
        let emitted = emit(self);
        self.emitter.replace_guard(outer);
        emitted
    }

    /// `$run routine, d, a, b`, `$let d, formula`, `$secrecy d`, `$error code, message`,
    /// `$reserve modulus, digits`, `$stored d, constant`, or a scalar opcode.
    pub(super) fn opcode_line(&mut self, line: &Line, env: &Environment) -> Result<()> {
        let name = &line.name[1..];
        let args = &line.args[usize::from(name == "run")..];
        // An error that an instruction spells out is the core's own, whatever a program has named so.
        let value = |arg: &Arg| match &arg.expr.kind {
            ExprKind::Text(code) => {
                Ok(built_in_error(code).map_or(Value::Text(code.clone()), Value::number))
            }
            _ => self.evaluate(&arg.expr, env),
        };
        let values: Vec<Value> = args.iter().map(value).collect::<Result<_>>()?;
        let mut fields = [Operand::None; 3];
        match (name, &values[..]) {
            ("let", [d, value]) => {
                let d = self.in_register(d, env)?;
                self.compute(d, value, env)
            }
            ("secrecy", [d]) => {
                let d = self.in_register(d, env)?;
                self.emitter.scalar(op::LI, d, Operand::None, Operand::Secrecy, env);
                Ok(())
            }
            // d points at the constant, which may be longer than any integer.
            ("stored", [d, Value::Number(number)]) => {
                let (number, bits) = (number.magnitude().clone(), number.bits() as u32);
                let name = format!("{bits} constant bits");
                let stored = Value::Register(self.registers.constant_of(
                    Kind::Integer,
                    name,
                    number,
                    bits,
                    env,
                ));
                let d = self.in_register(d, env)?;
                self.compute(d, &stored, env)
            }
            ("error", [Value::Text(code), Value::Text(message)]) => {
                self.error_codes.add(self.side_of_line(env), code, message, env)
            }
            ("reserve", [Value::Register(modulus), digits]) => {
                self.registers.reserve(*modulus, digits.as_u32().expect("a built-in count"));
                Ok(())
            }
            ("run", _) => {
                let name = line.args[0].expr.name()?;
                let routine = match self.scopes.value(env.scope, name) {
                    Some(&Value::Routine(own)) => Some(own),
                    _ => self.instruction_set.built_in_routine(name),
                };
                for (field, value) in fields.iter_mut().zip(&values) {
                    *field = self.in_register(value, env)?;
                }
                self.emitter.emit(
                    Action::Routine(routine.expect("a built-in routine")),
                    fields,
                    env,
                );
                Ok(())
            }
            _ => {
                let &Opcode { code: opcode, form, .. } =
                    isa::opcode_named(name).expect("an opcode");
                for (part, value) in form.split(", ").zip(&values) {
                    match part {
                        "d" => fields[0] = self.in_register(value, env)?,
                        "a" => fields[1] = self.in_register(value, env)?,
                        "b" if opcode == op::INDEX => fields[2] = self.literal(value, env)?,
                        "b" => fields[2] = self.register_or_immediate(value, env)?,
                        _ => fields[2] = self.literal(value, env)?,
                    }
                }
                self.emitter.emit(Action::Scalar(opcode), fields, env);
                Ok(())
            }
        }
    }

    fn side_of_line(&self, env: &Environment) -> Side {
        if self.sources.is_library(env.site.span) { Side::Library } else { Side::User }
    }

    /// A number, an error, or the number of a register.
    fn literal(&self, value: &Value, env: &Environment) -> Result<Operand> {
        Ok(match value {
            Value::Register(id) => Operand::NumberOf(*id),
            Value::Text(name) => Operand::Value(
                self.error_codes.number(self.side_of_line(env), name).ok_or_else(|| {
                    env.error(format!(
                        "the error `{name}` is new, so it needs a message in quotes after it"
                    ))
                })?,
            ),
            _ => Operand::Value(value.as_u32().expect("a built-in immediate")),
        })
    }
}
