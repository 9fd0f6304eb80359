//! `.for bit in integer`. Reading bits stalls the engine, so the loop reads sixteen at a time.

use super::Expander;
use super::environment::Environment;
use super::value::Value;
use crate::assembler::program::{RegisterId, Role};
use crate::assembler::syntax::diagnostic::Result;
use crate::spec::isa::constant::SMALL_BITS;

/// A line that shifts an integer in place.
pub struct Shift {
    integer: RegisterId,
    is_left: bool,
    /// How many jumps the program had before it.
    exits: usize,
    env: Environment,
}

fn with(value: &Value, operator: &str, number: u32) -> Value {
    Value::formula(operator, [value.clone(), Value::number(number)])
}

impl Expander<'_> {
    pub(super) fn each_bit(
        &mut self,
        bit: &Value,
        integer: Value,
        from_top: bool,
        env: &Environment,
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let earlier = self.shifts.len();
        self.over_bits_of(&integer, |this| {
            this.bit_loop(bit, integer.clone(), from_top, env, body)
        })?;
        let Some(shift) = self.shift_under_loop(&integer, earlier) else { return Ok(()) };
        let message = format!(
            "this shifts {} inside a loop over its bits, which would skip or repeat some",
            self.registers.describe(&integer)
        );
        let error =
            shift.error(message).note(env.site.span, "the loop reads each bit when its turn comes");
        self.report(
            error.help("the loop moves on by itself; drop the shift, or shift a copy"),
            &shift,
        )
    }

    pub(super) fn note_shift(&mut self, name: &str, operands: &[Value], env: &Environment) {
        if let ("shl" | "shr", [result @ Value::Register(id), source, _]) = (name, operands)
            && result.shares_register(source)
            && !env.trusted
        {
            let (is_left, exits) = (name == "shl", self.loops.exits);
            self.shifts.push(Shift { integer: *id, is_left, exits, env: env.clone() });
        }
    }

    /// A body may shift the integer and then leave the loop, or shift it back.
    fn shift_under_loop(&self, integer: &Value, earlier: usize) -> Option<Environment> {
        let &Value::Register(id) = integer else { return None };
        let mut shifts = self.shifts[earlier..].iter().filter(|shift| shift.integer == id);
        let last = shifts.next_back()?;
        let is_one_way = shifts.all(|shift| shift.is_left == last.is_left);
        (is_one_way && last.exits == self.loops.exits).then(|| last.env.clone())
    }

    fn bit_loop(
        &mut self,
        bit: &Value,
        integer: Value,
        from_top: bool,
        env: &Environment,
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let size = self.apply("size", vec![integer.clone()], env).map_err(|e| env.error(e))?;
        let position = self.loop_register("the bit's position", env);
        let read = |expander: &mut Self, into: &Value, at: Value, width: u32| {
            let operands = vec![into.clone(), integer.clone(), at, Value::number(width)];
            expander.instruction("bits", operands, env)
        };

        // The body may change a variable, and must then see its new bits. A loop down a constant's bits
        // must not skip any, or the checks could not tell that its body runs.
        let in_groups = match integer {
            Value::Register(id) if !self.registers[id].is_constant() => {
                matches!(self.registers[id].role, Role::Input { .. } | Role::Key { .. })
            }
            _ => !from_top,
        };
        if !in_groups {
            return self.counted(&position, (Value::number(0), size), from_top, env, |expander| {
                read(expander, bit, position.clone(), 1)?;
                body(expander)
            });
        }

        // From the top, the loop starts at a whole group, and skips the bits above the size.
        let (group, last) = (self.loop_register("the bits to come", env), SMALL_BITS - 1);
        let rounded_up = with(&with(&size, "+", last), "&", u32::from(u16::MAX) - last);
        let range = (Value::number(0), if from_top { rounded_up } else { size.clone() });
        self.assign(&group, Value::number(0), env)?;
        self.counted(&position, range, from_top, env, |expander| {
            let (at_hand, skipped) = (expander.emitter.new_label(), expander.emitter.new_label());
            let start = if from_top { with(&position, "^", last) } else { position.clone() };
            expander.branch(&with(&start, "&", last), true, at_hand, env)?;
            read(expander, &group, start, SMALL_BITS)?;
            expander.emitter.put_label(at_hand);
            if from_top {
                expander.assign(bit, with(&group, ">", (1 << last) - 1), env)?;
                expander.assign(&group, with(&group, "<<", 1), env)?;
                let inside = Value::formula("<", [position.clone(), size]);
                expander.branch(&inside, false, skipped, env)?;
            } else {
                expander.assign(bit, with(&group, "&", 1), env)?;
                expander.assign(&group, with(&group, ">>", 1), env)?;
            }
            body(expander)?;
            expander.emitter.put_label(skipped);
            Ok(())
        })
    }
}
