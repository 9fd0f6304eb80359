//! Machine instructions, which the built-in instructions write with a `$`.

use super::value::Value;
use super::{Expander, Place};
use crate::assembler::program::{Action, Instruction, Item, Operand};
use crate::assembler::syntax::Line;
use crate::assembler::syntax::diagnostic::Result;
use crate::spec::image::ErrorName;
use crate::spec::isa::{self, constant, op};

const MOST_ERRORS: usize = 1024;

impl Expander<'_> {
    fn emit(&mut self, action: Action, [d, a, b]: [Operand; 3], place: &Place) {
        let instruction =
            Instruction { action, d, a, b, site: place.site.clone(), step: self.current_step };
        self.program.items.push(Item::Instruction(instruction));
    }

    pub(super) fn scalar(
        &mut self,
        opcode: u32,
        d: Operand,
        a: Operand,
        b: Operand,
        place: &Place,
    ) {
        self.emit(Action::Scalar(opcode), [d, a, b], place);
    }

    /// `$run routine, d, a, b`, `$let d, formula`, `$secrecy d`, `$error code, message`, or a
    /// scalar opcode.
    pub(super) fn machine_line(&mut self, line: &Line, place: &Place) -> Result<()> {
        let name = &line.name[1..];
        let args = &line.args[usize::from(name == "run")..];
        let values: Vec<Value> =
            args.iter().map(|arg| self.evaluate(&arg.expr, place)).collect::<Result<_>>()?;
        let mut fields = [Operand::None; 3];
        match (name, &values[..]) {
            ("let", [d, value]) => {
                let d = self.in_register(d, place)?;
                self.compute(d, value, place)
            }
            ("secrecy", [d]) => {
                let d = self.in_register(d, place)?;
                self.scalar(op::LI, d, Operand::None, Operand::Secrecy, place);
                Ok(())
            }
            ("error", [Value::Text(code), Value::Text(message)]) => {
                self.name_error(code, message, place)
            }
            ("run", _) => {
                let name = line.args[0].expr.name()?;
                let routine = match self.scopes.value(place.scope, name) {
                    Some(&Value::Routine(own)) => Some(own),
                    _ => self.built_in_routines.iter().position(|routine| routine.name == name),
                };
                for (field, value) in fields.iter_mut().zip(&values) {
                    *field = self.in_register(value, place)?;
                }
                self.emit(Action::Routine(routine.expect("a built-in routine")), fields, place);
                Ok(())
            }
            _ => {
                let &(_, opcode, form) =
                    isa::OPCODES.iter().find(|row| row.0 == name).expect("an opcode");
                for (part, value) in form.split(", ").zip(&values) {
                    match part {
                        "d" => fields[0] = self.in_register(value, place)?,
                        "a" => fields[1] = self.in_register(value, place)?,
                        "b" if opcode == op::INDEX => fields[2] = self.literal(value, place)?,
                        "b" => fields[2] = self.register_or_immediate(value, place)?,
                        _ => fields[2] = self.literal(value, place)?,
                    }
                }
                self.emit(Action::Scalar(opcode), fields, place);
                Ok(())
            }
        }
    }

    /// A number, an error, or the number of a register.
    fn literal(&self, value: &Value, place: &Place) -> Result<Operand> {
        Ok(match value {
            Value::Register(id) => Operand::NumberOf(*id),
            Value::Text(name) => Operand::Value(self.error_number(name).ok_or_else(|| {
                place.error(format!(
                    "the error `{name}` is new, so it needs a message in quotes after it"
                ))
            })?),
            _ => Operand::Value(value.as_u32().expect("a built-in immediate")),
        })
    }

    fn error_number(&self, name: &str) -> Option<u32> {
        let own =
            self.program.errors.iter().find(|error| error.code == name).map(|error| error.number);
        own.or_else(|| isa::ERRORS.iter().find(|row| row.0 == name).map(|row| row.1))
    }

    fn name_error(&mut self, code: &str, message: &str, place: &Place) -> Result<()> {
        if code.is_empty() || !code.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
            return Err(place.error(
                "an error's code is letters, digits and hyphens, such as \"out-of-range\"",
            ));
        }
        if self.program.errors.len() == MOST_ERRORS {
            return Err(place.error(format!("a program names at most {MOST_ERRORS} errors")));
        }
        let errors = &mut self.program.errors;
        let number = constant::FIRST_PROGRAM_ERROR + errors.len() as u32;
        match errors.iter().find(|error| error.code == code) {
            None => errors.push(ErrorName { number, code: code.into(), message: message.into() }),
            Some(known) if known.message == message => {}
            Some(known) => {
                return Err(place.error(format!("`{code}` already means \"{}\"", known.message)));
            }
        }
        Ok(())
    }
}
